//go:build databases

package integration

import (
	"encoding/json"
	"testing"

	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/sim"
	"grind/sim/workers/teamtest"
	"grind/units"
)

func TestWorkersShareLeaderboardsOnAServer(t *testing.T) {
	on := func(t *testing.T, address string) *scenarios.Scenario {
		s := small(t, "leaderboards", 120, 2, scenarios.Overrides{
			Store: address, Duration: new(200 * units.Millisecond),
		})
		s.Leaderboards.Tracks = 2
		s.Leaderboards.Modes = 2
		s.Traffic.Races = 0.3
		s.Traffic.Delivery.Late = 0.1
		s.Traffic.Delivery.Duplicates = 0.1
		return s
	}
	exact := func(r *result.Result) string {
		figures := []any{r.Traffic}
		for _, v := range r.Variants {
			figures = append(figures, v.Audit.BoardAudit, v.Audit.PlayersChecked, v.Audit.PlayersWrong,
				v.Audit.Examples, v.Loaded.Entries, v.Leaderboards)
		}
		text, _ := json.Marshal(figures)
		return string(text)
	}
	one, err := sim.Run(t.Context(), on(t, scenarios.Memory), sim.Options{})
	must(t, err)
	simulated := exact(one)
	onSharedAtOnce(t, func(t *testing.T, name store.Address) {
		r, err := teamtest.Team{Workers: 3}.Run(t, on(t, urlOf(sharedCluster(t, name))))
		must(t, err)
		if exact(r) != simulated {
			t.Errorf("one process in memory: %s\nthree workers: %s", simulated, exact(r))
		}
		for _, v := range r.Variants {
			if v.Audit.Basis != result.Measured || (v.Audit.PlayersWrong > 0) != (v.Risk != "") {
				t.Errorf("%s: %+v", v.Name, v.Audit.BoardAudit)
			}
		}
	})
}
