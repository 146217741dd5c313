package gate_test

import (
	"slices"
	"testing"

	"grind/reports/gate/gatetest"
	"grind/scenarios"
	"grind/sim"
)

func TestTheBuiltInsPassTheBaselinesOfEarlierReleases(t *testing.T) {
	var tested []string
	for _, store := range []string{"memory", "embedded"} {
		tested = append(tested, gatetest.PassesBaselines(t, "testdata", store, sim.Options{})...)
	}
	for _, name := range scenarios.BuiltinNames() {
		s, err := scenarios.Load(name, scenarios.Overrides{})
		if err != nil {
			t.Fatal(err)
		}
		if !s.Store.IsServer() && !slices.Contains(tested, name) {
			t.Errorf("%s has no baseline: make one with testdata/make-baselines.sh", name)
		}
	}
}
