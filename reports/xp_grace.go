package reports

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"grind/reports/result"
	"grind/service/xp"
	"grind/units"
)

// withGrace returns the variants that rely on a grace period to catch late grants.
func (vs variants) withGrace() variants {
	return vs.where(func(v *result.Variant) bool {
		kind, _ := xp.FindKind(v.Design) // any other has no grace
		return kind.Settings.Grace > 0 && !kind.Exact && v.Job != nil && hasRows(v)
	})
}

// isGraceSweep counts choices of grace and period, because one choice may be on several stores.
func isGraceSweep(all variants) bool {
	choices := map[[2]units.Duration]bool{}
	for _, v := range all.withGrace() {
		choices[[2]units.Duration{v.Job.Grace, v.Job.Period}] = true
	}
	return len(choices) >= 3
}

func graceFinding(t result.Traffic, all variants) string {
	text := fmt.Sprintf("messages arrive up to %s late, and ", roughly(t.Lateness.Max))
	switch sound := all.withGrace().where(isSound); {
	case len(sound) > 0:
		best := slices.MinFunc(sound, byRows)
		text += fmt.Sprintf("the cheapest grace that loses nothing is %s with a job every %s, at %s rows per read",
			best.Job.Grace, best.Job.Period, figure(*best.Read.RowsPerRead))
	case len(all.withGrace().where(isWrong)) == len(all.withGrace()):
		text += "every grace tried loses XP"
	default:
		text += "no grace can be recommended"
	}
	safe := all.where(func(v *result.Variant) bool { return v.Job != nil && v.Risk == "" && isSound(v) && hasRows(v) })
	if len(safe) > 0 {
		text += fmt.Sprintf(", while %s loses nothing at %s", safe[0].Name, figure(*safe[0].Read.RowsPerRead))
	}
	return sentence(joinClauses(all, text))
}

// gracePlot has a line for each period of the job, across the graces.
func gracePlot(all variants, value func(*result.Variant) float64) *plot {
	p := &plot{}
	var graces, periods []units.Duration
	for _, v := range all.withGrace() {
		graces = append(graces, v.Job.Grace)
		periods = append(periods, v.Job.Period)
	}
	graces = slices.Compact(slices.Sorted(slices.Values(graces)))
	for _, grace := range graces {
		p.labels = append(p.labels, grace.String())
	}
	for i, period := range slices.Compact(slices.Sorted(slices.Values(periods))) {
		values := slices.Repeat([]float64{math.NaN()}, len(graces))
		for _, v := range all.withGrace().where(func(v *result.Variant) bool { return v.Job.Period == period }) {
			values[slices.Index(graces, v.Job.Grace)] = value(v)
		}
		p.add("job every "+period.String(), i, values...)
	}
	return p
}

// graceAdvice is about watching lateness in production.
func graceAdvice(r *result.Result) string {
	return lateness(r.Traffic.Lateness) +
		" A rollup with a grace can lose only a message that is later than its grace, " +
		"so alert on the first such message; \"later than grace\" is how often that alert would fire."
}

func graceCharts(r *result.Result) (chartSection, error) {
	all := variantsOf(r)
	lost, lostErr := gracePlot(all, func(v *result.Variant) float64 { return float64(v.Audit.XPLost) }).lines(false)
	rows, rowsErr := gracePlot(all, func(v *result.Variant) float64 { return *v.Read.RowsPerRead }).lines(false)
	return chartSection{
		ID:    "grace",
		Title: "Choosing a grace and a period",
		Text:  xpDomain{}.advice(r),
		Charts: []*captionedChart{
			captioned("XP lost, by grace (simulated)", lost),
			captioned("Rows per read, by grace (simulated)", rows),
		},
	}, errors.Join(lostErr, rowsErr)
}
