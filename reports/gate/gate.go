// Package gate judges a stored result for CI, against its thresholds and a baseline. By default it looks only at
// figures that repeat on any machine, so that it does not flake. What cannot be judged never passes.
package gate

import (
	"cmp"
	"fmt"
	"slices"

	"grind/input"
	"grind/reports/compare"
	"grind/reports/result"
	"grind/reports/threshold"
)

// DefaultTolerance lies between no slowdown and one of a quarter, which is what a shared machine lets a run tell apart.
const DefaultTolerance = 0.12

// Options says what to judge, beside the thresholds of the result's own scenario.
type Options struct {
	Baseline *result.Result
	// Thresholds take the place of the default ones, which hold each of compare's Figures to the baseline's.
	Thresholds []string
	// Latencies may each be slower than the baseline's by Tolerance: as a ratio to the Control variant's, if one is
	// named.
	Latencies []compare.Latency
	Control   string
	Tolerance float64
}

// Judge returns a verdict for each check of each variant. There is at least one.
func Judge(r *result.Result, o Options) ([]result.Verdict, error) {
	settings, err := r.Settings()
	if err != nil {
		return nil, err
	}
	thresholds, err := threshold.ParseAll(slices.Concat(settings.Thresholds, o.Thresholds))
	if err := cmp.Or(err, o.check(r)); err != nil {
		return nil, err
	}
	// One reason for the whole is clearer than the same one for every check.
	if reason := cmp.Or(threshold.Unfit(r, o.Baseline), o.nothingToJudge(thresholds)); reason != "" {
		return []result.Verdict{
			{Threshold: "the gate", Variant: "every variant", Outcome: result.Unjudged, Reason: reason},
		}, nil
	}
	verdicts := threshold.Judge(r, o.Baseline, thresholds)
	if o.holdsFigures() {
		verdicts = append(verdicts, judgeFigures(r, o.Baseline)...)
	}
	for _, name := range cmp.Or(o.Baseline, &result.Result{}).Names() {
		if r.Find(name) == nil {
			verdicts = append(verdicts, result.Verdict{
				Threshold: "the gate", Variant: name, Outcome: result.Unjudged,
				Reason: "only the baseline has this variant; if you have removed it, make this result the baseline",
			})
		}
	}
	for _, latency := range o.Latencies {
		for _, name := range slices.DeleteFunc(r.Names(), func(name string) bool { return name == o.Control }) {
			verdicts = append(verdicts, o.judgeLatency(r, name, latency))
		}
	}
	return verdicts, nil
}

// check refuses options that cannot be applied to a result.
func (o Options) check(r *result.Result) error {
	switch {
	case len(o.Latencies) > 0 && o.Baseline == nil:
		return input.Errorf("latency is gated against a baseline: give one with --baseline")
	case len(o.Latencies) > 0 && o.tolerance() < o.drift(r).Resolution()/2:
		return input.Errorf("--tolerance must be at least %.1f%%, since runs of the same code differ by that "+
			"much; or %.1f%% with a --control, in one process",
			50*compare.QuietMachine.Resolution(), 50*compare.Controlled.Resolution())
	case o.Control != "" && (r.Find(o.Control) == nil || len(r.Variants) == 1):
		return input.Errorf("the control must be one of two or more variants: %s",
			input.Suggest(o.Control, r.Names()))
	}
	return nil
}

// holdsFigures reports whether the default checks apply.
func (o Options) holdsFigures() bool { return o.Baseline != nil && len(o.Thresholds) == 0 }

func (o Options) nothingToJudge(thresholds []threshold.Threshold) string {
	if len(thresholds) == 0 && !o.holdsFigures() {
		return "there is no threshold and no baseline"
	}
	return ""
}

// drift takes whoever gates a latency with no control at their word, that the machine is quiet.
func (o Options) drift(r *result.Result) compare.Drift {
	if o.Control != "" {
		return compare.ControlledIn(o.Baseline, r)
	}
	return compare.QuietMachine
}

func (o Options) tolerance() float64 { return cmp.Or(o.Tolerance, DefaultTolerance) }

func (o Options) judgeLatency(r *result.Result, name string, latency compare.Latency) result.Verdict {
	tolerance := o.tolerance()
	of := compare.Pair{A: o.Baseline.Find(name), B: r.Find(name)}
	verdict := result.Verdict{
		Threshold: fmt.Sprintf("%s at most %g%% slower", latency, 100*tolerance), Variant: name,
		Outcome: result.Unjudged, Value: of.B.Numbers()[latency.String()],
	}
	var control compare.Pair
	if o.Control != "" {
		verdict.Threshold += ", against " + o.Control
		control = compare.Pair{A: o.Baseline.Find(o.Control), B: r.Find(o.Control)}
	} else if other := compare.OtherHardware(o.Baseline, r); other != "" {
		verdict.Reason = other + "; name a --control"
		return verdict
	}
	if of.A == nil || control.B != nil && control.A == nil {
		verdict.Reason = "the baseline lacks this variant or the control"
		return verdict
	}
	verdict.Baseline = of.A.Numbers()[latency.String()]
	change, err := latency.Change(of, control, o.drift(r))
	verdict.Reason = change.String()
	switch {
	case err != nil:
		verdict.Reason = err.Error()
	case compare.OtherPace(of.A, of.B) != "":
		verdict.Reason = compare.OtherPace(of.A, of.B)
	case change.Estimate > tolerance && change.IsClear():
		verdict.Outcome = result.Failed
	case change.Estimate <= tolerance && change.High < 3*tolerance:
		verdict.Outcome = result.Passed
	default:
		verdict.Reason += " is too rough to tell: raise --duration"
		if o.Control == "" {
			verdict.Reason += ", or name a --control"
		}
	}
	return verdict
}
