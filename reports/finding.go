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

	saving := savingClause(all, "rows")
	harm := harmClause(all.where(isWrong))
	if saving != "" && harm != "" {
		harm = ", while " + harm
	}
	return sentence("at " + age(r.Traffic.Weeks) + ", " + joinClauses(all, saving+harm))
}

// joinClauses ends with the variants whose requests failed, since no other clause tells of those.
func joinClauses(all variants, clauses ...string) string {
	clauses = slices.DeleteFunc(append(clauses, failureClause(all)), func(clause string) bool { return clause == "" })
	return cmp.Or(strings.Join(clauses, "; "),
		"the audit finds nobody wrong, but there are no reads to rank the variants by")
}

// failuresOf adds up a variant's timed operations at all ages.
func failuresOf(v *result.Variant) (failed, timed int64) {
	for _, a := range v.Ages {
		failed += a.Failed()
		timed += a.Read.Count + a.Write.Count
	}
	return failed, timed
}

func failureClause(all variants) string {
	failing := all.where((*result.Variant).HasErrors)
	if len(failing) == 0 {
		return ""
	}
	worst := slices.MaxFunc(failing, func(a, b *result.Variant) int {
		underA, _ := failuresOf(a)
		underB, _ := failuresOf(b)
		return cmp.Compare(underA, underB)
	})
	failed, timed := failuresOf(worst)
	text := fmt.Sprintf("%s fails %s of %s", worst.Name, count(failed), plural(timed, "timed operation"))
	if len(failing) > 1 {
		text += ", and some fail under " +
			list(failing.where(func(v *result.Variant) bool { return v != worst }).names())
	}
	return text
}

func harmClause(wrong variants) string {
	if len(wrong) == 0 {
		return ""
	}
	worst := slices.MaxFunc(wrong, func(a, b *result.Variant) int {
		return cmp.Compare(a.Audit.PlayersWrong, b.Audit.PlayersWrong)
	})
	a := worst.Audit
	var deeds []string
	if a.XPLost > 0 {
		deeds = append(deeds, "loses "+count(a.XPLost)+" XP")
	}
	if a.XPExtra > 0 {
		deeds = append(deeds, "adds "+count(a.XPExtra)+" XP that nobody earned")
	}
	harm := list(append(deeds,
		fmt.Sprintf("wrongs %s of %s", count(a.PlayersWrong), plural(a.PlayersChecked, "player"))))
	if len(wrong) == 1 {
		return worst.Name + " " + harm
	}
	return fmt.Sprintf("%d variants give wrong answers, most widely %s, which %s", len(wrong), worst.Name, harm)
}

func curveFinding(change *result.CurveChange, all variants) string {
	text := fmt.Sprintf("the new curve promotes %s and demotes %s", plural(change.PlayersPromoted, "player"),
		count(change.PlayersDemoted))
	var rewrites []string
	for _, v := range all.where(func(v *result.Variant) bool { return v.CurveChange.RowsRewritten > 0 }) {
		rewrites = append(rewrites, v.Name+" rewrites "+plural(v.CurveChange.RowsRewritten, "row"))
	}
	if len(rewrites) > 0 && len(rewrites) < len(all) {
		rewrites = append(rewrites, "the rest none")
	}
	text += "; " + cmp.Or(list(rewrites), "no design rewrites a row")
	if change.Compensated {
		restored := all.where(func(v *result.Variant) bool {
			return v.CurveChange.PlayersLeftLower == 0 && !v.HasErrors()
		})
		text += fmt.Sprintf("; after a grant of %s XP nobody has lost a level under %s",
			count(change.CompensatingXP), cmp.Or(list(restored.names()), "none of the designs"))
	}
	return sentence(joinClauses(all, text, harmClause(all.where(isWrong))))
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
	} else if len(all.graced().where(isWrong)) == len(all.graced()) {
		text += "every grace tried loses XP"
	} else {
		text += "no grace can be recommended"
	}
	if safe := all.where(func(v *result.Variant) bool {
		return v.Job != nil && v.Risk == "" && isSound(v) && hasRows(v)
	}); len(safe) > 0 {
		text += fmt.Sprintf(", while %s loses nothing at %s", safe[0].Name, figure(*safe[0].Read.RowsPerRead))
	}
	return sentence(joinClauses(all, text))
}

// findingOf ends a sentence with each design that gives wrong answers.
func findingOf(r *result.Result, clauses []string, all variants, deed func(result.Audit) string) string {
	named := map[string]bool{}
	for _, v := range all.where(isWrong) {
		if !named[kindOf(v)] {
			harm := slices.DeleteFunc([]string{deed(v.Audit), "wrongs " + plural(v.Audit.PlayersWrong, "player")},
				func(s string) bool { return s == "" })
			named[kindOf(v)] = true
			clauses = append(clauses, v.Name+" "+list(harm))
		}
	}
	return sentence("with " + plural(r.Traffic.Players, "player") + " at " + age(r.Traffic.Weeks) + ", " +
		joinClauses(all, clauses...))
}
