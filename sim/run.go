// Package sim runs scenarios. Its one loop simulates every player, and then, for variants on a real store,
// backfills to each account age, times the variants in turns, and audits what the store holds.
package sim

import (
	"cmp"
	"context"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/service/redelivery"
	"grind/service/store"
	"grind/sim/load"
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
	if err := r.checkOptions(r.scenario); err != nil {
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
