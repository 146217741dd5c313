package reports

import (
	"cmp"
	"fmt"
	"slices"

	"grind/reports/result"
)

// xpDomain has two kinds of run beside the usual one: a change of the level curve, and a sweep of graces.
type xpDomain struct{ generic }

func (xpDomain) recognizes(v *result.Variant) bool { return v.Audit.XPAudit != nil }
func (xpDomain) rowsNote() string                  { return "simulated, and exact" }
func (xpDomain) showsRisks(r *result.Result) bool  { return isGraceSweep(variantsOf(r)) }

func (xpDomain) finding(r *result.Result) string {
	all := variantsOf(r)
	switch {
	case r.CurveChange != nil:
		return curveFinding(r.CurveChange, all)
	case isGraceSweep(all):
		return graceFinding(r.Traffic, all)
	}
	saving := savingClause(all, "rows")
	harm := worstHarmClause(all.where(isWrong))
	if saving != "" && harm != "" {
		harm = ", while " + harm
	}
	return sentence("at " + age(r.Traffic.Weeks) + ", " + joinClauses(all, saving+harm))
}

// worstHarmClause describes only the variant with the most wrong players, since a run may have many such variants.
func worstHarmClause(wrong variants) string {
	if len(wrong) == 0 {
		return ""
	}
	worst := slices.MaxFunc(wrong, func(a, b *result.Variant) int {
		return cmp.Compare(a.Audit.PlayersWrong, b.Audit.PlayersWrong)
	})
	harm := harmPhrase(xpDomain{}, worst.Audit)
	if len(wrong) == 1 {
		return worst.Name + " " + harm
	}
	return fmt.Sprintf("%d variants give wrong answers, most widely %s, which %s", len(wrong), worst.Name, harm)
}

func (xpDomain) harm(a result.Audit) (phrases []string) {
	if a.XPLost > 0 {
		phrases = append(phrases, "loses "+count(a.XPLost)+" XP")
	}
	if a.XPExtra > 0 {
		phrases = append(phrases, "adds "+count(a.XPExtra)+" XP that nobody earned")
	}
	return phrases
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
			return v.CurveChange.PlayersLeftLower == 0 && !v.HasErrors() && (isWrong(v) || !answersWrongly(v))
		})
		text += fmt.Sprintf("; after a grant of %s XP nobody has lost a level under %s",
			count(change.CompensatingXP), cmp.Or(list(restored.names()), "none of the designs"))
	}
	return sentence(joinClauses(all, text, worstHarmClause(all.where(isWrong))))
}

func (xpDomain) costColumns(r *result.Result) []column {
	columns := []column{rowsPerRead("rows")}
	if r.CurveChange != nil {
		return slices.Concat(columns, curveColumns(), readLatencyColumns())
	}
	if isGraceSweep(variantsOf(r)) {
		job := func(v *result.Variant) *result.Job { return v.Job }
		columns = append(columns, columnOf("later than grace", job, func(j *result.Job) string {
			return percent(j.LaterThanGrace, r.Traffic.Entries)
		}))
	}
	return slices.Concat(columns, []column{totalCost()}, readLatencyColumns())
}

func curveColumns() []column {
	change := func(v *result.Variant) *result.CurveChangeCosts { return v.CurveChange }
	return []column{
		countColumn("rows rewritten", change, func(c *result.CurveChangeCosts) int64 { return c.RowsRewritten }),
		countColumn("promoted", change, func(c *result.CurveChangeCosts) int64 { return c.PlayersPromoted }),
		countColumn("demoted", change, func(c *result.CurveChangeCosts) int64 { return c.PlayersDemoted }),
		countColumn("left lower", change, func(c *result.CurveChangeCosts) int64 { return c.PlayersLeftLower }),
	}
}

func (xpDomain) harmColumns() []column {
	audit := auditPart(func(a *result.Audit) *result.XPAudit { return a.XPAudit })
	return []column{
		countColumn("XP lost", audit, func(a *result.XPAudit) int64 { return a.XPLost }),
		countColumn("XP extra", audit, func(a *result.XPAudit) int64 { return a.XPExtra }),
	}
}

func (d xpDomain) costNote(r *result.Result) string {
	if r.CurveChange != nil {
		return ""
	}
	return d.generic.costNote(r)
}

func (xpDomain) advice(r *result.Result) string {
	if r.Partial || !isGraceSweep(variantsOf(r)) {
		return ""
	}
	return graceAdvice(r)
}

func (xpDomain) page(r *result.Result) (domainPage, error) {
	page := domainPage{Timeline: lostGrant(r)}
	if !isGraceSweep(variantsOf(r)) {
		return page, nil
	}
	charts, err := graceCharts(r)
	page.ChartSections = []chartSection{charts}
	return page, err
}

func (xpDomain) explain(e result.Example) string {
	if e.Mini == "" {
		return ""
	}
	grant := fmt.Sprintf("A grant of %s XP (%s) happened on %s UTC", count(e.Amount), e.EventID, moment(e.OccurredAt))
	var story string
	switch e.Cause {
	case result.BehindCut:
		story = fmt.Sprintf("%s and arrived %s later, behind the cut of %s.", grant,
			roughly(e.DeliveredAt.Sub(e.OccurredAt)), moment(e.Cut))
	case result.Redelivery:
		story = fmt.Sprintf("%s, was delivered again on %s, and counted twice.", grant, moment(e.DeliveredAt))
	case result.Race:
		story = grant + " and raced another write, which stored a sum without it."
		if e.EventID == "" {
			story = "Some of its grants raced other writes, which stored a sum without them."
		}
	case result.Drift:
		story = grant + ", and with it the rounding in the stored row grew to a whole point."
	case result.Unexplained:
		story = grant + ", and the answer was wrong from its delivery on."
	default:
		story = explainCommonCause(e.Cause)
	}
	return fmt.Sprintf("%s has %s XP on %s and should have %s. %s", e.Player, count(e.Actual), e.Mini,
		count(e.Expected), story)
}
