package sim

import (
	"context"

	"grind/input"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/sim/domains"
	"grind/sim/workload/xpsim"
	"grind/units"
)

// Replay feeds the deliveries up to and including until through the scenario's first variant, one by one, and
// passes on what each player then sees. With until nil it goes on to the last delivery.
func Replay(
	ctx context.Context, s *scenarios.Scenario, options Options, until *units.Time, show func(xpsim.View) error,
) error {
	if domains.Of(s).Lacks[config.Replay] != "" || s.Store.IsService() {
		return input.Errorf("replay is for the XP designs, on a database or in memory")
	}
	return withEnv(ctx, s, options, func(env *runEnv) error {
		if err := env.createStores(ctx); err != nil {
			return err
		}
		env.attachStores(env.workload)
		if until == nil {
			// Jobs after the last delivery change no answer, so there is no need to stop there.
			until = new(units.Forever - 1)
		}
		return env.watchContainers(ctx, func(ctx context.Context) error {
			return env.workload.(*xpsim.Workload).Replay(ctx, *until, show)
		})
	})
}
