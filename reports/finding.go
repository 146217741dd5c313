package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"grind/reports/result"
	"grind/service/xp"
	"grind/units"
)

type variants []*result.Variant

func variantsOf(r *result.Result) (all variants) {
	for i := range r.Variants {
		all = append(all, &r.Variants[i])
	}
	return all
}

func (vs variants) where(keep func(*result.Variant) bool) variants {
	return slices.DeleteFunc(slices.Clone(vs), func(v *result.Variant) bool { return !keep(v) })
}

func (vs variants) names() (names []string) {
	for _, v := range vs {
		names = append(names, v.Name)
	}
	return names
}

func isWrong(v *result.Variant) bool { return v.Audit.PlayersWrong > 0 }

// isSound is what a variant must be before it is recommended, however fast it is.
func isSound(v *result.Variant) bool {
	return v.Audit.PlayersChecked > 0 && !isWrong(v) && !v.HasErrors()
}

func hasRows(v *result.Variant) bool { return v.Read.RowsPerRead != nil && *v.Read.RowsPerRead > 0 }

// byRisk puts first a design that has none.
func byRisk(a, b string) int { return min(len(a), 1) - min(len(b), 1) }

// byRows settles a tie in favour of the design that cannot go wrong.
func byRows(a, b *result.Variant) int {
	return cmp.Or(cmp.Compare(*a.Read.RowsPerRead, *b.Read.RowsPerRead), byRisk(a.Risk, b.Risk))
}

// Finding is what the run found, in one sentence.
func Finding(r *result.Result) string {
	all := variantsOf(r)
	switch {
	case r.Partial:
		return "This result is partial: the run stopped early, and its figures cover only what it had done."
	case hasFaults(all):
		return faultFinding(r, all)
	case isOwn(all):
		return ownFinding(r, all)
	case isLeaderboards(all):
		return boardFinding(r, all)
	case isProfiles(all):
		return profileFinding(r, all)
	case r.CurveChange != nil:
		return curveFinding(r.CurveChange, all)
	case isGraceSweep(all):
		return graceFinding(r.Traffic, all)
	}

	saving, harm := savingClause(all, "rows"), harmClause(all.where(isWrong))
	if saving != "" && harm != "" {
		harm = ", while " + harm
	}
	if saving+harm == "" {
		saving = noRanking
	}
	return sentence("at " + age(r.Traffic.Weeks) + ", " + saving + harm)
}

const noRanking = "no variant wrongs anybody, but none can be ranked, for want of reads to count or because operations failed"

func savingClause(all variants, rows string) string {
	sound := all.where(hasRows).where(isSound)
	if len(sound) == 0 {
		return ""
	}
	best, dearest := slices.MinFunc(sound, byRows), slices.MaxFunc(all.where(hasRows), byRows)
	least, most := *best.Read.RowsPerRead, *dearest.Read.RowsPerRead
	if most/least < 1.1 {
		if least == 1 {
			rows = strings.TrimSuffix(rows, "s")
		}
		return fmt.Sprintf("%s reads %s %s a read and wrongs nobody", best.Name, figure(least), rows)
	}
	return fmt.Sprintf("%s reads %sx fewer %s than %s (%s against %s) and wrongs nobody",
		best.Name, figure(most/least), rows, dearest.Name, figure(least), figure(most))
}

func harmClause(wrong variants) string {
	if len(wrong) == 0 {
		return ""
	}
	worst := slices.MaxFunc(wrong, func(a, b *result.Variant) int { return cmp.Compare(a.Audit.PlayersWrong, b.Audit.PlayersWrong) })
	a := worst.Audit
	var deeds []string
	if a.XPLost > 0 {
		deeds = append(deeds, "loses "+count(a.XPLost)+" XP")
	}
	if a.XPExtra > 0 {
		deeds = append(deeds, "adds "+count(a.XPExtra)+" XP that nobody earned")
	}
	harm := list(append(deeds, fmt.Sprintf("wrongs %s of %s", count(a.PlayersWrong), plural(a.PlayersChecked, "player"))))
	if len(wrong) == 1 {
		return worst.Name + " " + harm
	}
	return fmt.Sprintf("%d variants give wrong answers, most widely %s, which %s", len(wrong), worst.Name, harm)
}

func curveFinding(change *result.CurveChange, all variants) string {
	text := fmt.Sprintf("the new curve promotes %s and demotes %s", plural(change.PlayersPromoted, "player"), count(change.PlayersDemoted))
	var rewrites []string
	for _, v := range all.where(func(v *result.Variant) bool { return v.CurveChange.RowsRewritten > 0 }) {
		rewrites = append(rewrites, v.Name+" rewrites "+plural(v.CurveChange.RowsRewritten, "row"))
	}
	if len(rewrites) > 0 && len(rewrites) < len(all) {
		rewrites = append(rewrites, "the rest none")
	}
	text += "; " + cmp.Or(list(rewrites), "no design rewrites a row")
	if change.Compensated {
		restored := all.where(func(v *result.Variant) bool { return v.CurveChange.PlayersLeftLower == 0 })
		text += fmt.Sprintf("; after a grant of %s XP nobody has lost a level under %s",
			count(change.CompensatingXP), cmp.Or(list(restored.names()), "none of the designs"))
	}
	if harm := harmClause(all.where(isWrong)); harm != "" {
		text += "; " + harm
	}
	return sentence(text)
}

// graced returns the variants that hold a cut back and hope.
func (vs variants) graced() variants {
	return vs.where(func(v *result.Variant) bool {
		kind, _ := xp.FindKind(v.Design) // any other has no grace
		return kind.Settings.Grace > 0 && !kind.Exact && v.Job != nil && hasRows(v)
	})
}

// isGraceSweep counts choices of grace and period, because one choice may be on several stores.
func isGraceSweep(all variants) bool {
	choices := map[[2]units.Duration]bool{}
	for _, v := range all.graced() {
		choices[[2]units.Duration{v.Job.Grace, v.Job.Period}] = true
	}
	return len(choices) >= 3
}

func graceFinding(t result.Traffic, all variants) string {
	text := fmt.Sprintf("messages arrive up to %s late, and ", roughly(t.Lateness.Max))
	if sound := all.graced().where(isSound); len(sound) > 0 {
		best := slices.MinFunc(sound, byRows)
		text += fmt.Sprintf("the cheapest grace that loses nothing is %s with a job every %s, at %s rows a read",
			best.Job.Grace, best.Job.Period, figure(*best.Read.RowsPerRead))
	} else {
		text += "every grace tried loses XP"
	}
	if safe := all.where(func(v *result.Variant) bool { return v.Job != nil && v.Risk == "" && isSound(v) && hasRows(v) }); len(safe) > 0 {
		text += fmt.Sprintf(", while %s loses nothing at %s", safe[0].Name, figure(*safe[0].Read.RowsPerRead))
	}
	return sentence(text)
}

// findingOf ends a sentence with each design that gives wrong answers.
func findingOf(r *result.Result, clauses []string, all variants, deed func(result.Audit) string) string {
	named := map[string]bool{}
	for _, v := range all.where(isWrong) {
		if !named[kindOf(v)] {
			harm := slices.DeleteFunc([]string{deed(v.Audit), "wrongs " + plural(v.Audit.PlayersWrong, "player")}, func(s string) bool { return s == "" })
			named[kindOf(v)], clauses = true, append(clauses, v.Name+" "+list(harm))
		}
	}
	return sentence("with " + plural(r.Traffic.Players, "player") + " at " + age(r.Traffic.Weeks) + ", " + cmp.Or(strings.Join(clauses, "; "), noRanking))
}
