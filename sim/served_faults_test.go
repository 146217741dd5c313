package sim_test

import (
	"testing"

	"grind/scenarios"
	"grind/scenarios/config"
	"grind/serve"
	"grind/serve/servetest"
	"grind/service/store"
	"grind/sim"
	"grind/units"
)

func TestLostRepliesReachGrindServe(t *testing.T) {
	for design, isSafe := range map[string]bool{
		"rollup-safe": true, "counter": false, "best-safe": true, "nested": true,
	} {
		t.Run(design, func(t *testing.T) {
			t.Parallel()
			designs := []string{design}
			url, _ := servetest.Start(t, serve.Options{Store: store.Memory, Designs: designs, Simulation: true})
			s, err := scenarios.Load(scenarios.DefaultFor(designs), scenarios.Overrides{
				Store: url, Designs: designs, Players: new(units.Count(8)), Weeks: new(units.Count(1)),
				Rate: new(units.Count(120)),
			})
			must(t, err)
			s.Traffic.PerWeek = 10
			s.Traffic.Delivery.Duplicates = 0
			s.Measure.ReadsPerWrite = 1
			s.Faults = []config.Fault{{Do: config.LoseReplies, At: new(units.Day), Lasts: 500 * units.Millisecond}}
			r, err := sim.Run(t.Context(), s, sim.Options{})
			must(t, err)
			if v := r.Variants[0]; (v.Audit.PlayersWrong == 0) != isSafe || v.UnderFaults.Redeliveries == 0 ||
				v.Loaded.Entries != r.Traffic.Entries {
				t.Errorf("after %d redeliveries: %+v", v.UnderFaults.Redeliveries, v.Audit)
			}
		})
	}
}
