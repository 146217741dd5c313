// Package sim runs scenarios. Its one loop simulates every player, and then, for variants on a real store,
// backfills to each account age, times the variants in turns, and audits what the store holds.
package sim

import (
	"cmp"
	"context"
	"fmt"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/service/redelivery"
	"grind/service/store"
	"grind/sim/domains"
	"grind/sim/load"
	"grind/sim/progress"
	"grind/sim/workload"
)

// run is one scenario being played, and the result so far.
type run struct {
	*runEnv
	result *result.Result
	stored []*result.Variant // those of the result that are not on the memory store

	made     map[string]string // for the manifest of a dataset that is kept
	reserved int64             // the operations that such a dataset's last window is opened for
	retries  redelivery.Log
	// begunLoading is set once there may be figures to report.
	begunLoading bool
}

// Run plays a scenario and judges its thresholds. If it is stopped once it has begun, it returns a result marked
// partial beside the error.
func Run(ctx context.Context, s *scenarios.Scenario, options Options) (_ *result.Result, err error) {
	if options.Clock == nil {
		clock, err := load.NewWallClock()
		if err != nil {
			return nil, err
		}
		defer clock.Close()
		options.Clock = clock
	}
	dataset := cmp.Or(options.Reuse, options.teamDataset, store.NewName(options.now()))
	r := &run{runEnv: &runEnv{Options: options, scenario: s, dataset: dataset}}
	defer func() { err = r.leave(ctx, err) }()

	if err := r.begin(ctx); err != nil {
		return nil, err
	}
	if err := r.provision(ctx); err != nil {
		if ctx.Err() == nil {
			return nil, err
		}
		return r.conclude(ctx, err)
	}
	if len(s.Faults) > 0 { // under which a container may stop
		err = r.play(ctx)
	} else {
		err = r.watchContainers(ctx, r.play)
	}
	if input.IsBad(err) && ctx.Err() == nil && !r.begunLoading {
		return nil, err // a statement was refused, and there is nothing to report
	}
	return r.conclude(ctx, r.collect(ctx, err))
}

// begin checks the scenario and the options, fits the variants to any service, and starts the result.
func (r *run) begin(ctx context.Context) (err error) {
	if err := scenarios.Resolve(r.scenario); err != nil {
		return err
	}
	if !r.AuditOnly {
		r.Prefix = r.dataset + "/"
	}
	if r.services, err = reachServices(ctx, r.scenario, r.Prefix); err != nil {
		return err
	}
	if err := r.Options.check(r.scenario); err != nil {
		return err
	}
	if r.result, err = NewResult(r.scenario, r.Clock.Now()); err != nil {
		return err
	}
	if r.team != nil {
		r.result.Workers = &result.Workers{Count: int64(r.workers())}
	}
	return nil
}

// provision readies the traffic and the stores, or refuses a run that will not fit.
func (r *run) provision(ctx context.Context) (err error) {
	defer func() { r.result.Notes = r.notes }()
	if err := r.setUp(ctx); err != nil {
		return err
	}
	if r.scenario.Chosen != "" {
		r.Progress.Note(r.scenario.Chosen)
	}
	if r.keeps() {
		if r.made, err = r.loadSettings(ctx); err != nil {
			return err
		}
	}
	if r.Reuse != "" {
		err = r.reopen(ctx)
	} else {
		err = r.createIfItFits(ctx)
	}
	if err != nil {
		return err
	}
	if exporter, is := r.workload.(workload.Exporter); is && r.AuditOnly {
		if err := exporter.SendExternally(ctx, r.Prefix); err != nil {
			return err
		}
	}
	r.attachStores(r.workload)
	if r.Keep && r.Reuse == "" {
		r.reserved, err = r.workload.Reserve(r.operations())
	}
	return err
}

func (r *run) createIfItFits(ctx context.Context) error {
	need, err := r.estimate(ctx)
	if err != nil || len(r.backends) == 0 {
		return err
	}
	if !r.AuditOnly {
		r.Progress.Note(need.String())
	}
	return r.createTogether(ctx)
}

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
