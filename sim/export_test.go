package sim

import (
	"grind/reports/result"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/load"
)

func Around(around func(variant string, turn load.Turn) load.Turn) Options {
	return Options{around: around}
}

// LimitOf is what a search makes of a trial that failed just above 100 a second.
func LimitOf(address store.Address, failed result.Trial) result.Limit {
	s := &search{
		run: &run{runEnv: &runEnv{}}, backend: &backend{address: address},
		Saturation: config.Saturation{Goal: config.Goal{Under: 20}, MaxRate: 1000},
	}
	failed.Offered = 103
	return s.limit(100, []result.Trial{
		{Offered: 50, GeneratorCores: 1e6}, {Offered: 100, Held: true}, failed, {Offered: 200, GeneratorCores: 1e6},
	})
}
