//go:build databases

package integration

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim"
	"grind/sim/progress/progresstest"
	"grind/units"
)

func audits(r *result.Result) (all []result.Audit) {
	for _, v := range r.Variants {
		all = append(all, v.Audit)
	}
	return all
}

func refused(t *testing.T, s *scenarios.Scenario, dataset, reason string) {
	t.Helper()
	if r, err := sim.Run(t.Context(), s, sim.Options{Reuse: dataset}); r != nil || !input.IsBad(err) ||
		!strings.Contains(err.Error(), reason) {
		t.Errorf("want a refusal with %q, got %v", reason, err)
	}
}

func TestAKeptDatasetGivesTheSameAuditAgainOrIsRefused(t *testing.T) {
	onSharedAtOnce(t, func(t *testing.T, name store.Address) {
		cluster := sharedCluster(t, name)
		on := func(address string) *scenarios.Scenario {
			return small(t, "xp-designs", 400, 2, scenarios.Overrides{
				Store: address, Designs: []string{"ledger", "rollup", "write-through", "counter"},
			})
		}
		want := audits(run(t, on(store.Embedded), sim.Options{}))
		kept := run(t, on(urlOf(cluster)), sim.Options{Keep: true})
		dataset := kept.Dataset.Name
		entries := kept.Variants[0].Loaded.Entries
		for again := range 3 {
			r := kept
			if s := on(urlOf(cluster)); again > 0 {
				// how rows are asked for may change
				s.Options = drivers.OptionsFor(store.Options{Consistency: "ONE", ReadConcern: "local"}, name)
				r = run(t, s, sim.Options{Reuse: dataset})
				// with the warm-up's: fresh ones each time, unless one is a redelivery
				entries += r.Variants[0].Write.Count * 5 / 4
			}
			rollup := r.Variants[1]
			if diff := cmp.Diff(want, audits(r)); diff != "" || rollup.Write.Count == 0 ||
				rollup.Loaded.Entries > entries || rollup.Loaded.Entries < entries-2 {
				t.Errorf("run %d: %d writes, %d entries against %d:\n%s", again, rollup.Write.Count,
					rollup.Loaded.Entries, entries, diff)
			}
			// After a drain, every read would come just after the job, and take one row.
			if *rollup.Read.ServerRowsPerRead < 4 || (rollup.Ages[0].Read.Latency == nil) != (again > 0) {
				t.Errorf("run %d: %.1f rows a read; at the first age %v", again, *rollup.Read.ServerRowsPerRead,
					rollup.Ages[0].Read.Latency)
			}
		}

		for reason, change := range map[string]func(*scenarios.Scenario){
			"another seed":     func(s *scenarios.Scenario) { s.Seed++ },
			"another traffic":  func(s *scenarios.Scenario) { s.Traffic.Delivery.Late = 0.02 },
			"another xp":       func(s *scenarios.Scenario) { s.XP.Curve = []int64{5} },
			"another variants": func(s *scenarios.Scenario) { s.Variants[1].Period = new(units.Hour) },
			`"compression"`:    func(s *scenarios.Scenario) { s.Options.Compression = "none" },
		} {
			s := on(urlOf(cluster))
			change(s)
			refused(t, s, dataset, reason)
		}
		refused(t, on(urlOf(cluster)), "grind_20200101_aaaaaaaaaa", "no such dataset")

		// Whatever else changes the rows, the audit finds it: in players who are held back, too.
		if namespace := dataset + "_1_1"; name == store.Mongo {
			_, err := bareMongo(t, cluster).Database(namespace).Collection("ledger").DeleteMany(t.Context(), bson.D{})
			must(t, err)
		} else {
			must(t, bareCQL(t, cluster, namespace, 0).Query("TRUNCATE ledger").Exec())
		}
		r, err := sim.Run(t.Context(), on(urlOf(cluster)), sim.Options{Reuse: dataset})
		must(t, err)
		if r.Variants[0].Audit.PlayersWrong != 400 {
			t.Errorf("with its ledger emptied: %+v", r.Variants[0].Audit)
		}

		ctx, interrupt := context.WithCancel(t.Context())
		long := on(urlOf(cluster))
		long.Measure.Rate = 20
		long.Measure.Duration = 20 * units.Second
		if r, _ := sim.Run(ctx, long, sim.Options{
			Reuse: dataset, Progress: progresstest.After("Timing at", interrupt),
		}); r == nil || !r.Partial {
			t.Fatalf("an interrupted reuse gave %+v", r)
		}
		refused(t, on(urlOf(cluster)), dataset, "stopped while")
	})
}

func TestKeptContainersAreFoundAgainAndSpentOnesRefused(t *testing.T) {
	onLastStore(t, func(t *testing.T, name store.Address) {
		leavesNothing(t)
		events := filepath.Join(t.TempDir(), "events.csv")
		write := func(seed uint64) {
			file, err := os.Create(events)
			must(t, err)
			defer file.Close()
			must(t, sim.Generate(t.Context(), small(t, "xp-rollups", 40, 1, scenarios.Overrides{Seed: &seed}),
				sim.Options{}, file, "csv"))
		}
		scenario := func(rate units.Count) *scenarios.Scenario {
			s := small(t, "xp-rollups", 1, 1, scenarios.Overrides{
				Store: string(name), Designs: []string{"rollup-safe"}, Rate: &rate,
			})
			s.Events = events
			return s
		}
		write(1)
		kept := run(t, scenario(100), sim.Options{Keep: true}).Dataset
		defer func() {
			must(t, bounded("sh", "-c", kept.Remove[0]).Run())
			refused(t, scenario(100), kept.Name, "containers are gone")
		}()

		write(2)
		refused(t, scenario(100), kept.Name, "another event file")
		write(1)
		greedy := scenario(1000)
		greedy.Measure.Duration = units.Second // more writes than the players have left
		run(t, greedy, sim.Options{Reuse: kept.Name})
		refused(t, scenario(100), kept.Name, "it has 0 left")
	})
}
