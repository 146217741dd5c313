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
	onSharedAtOnce(t, func(t *testing.T, name store.Address) {
		s := small(t, "leaderboards", 200, 2, scenarios.Overrides{
			Store: urlOf(sharedCluster(t, name)), Duration: new(400 * units.Millisecond),
		})
		s.Leaderboards.Tracks = 2
		s.Leaderboards.Modes = 2
		s.Traffic.Races = 0.3
		s.Traffic.Delivery.Late = 0.1
		s.Traffic.Delivery.Duplicates = 0.1
		one := run(t, s, sim.Options{})
		three, err := teamtest.Team{Workers: 3}.Run(t, s)
		must(t, err)
		exact := func(r *result.Result) string {
			figures := []any{r.Traffic}
			for _, v := range r.Variants {
				figures = append(figures, v.Audit, v.Loaded.Entries, v.Cost.Total, v.Leaderboards, v.Storage.Rows)
			}
			text, _ := json.Marshal(figures)
			return string(text)
		}
		if exact(one) != exact(three) {
			t.Errorf("one:   %s\nthree: %s", exact(one), exact(three))
		}
		for _, v := range three.Variants {
			if v.Audit.Basis != result.Measured || (v.Audit.PlayersWrong > 0) != (v.Risk != "") || v.Write.Count == 0 {
				t.Errorf("%s: %+v, after %d timed writes", v.Name, v.Audit.BoardAudit, v.Write.Count)
			}
		}
	})
}
