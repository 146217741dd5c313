package sim

import (
	"context"

	"grind/scenarios"
	"grind/sim/workload"
)

// Checked is what Check learned of a scenario.
type Checked struct {
	Players    int
	Deliveries int64 // exact for a file, expected for generated traffic
	Estimate   Estimate
	// Reviews has what each design shows on its real store, if its domain tries designs there.
	Reviews []workload.Review
}

// Check does what Run does before it starts, but for greeting a grind serve: it reads any event file, and sees that the
// run fits in memory and on the disk.
// It tries a design of the user's own on its real store, and says what the traffic will do to it.
func Check(ctx context.Context, s *scenarios.Scenario, options Options) (checked Checked, err error) {
	err = withEnv(ctx, s, options, func(env *runEnv) (err error) {
		checked.Players = env.workload.Players()
		checked.Deliveries = env.source.Size()
		checked.Estimate, err = env.estimate(ctx)
		reviewer, reviews := env.workload.(workload.Reviewer)
		if err != nil || !reviews {
			return err
		}
		if err := env.createStores(ctx); err != nil {
			return err
		}
		env.attachStores(env.workload)
		return env.watchContainers(ctx, func(ctx context.Context) (err error) {
			if err = env.workload.Simulate(ctx, func(int64) {}); err == nil {
				checked.Reviews, err = reviewer.Check(ctx)
			}
			return err
		})
	})
	return checked, err
}
