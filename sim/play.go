package sim

import (
	"cmp"
	"context"
	"fmt"

	"grind/reports/result"
	"grind/sim/domains"
	"grind/sim/progress"
	"grind/sim/workload"
)

// play is the run loop.
func (r *run) play(ctx context.Context) error {
	r.describeVariants()
	if err := r.simulate(ctx); err != nil || len(r.stored) == 0 {
		return err
	}
	r.begunLoading = true
	switch {
	case len(r.scenario.Faults) > 0:
		return r.playThroughFaults(ctx, r.script)
	case r.AuditOnly:
		return r.audit(ctx, nil)
	}
	if err := r.timeEachAge(ctx); err != nil {
		return err
	}
	// The search comes before the drain, which runs every job and would leave a rollup nothing to read.
	if r.scenario.Saturation != nil {
		if err := r.saturate(ctx); err != nil {
			return err
		}
	}
	if r.keeps() { // a dataset that is kept is never drained
		return r.audit(ctx, r.bookmark)
	}
	return r.audit(ctx, r.drain)
}

// describeVariants gives each variant of the result its ages, and says how its store holds it.
func (r *run) describeVariants() {
	for i := range r.result.Variants {
		v := &r.result.Variants[i]
		for _, weeks := range r.workload.Ages() {
			v.Ages = append(v.Ages, result.Age{Weeks: weeks})
		}
		if v.Loaded.Basis != result.Simulated {
			r.stored = append(r.stored, v)
		}
	}
	specs := storedVariants(r.scenario)
	for _, b := range r.backends {
		for slot, stored := range b.stored {
			r.stored[stored].Database = b.describeVariant(slot, specs[stored])
		}
	}
}

func (r *run) simulate(ctx context.Context) error {
	var simulated []*result.Variant
	for i := range r.result.Variants {
		if v := &r.result.Variants[i]; v.Loaded.Basis == result.Simulated {
			simulated = append(simulated, v)
		}
	}
	label := cmp.Or(domains.Of(r.scenario).SimulateLabel, "Simulating")
	return r.loading(ctx, simulated, label, func(advance progress.Advance) error {
		return r.workload.Simulate(r.untimed(ctx), advance)
	})
}

// timeEachAge brings the stores to each age, and times the variants there. A reused dataset has only the last age.
func (r *run) timeEachAge(ctx context.Context) error {
	ages := r.workload.Ages()
	first, reach := 0, r.backfill
	if r.Reuse != "" {
		first, reach = len(ages)-1, r.resume
	}
	for age := first; age < len(ages); age++ {
		if err := reach(r.untimed(ctx), age); err != nil {
			return err
		}
		label := fmt.Sprintf("Timing at week %.3g", ages[age])
		err := r.Progress.Step(label, r.operations()*int64(len(r.stored)), func(advance progress.Advance) error {
			return r.measure(ctx, age, advance)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// audit judges what the stores hold, after any last writes that finishWriting makes.
func (r *run) audit(ctx context.Context, finishWriting func(context.Context) error) error {
	ctx = r.untimed(ctx)
	return r.Progress.Step("Auditing", int64(r.workload.Players()), func(advance progress.Advance) error {
		if finishWriting != nil {
			if err := finishWriting(ctx); err != nil {
				return err
			}
		}
		if err := r.waitForTeam(ctx, "drained"); err != nil {
			return err
		}
		return r.workload.Audit(ctx, advance)
	})
}

// drain loads whatever the last window left.
func (r *run) drain(ctx context.Context) error {
	if err := r.closeWindow(ctx); err != nil {
		return err
	}
	return r.workload.Drain(ctx)
}

// closeWindow has every worker finish its timed writes before any of them loads more. One worker may load rows that
// another's players have just written to.
func (r *run) closeWindow(ctx context.Context) error {
	closer, is := r.workload.(workload.WindowCloser)
	if !is || r.team == nil {
		return nil
	}
	if err := closer.CloseWindow(ctx); err != nil {
		return err
	}
	return r.waitForTeam(ctx, "window closed")
}

// variantsOn returns the figures of a backend's variants.
func (r *run) variantsOn(b *backend) (variants []*result.Variant) {
	for _, i := range b.stored {
		variants = append(variants, r.stored[i])
	}
	return variants
}

// backfill loads each store to an age, and notes what the timing will run against.
func (r *run) backfill(ctx context.Context, age int) error {
	if err := r.closeWindow(ctx); err != nil {
		return err
	}
	ages := r.workload.Ages()
	operations := r.operations() // of all the workers together
	if r.Keep && age == len(ages)-1 {
		operations = r.reserved
	}
	err := r.workload.Backfill(ctx, age, operations, func(i int, work func(progress.Advance) error) error {
		label := fmt.Sprintf("Loading to week %.3g", ages[age])
		if len(r.backends) > 1 {
			label += fmt.Sprintf(" (%d of %d)", i+1, len(r.backends))
		}
		return r.loading(ctx, r.variantsOn(r.backends[i]), label, work)
	})
	if err != nil {
		return err
	}
	return r.poolRows(ctx, age)
}

// loading runs a step and adds its time to the variants that it loads.
func (r *run) loading(
	ctx context.Context, variants []*result.Variant, label string, work func(progress.Advance) error,
) error {
	began := r.Clock.Now()
	err := r.Progress.Step(label, int64(r.workload.Players()), func(advance progress.Advance) error {
		if err := work(advance); err != nil {
			return err
		}
		return r.waitForTeam(ctx, label)
	})
	spent := r.Clock.Now().Sub(began)
	for _, v := range variants {
		v.Loaded.Seconds += spent.Seconds()
	}
	return err
}
