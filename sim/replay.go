package sim

import (
	"context"
	"errors"

	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/support"
	"grind/sim/workload"
	"grind/units"
)

// Replay feeds the deliveries up to and including until through the scenario's first variant, one by one, and returns
// what that then shows. With until nil it goes on to the last delivery.
func Replay(
	ctx context.Context, s *scenarios.Scenario, options Options, until *units.Time,
) (replayed *workload.Replayed, err error) {
	if err := scenarios.Resolve(s); err != nil {
		return nil, err
	}
	if err := support.Require(s, config.Replay); err != nil {
		return nil, err
	}
	end := units.Forever
	if until != nil {
		end = *until + 1
	}
	env := &runEnv{Options: options, scenario: s, dataset: store.NewName(options.now())}
	defer func() { err = errors.Join(err, env.close()) }()
	if env.services, err = reachServices(ctx, s, env.dataset+"/"); err != nil {
		return nil, err
	}
	if err := env.setUp(ctx); err != nil {
		return nil, err
	}
	for _, note := range env.notes {
		options.Progress.Note(note)
	}
	if err := env.createStores(ctx); err != nil {
		return nil, err
	}
	env.attachStores(env.workload)
	err = env.watchContainers(ctx, func(ctx context.Context) (err error) {
		replayed, err = env.workload.Replay(ctx, end)
		return err
	})
	return replayed, err
}
