package customsim

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"grind/reports/result"
	"grind/service/custom"
	"grind/sim/oracle"
	"grind/sim/workload"
	"grind/units"
)

// Check follows Simulate. It says what the traffic will do to each design.
func (w *Workload) Check(ctx context.Context) (all []workload.Review, _ error) {
	traffic := w.arrivals.Summary(w.WeeksAt(w.End))
	for _, v := range w.variants {
		call := w.shownCall(v)
		found := workload.Review{
			Variant: v.Name, Write: v.design.Show(v.design.Write, call), Read: v.design.Show(v.design.Read, call),
		}
		checked, err := w.checkSteps(ctx, v, call, traffic)
		if err != nil {
			return nil, err
		}
		found.Warnings = checked.Warnings
		warning, err := w.tryRepeating(ctx, v, traffic)
		if err != nil {
			return nil, err
		} else if warning != "" {
			found.Warnings = append(found.Warnings, warning)
		}
		all = append(all, found)
	}
	return all, nil
}

// shownCall is the usual event, delivered to the first player.
func (w *Workload) shownCall(v *variant) *custom.Call {
	call := w.trialCall(v, "trial", w.samples[0])
	call.Player = v.prefix + w.source.Name(0)
	return call
}

// checkSteps asks the server about each statement, and follows the keys of the writes. It changes nothing in the store.
func (w *Workload) checkSteps(
	ctx context.Context, v *variant, call *custom.Call, traffic result.Traffic,
) (*result.Check, error) {
	checked := &result.Check{}
	for _, step := range v.design.Steps() {
		facts, err := v.design.Inspect(ctx, step, call)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", step.Where(), err)
		}
		var warnings []string
		if facts.Scans != "" {
			warnings = append(warnings, scanWarning(facts, traffic))
			checked.Scans++
			if facts.ScansAll {
				checked.FullScans++
			}
		}
		for i := 0; i < len(facts.Writes) && step.IsPlain() && slices.Contains(v.design.Write, step); i++ {
			keys, err := w.followKeys(ctx, v, step, facts.Writes[i])
			if err != nil {
				return nil, err
			}
			keys.addTo(checked)
			warnings = append(warnings, keys.warnings(v.design.Expect, traffic.Weeks)...)
		}
		for _, warning := range warnings {
			checked.Warnings = append(checked.Warnings, step.Where()+": "+warning)
		}
	}
	return checked, nil
}

// reportCheck puts what Check would find of a variant's statements into its result.
func (w *Workload) reportCheck(
	ctx context.Context, v *variant, traffic result.Traffic, out *result.Variant,
) (err error) {
	if v.Store.IsService() { // a service says nothing of its database
		return nil
	}
	if w.gathered() {
		if err := w.prepareForCheck(ctx); err != nil {
			return err
		}
	}
	out.Check, err = w.checkSteps(ctx, v, w.shownCall(v), traffic)
	return err
}

// gathered reports whether the workload has only pooled what workers played, and so has prepared no statement.
func (w *Workload) gathered() bool { return w.samples == nil }

// prepareForCheck does the little of Simulate that following keys needs.
// Those are then the same with any number of workers.
func (w *Workload) prepareForCheck(ctx context.Context) error {
	w.samples, w.since = []*custom.Event{w.usualEvent()}, make([]units.Time, w.Players())
	for _, v := range w.variants {
		if err := v.design.Prepare(ctx, v.engine, nil); err != nil {
			return err
		}
	}
	return nil
}

func scanWarning(facts custom.Facts, t result.Traffic) string {
	each := humanize.Comma(t.Entries / t.Players)
	if facts.ScansAll {
		return fmt.Sprintf("this %s, so it looks through every player's rows each time: by the end, "+
			"those of %s events, where one player has about %s.",
			facts.Scans, humanize.Comma(t.Entries), each)
	}
	return fmt.Sprintf("this %s, so it may look through a whole partition for the rows that it returns. "+
		"By the end a player has about %s events.", facts.Scans, each)
}

// tryRepeating really delivers an event once to one player, and twice to another.
func (w *Workload) tryRepeating(ctx context.Context, v *variant, t result.Traffic) (warning string, _ error) {
	truth := oracle.OwnTruth(v.design.Expect, w.source.Fields, w.samples[:1])
	for i, name := range []string{"once", "twice"} {
		answer, err := w.try(ctx, v, name, i+1)
		if err != nil {
			return "", err
		}
		for _, m := range truth.Judge(answer) {
			seen := fmt.Sprintf("the %s was %s and should be %s", v.design.Redact(truth.Describe(m.Key)),
				brief(v.design.Redact(m.Actual.String())), brief(m.Expected.String()))
			if i == 0 {
				return fmt.Sprintf("%s: the read does not show the write: after one event, %s. "+
					"If the store needs time, set settle.", v.design.Read[0].Where(), seen), nil
			}
			return fmt.Sprintf("%s: the write is not safe to repeat: after one event was delivered twice, %s. "+
				"This traffic delivers %s events again.",
				v.design.Write[0].Where(), seen, humanize.Comma(t.Deliveries-t.Entries)), nil
		}
	}
	return "", nil
}
