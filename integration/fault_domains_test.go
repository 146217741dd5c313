//go:build databases

package integration

import (
	"testing"

	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim"
	"grind/units"
)

// faultAt begins on a day of the traffic.
func faultAt(day units.Duration, kind config.FaultKind, lasts units.Duration) config.Fault {
	return config.Fault{Do: kind, At: new(day * units.Day), Lasts: lasts}
}

// overlappingLoss has a delay open many connections, since MongoDB loses only one reply on each.
func overlappingLoss() []config.Fault {
	return []config.Fault{
		faultAt(1, config.Delay, units.Second), faultAt(2, config.LoseReplies, units.Second/2),
		faultAt(4, config.Reset, units.Second/4),
	}
}

func TestFaultsTellSoundOwnDesignsFromUnsafeOnes(t *testing.T) {
	onSharedAtOnce(t, func(t *testing.T, name store.Address) {
		cluster := sharedCluster(t, name)
		sound := cluster.URL().Scheme + "-rolled"
		for seed, c := range []struct {
			unsafe string
			faults []config.Fault
		}{
			{"counter", overlappingLoss()},
			{
				"added", []config.Fault{
					faultAt(2, config.DoubleJob, 3*units.Second), faultAt(1, config.Skew, units.Second),
				},
			},
			{"added", []config.Fault{faultAt(2, config.CrashJob, 4*units.Second)}},
		} {
			s := small(t, "testdata/faults-own.yaml", 16, 1, scenarios.Overrides{
				Store: urlOf(cluster), Seed: new(uint64(seed)), Rate: new(units.Count(100)),
				Designs: []string{sound, cluster.URL().Scheme + "-" + c.unsafe},
			})
			s.Faults = c.faults
			for _, v := range playFaults(t, s, sim.Options{}).Variants {
				if (v.Audit.PlayersWrong == 0) != (v.Name == sound) {
					t.Errorf("after %s, %s has %+v", c.faults[0].Do, v.Name, v.Audit)
				}
			}
		}
	})
}

func TestProfilesSurviveLostReplies(t *testing.T) {
	s := small(t, "profiles", 20, 1, scenarios.Overrides{
		Store: urlOf(sharedCluster(t, store.Mongo)), Designs: []string{"nested", "normalized"},
		Rate: new(units.Count(150)),
	})
	s.Faults = overlappingLoss()
	for _, v := range playFaults(t, s, sim.Options{}).Variants {
		if v.Audit.PlayersWrong > 0 || v.UnderFaults.Redeliveries == 0 {
			t.Errorf("after %d redeliveries, %s has %+v", v.UnderFaults.Redeliveries, v.Name, v.Audit)
		}
	}
}
