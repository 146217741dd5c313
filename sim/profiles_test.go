package sim_test

import (
	"testing"

	"grind/scenarios"
	"grind/units"
)

// On a real store, the first deliveries are loaded in bulk, and some of their redeliveries are sent one by one.
func TestProfilesAreExactWhenHundredsOfChangesComeBeforeARedelivery(t *testing.T) {
	for _, on := range []string{scenarios.Memory, scenarios.Embedded} {
		s := builtin(t, "profiles", on, 10, 2)
		s.Traffic.PerWeek = 1500
		s.Traffic.Delivery.Duplicates = 0.1
		s.Traffic.Delivery.Min = units.Day
		s.Traffic.Delivery.Max = 6 * units.Day
		r, _ := run(t, s)
		for _, v := range r.Variants {
			if v.Audit.PlayersChecked != 10 || v.Audit.PlayersWrong > 0 {
				t.Errorf("%s on %s: %+v", v.Name, on, v.Audit)
			}
		}
	}
}
