package sim_test

import (
	"testing"

	"grind/reports/result"
	"grind/scenarios"
	"grind/serve"
	"grind/serve/servetest"
	"grind/service/store"
	"grind/sim"
	"grind/sim/workers/teamtest"
)

// profileCounts is all of a result that must not depend on the number of workers.
func profileCounts(r *result.Result) string {
	counts := asJSON(r.Traffic)
	for _, v := range r.Variants {
		counts += asJSON(v.Audit, v.Cost, v.Loaded.Players, v.Loaded.Entries)
		for _, age := range v.Ages {
			counts += asJSON(rowCounts(age), age.Profiles.WritesRefused, age.Profiles.WeeksToLimit)
		}
	}
	return counts
}

func TestWorkersFindTheProfilesThatOneProcessDoes(t *testing.T) {
	url, _ := servetest.Start(t, serve.Options{Store: store.Memory})
	sampled := builtin(t, "profiles", scenarios.Memory, 101, 2) // with more deliveries a day than have reads counted
	full := builtin(t, "profiles", scenarios.Memory, 4, 2)
	full.Traffic.PerWeek = 200
	full.Profiles.Magazines = 1
	full.Profiles.ImageBytes = 1 << 19
	served := builtin(t, "profiles", url, 5, 2)
	served.Traffic.PerWeek = 40
	for name, s := range map[string]*scenarios.Scenario{"sampled": sampled, "full": full, "served": served} {
		one, err := sim.Run(t.Context(), s, sim.Options{})
		must(t, err)
		three, err := teamtest.Team{Workers: 3}.Run(t, s)
		must(t, err)
		if want, got := profileCounts(one), profileCounts(three); got != want {
			t.Errorf("%s\none:   %s\nthree: %s", name, want, got)
		}
		audit := three.Variants[0].Audit
		if (audit.PlayersWrong > 0) != (name == "full") || audit.PlayersChecked != int64(s.Traffic.Players) {
			t.Errorf("%s: %+v", name, audit)
		}
	}
}
