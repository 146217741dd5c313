// Package sim runs scenarios. Its one loop simulates every player, and then, for variants on a real store,
// backfills to each account age, times the variants in turns, and audits what the store holds.
package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/service/redelivery"
	"grind/service/store"
	"grind/sim/domains"
	"grind/sim/fault"
	"grind/sim/load"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// run is one scenario being played.
type run struct {
	Options
	scenario *scenarios.Scenario
	workload workload.Workload
	source   traffic.Source
	places   []*place
	stored   []*result.Variant // those that are not on the memory store
	dataset  string
	services services
	made     map[string]string // for the manifest of a dataset that is kept
	result   *result.Result
	script   *fault.Script // if there are faults
	retries  redelivery.Log
	loaded   bool // or at least begun to be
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
	var site *site
	defer func() { err = options.leave(ctx, site, err) }()
	if err := scenarios.Resolve(s); err != nil {
		return nil, err
	}
	r := &run{
		Options: options, scenario: s, dataset: cmp.Or(options.Reuse, options.dataset, store.NewName(options.now())),
	}
	if !r.AuditOnly {
		r.Prefix = r.dataset + "/"
	}
	if r.services, err = reachServices(ctx, s, r.Prefix); err != nil {
		return nil, err
	}
	if err := checkOptions(s, options); err != nil {
		return nil, err
	}
	if r.result, err = newResult(s, options.Clock.Now()); err != nil {
		return nil, err
	} else if r.team != nil {
		r.result.Workers = &result.Workers{Count: int64(r.workers())}
	}

	if site, err = setUp(ctx, s, options, r.dataset); err == nil {
		err = r.provision(ctx, site)
	}
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	if err == nil {
		if len(s.Faults) > 0 { // under which a container may stop
			err = r.play(ctx)
		} else {
			err = site.watching(ctx, r.play)
		}
		// a statement was refused, and there is nothing to report
		if input.IsBad(err) && ctx.Err() == nil && !r.loaded {
			return nil, err
		}
		r.noteRetries()
		if err == nil {
			err = r.poolRetries(ctx)
		}
		if err == nil || r.team == nil { // a worker's part is no result
			err = cmp.Or(err, r.report(ctx, site))
		}
	}
	if err == nil && r.keeps() {
		r.keep()
	} else if err != nil && ctx.Err() == nil {
		r.result.Notes = append(r.result.Notes, "the run stopped: "+err.Error())
	}
	return r.result, cmp.Or(err, r.conclude(err != nil))
}

// provision readies the stores, or refuses a run that will not fit.
func (r *run) provision(ctx context.Context, s *site) (err error) {
	r.workload = s.workload
	r.source = s.source
	r.places = s.places
	s.notes = append(s.notes, r.services.notes...)
	for _, p := range r.places {
		p.service = r.services.clients[p.address]
	}
	if r.scenario.Chosen != "" {
		r.Progress.Note(r.scenario.Chosen)
	}
	if r.keeps() {
		if len(r.scenario.Faults) > 0 {
			return input.Errorf("--keep and --reuse are not for a scenario with faults, which loads nothing beforehand")
		} else if r.made, err = s.made(ctx, r.scenario); err != nil {
			return err
		}
	}
	if r.Reuse != "" {
		err = r.reopen(ctx)
	} else if need, refusal := s.estimate(ctx, r.scenario, r.now); refusal != nil {
		err = refusal
	} else if len(s.places) > 0 && !r.AuditOnly {
		r.Progress.Note(need.String())
		err = r.createTogether(ctx, s)
	}
	r.result.Notes, r.script = s.notes, s.script
	if err == nil {
		s.attachStores()
	}
	return err
}

func (r *run) play(ctx context.Context) error {
	ages := r.workload.Ages()
	simulated := []*result.Variant{}
	for i := range r.result.Variants {
		v := &r.result.Variants[i]
		for _, weeks := range ages {
			v.Ages = append(v.Ages, result.Age{Weeks: weeks})
		}
		if v.Loaded.Basis == result.Simulated {
			simulated = append(simulated, v)
		} else {
			r.stored = append(r.stored, v)
		}
	}
	for _, p := range r.places {
		for slot, v := range r.on(p) {
			v.Database = p.describe(slot,
				r.scenario.Variants[slices.IndexFunc(r.scenario.Variants,
					func(spec scenarios.Variant) bool { return spec.Name == v.Name })])
		}
	}
	label := cmp.Or(domains.Of(r.scenario).SimulateLabel, "Simulating")
	err := r.loading(ctx, simulated, label, func(advance progress.Advance) error {
		return r.workload.Simulate(r.untimed(ctx), advance)
	})
	if err != nil || len(r.stored) == 0 {
		return err
	}

	r.loaded = true
	if r.script != nil {
		return r.playThroughFaults(ctx, r.script)
	}
	first, reach, finish := 0, r.backfill, r.workload.Drain
	switch {
	case r.AuditOnly:
		first, finish = len(ages), context.Context.Err
	case r.Reuse != "": // the rows are those of the final age
		first = len(ages) - 1
		reach = r.resume
		finish = r.bookmark
	case r.Keep: // a dataset that is kept is never drained
		finish = r.bookmark
	}
	for age := first; age < len(ages); age++ {
		if err := reach(r.untimed(ctx), age); err != nil {
			return err
		}
		err = r.Progress.Step(fmt.Sprintf("Timing at week %.3g", ages[age]), r.operations()*int64(len(r.stored)),
			func(advance progress.Advance) error {
				return r.measure(ctx, age, advance)
			})
		if err != nil {
			return err
		}
	}
	// Before the drain, which runs every job and would leave a rollup nothing to read.
	if r.scenario.Saturation != nil && !r.AuditOnly {
		if err := r.saturate(ctx); err != nil {
			return err
		}
	}
	return r.Progress.Step("Auditing", int64(r.workload.Players()), func(advance progress.Advance) error {
		if err := finish(r.untimed(ctx)); err != nil {
			return err
		} else if err := r.meet(ctx, "drained"); err != nil {
			return err
		}
		return r.workload.Audit(r.untimed(ctx), advance)
	})
}

// on returns the figures of a store's variants.
func (r *run) on(p *place) (variants []*result.Variant) {
	for _, i := range p.stored {
		variants = append(variants, r.stored[i])
	}
	return variants
}

// backfill loads each store to an age, and notes what the timing will run against.
func (r *run) backfill(ctx context.Context, age int) error {
	ages := r.workload.Ages()
	windowPlayers := (r.operations() + int64(r.others)) / int64(r.workers())
	if r.Keep && age == len(ages)-1 {
		windowPlayers = min(reserveRuns*windowPlayers, mostInReserve)
	}
	err := r.workload.Backfill(ctx, age, windowPlayers, func(i int, work func(progress.Advance) error) error {
		label := fmt.Sprintf("Loading to week %.3g", ages[age])
		if len(r.places) > 1 {
			label += fmt.Sprintf(" (%d of %d)", i+1, len(r.places))
		}
		return r.loading(ctx, r.on(r.places[i]), label, work)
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
		return r.meet(ctx, label)
	})
	spent := r.Clock.Now().Sub(began)
	for _, v := range variants {
		v.Loaded.Seconds += spent.Seconds()
	}
	return err
}
