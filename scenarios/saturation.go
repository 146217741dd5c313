package scenarios

import (
	"cmp"

	"grind/scenarios/config"
	"grind/sim/support"
	"grind/sim/workload"
	"grind/units"
)

func resolveSaturation(s *Scenario, invalid workload.Invalid) {
	search := s.Saturation
	if search == nil {
		return
	}
	search.Goal = cmp.Or(search.Goal, config.Goal{Percentile: 99, Under: 20 * units.Millisecond})
	search.Step = cmp.Or(search.Step, 2*units.Second)
	search.MaxRate = cmp.Or(search.MaxRate, 1_000_000)
	if g := search.Goal; g.Percentile < 50 || g.Percentile > 99.99 || g.Under < units.Millisecond ||
		g.Under > 5*units.Second {
		invalid("goal", "must be from p50 to p99.99, under from 1ms to 5s")
	}
	if search.Step > 10*units.Minute {
		invalid("step", "must be at most 10m")
	}
	if search.MaxRate < 10 || search.MaxRate > maxRate {
		invalid("max_rate", "must be from 10 to 10M operations a second")
	}
	if reason := support.ScenarioRefusal(config.Saturating, s); reason != "" {
		invalid("goal", reason)
	}
}
