package gate

import (
	"fmt"

	"grind/reports/compare"
	"grind/reports/result"
)

// judgeFigures holds each variant to its namesake in the baseline.
func judgeFigures(r, baseline *result.Result) (verdicts []result.Verdict) {
	for _, name := range r.Names() {
		if baseline.Find(name) == nil {
			verdicts = append(verdicts, result.Verdict{
				Threshold: "the gate", Variant: name, Outcome: result.Unjudged,
				Reason: "the baseline has no such variant; if you have added it, make this result the baseline",
			})
		}
	}
	for _, pair := range compare.ByName(baseline, r) {
		for _, f := range compare.Figures(baseline, r, pair) {
			if whyNotHeld(f) == "" {
				verdicts = append(verdicts, judgeFigure(pair.B, f))
			}
		}
	}
	return verdicts
}

// whyNotHeld is "" for a figure that gets a verdict.
func whyNotHeld(f compare.Figure) string {
	switch {
	case f.Unsteady != "":
		return f.Unsteady
	case f.A == nil && !f.Core:
		return "the baseline does not have them"
	case f.B == nil && !f.Needed:
		return "this run does not have them"
	}
	return ""
}

func checkOf(f compare.Figure) string { return f.Label + " <= " + f.Room.String() }

func judgeFigure(v *result.Variant, f compare.Figure) result.Verdict {
	verdict := result.Verdict{
		Threshold: checkOf(f), Variant: v.Name, Outcome: result.Unjudged, Value: f.B, Baseline: f.A,
	}
	switch {
	case f.A == nil:
		verdict.Reason = "the baseline has no samples of " + f.Metric
	case f.B == nil:
		verdict.Reason = fmt.Sprintf("there are no samples of %s on the %s store", f.Metric, v.Store)
	case f.Room.Allows(*f.A, *f.B):
		verdict.Outcome = result.Passed
	default:
		verdict.Outcome = result.Failed
	}
	return verdict
}
