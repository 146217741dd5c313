//go:build databases

package postgres_test

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"grind/docker"
	"grind/reports"
	"grind/reports/plan"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/serve"
	"grind/serve/servetest"
	"grind/service/store"
	"grind/sim"
	"grind/sim/support/supporttest"
	"grind/sim/workload"
	"grind/units"
)

func TestOneSeedGivesTheSameAuditAsOnTheEmbeddedStore(t *testing.T) {
	for name, designs := range map[string][]string{
		"xp-designs": nil, "leaderboards": nil, "profiles": {"nested", "normalized"},
	} {
		t.Run(name, func(t *testing.T) {
			s := small(t, name, 30, 2, scenarios.Overrides{
				Store: store.Embedded, MoreStores: []string{store.Postgres}, Designs: designs,
			})
			s.Measure.Ages = nil
			r := run(t, s)
			wrong := int64(0)
			for _, inside := range r.Variants {
				design, isInside := strings.CutSuffix(inside.Name, "@embedded")
				if !isInside {
					continue
				}
				v := r.Find(design + "@postgres")
				wrong += v.Audit.PlayersWrong
				if diff := cmp.Diff(inside.Audit, v.Audit); diff != "" || v.Loaded.Entries != inside.Loaded.Entries {
					t.Errorf("%s has %d entries of %d:\n%s", design, v.Loaded.Entries, inside.Loaded.Entries, diff)
				}
				if *v.Storage.IndexBytes <= 0 || *v.Storage.DiskBytes <= *v.Storage.IndexBytes {
					t.Errorf("%s has %d bytes, %d in indexes", design, *v.Storage.DiskBytes, *v.Storage.IndexBytes)
				}
			}
			if wrong == 0 && designs == nil {
				t.Error("no design went wrong, so the audits would agree whatever the store did")
			}
		})
	}
}

func TestTheServerSaysWhatReadsAndWritesCost(t *testing.T) {
	s := small(t, "xp-designs", 60, 2, scenarios.Overrides{
		Store: store.Postgres, Designs: []string{"ledger", "counter", "transaction"},
	})
	s.Traffic.Delivery.Duplicates = 0.1
	r := run(t, s)
	ledger := r.Find("ledger")
	counter := r.Find("counter")
	transaction := r.Find("transaction")
	if transaction.Audit.PlayersWrong > 0 || counter.Audit.PlayersWrong == 0 {
		t.Errorf("%+v\n%+v", transaction.Audit, counter.Audit)
	}
	for _, v := range r.Variants {
		if share := *v.Examined.PerRead / *v.Read.RowsPerRead; share < 0.8 || share > 1.2 {
			t.Errorf("%s examines %g rows to return %g", v.Name, *v.Examined.PerRead, *v.Read.RowsPerRead)
		}
	}
	// An append replaces no row, an increment replaces one, and the transaction does both.
	for _, c := range []struct {
		*result.Variant
		deadRows float64
	}{{ledger, 0}, {counter, 1}, {transaction, 1}} {
		if e := c.Examined; *e.DeadRowsPerWrite != c.deadRows || *e.BlocksPerRead < 1 || *e.WALBytesPerWrite < 50 {
			t.Errorf("%s: %g dead rows, %g blocks and %g bytes of WAL", c.Name, *e.DeadRowsPerWrite, *e.BlocksPerRead,
				*e.WALBytesPerWrite)
		}
	}
	if wal := *transaction.Examined.WALBytesPerWrite; wal < *counter.Examined.WALBytesPerWrite+100 || wal > 1000 {
		t.Errorf("the transaction logs %g bytes, and the counter %g", wal, *counter.Examined.WALBytesPerWrite)
	}

	for players, isEnough := range map[units.Count]bool{1: true, 1e10: false} {
		in := plan.Defaults()
		in.Players = players
		p, err := plan.New(r, in)
		must(t, err)
		if d := p.Designs[2]; d.Sharded != nil || (d.OutgrowsPrimary.Likely == nil) != isEnough {
			t.Errorf("for %d players, one primary lasts until %+v", players, d.OutgrowsPrimary)
		}
	}
}

func TestIndexedIsExactUnderRacesAndRedelivery(t *testing.T) {
	s := small(t, "leaderboards", 100, 1, scenarios.Overrides{
		Store: store.Postgres, Designs: []string{"indexed", "replace"},
	})
	s.Traffic.Races = 0.3
	s.Traffic.Delivery.Duplicates = 0.1
	r := run(t, s)
	if v := r.Find("indexed"); v.Audit.PlayersWrong > 0 || v.AllAnswers().WrongAnswers > 0 ||
		r.Find("replace").Audit.PlayersWrong == 0 {
		t.Error(reports.Finding(r))
	}
}

var schedules = flag.Uint64("schedules", 0, "how many seeded schedules of faults to play, after one with each kind")

func TestTheExactDesignsSurviveFaults(t *testing.T) {
	play := func(t *testing.T, name string, players units.Count, seed uint64, designs []string,
		faults ...config.FaultKind,
	) *result.Result {
		s, err := scenarios.Load(name, scenarios.Overrides{
			Store: store.Postgres, Players: &players, Seed: &seed, Rate: new(units.Count(100)), Designs: designs,
		})
		must(t, err)
		s.Faults = nil
		for _, kind := range faults {
			s.Faults = append(s.Faults, config.Fault{Do: kind, Lasts: 500 * units.Millisecond})
		}
		r, err := sim.Run(t.Context(), s, sim.Options{Cluster: shared})
		must(t, err)
		v := r.Variants[0]
		if v.Audit.PlayersChecked != r.Traffic.Players || v.Audit.PlayersWrong > 0 || v.AllAnswers().WrongAnswers > 0 {
			t.Errorf("seed %d, %+v: %s", seed, r.Faults, reports.Finding(r))
		}
		return r
	}
	xp := []string{"transaction", "counter"}
	boards := []string{"indexed"}
	r := play(t, "xp-faults", 8, 1, xp, config.Delay, config.LoseReplies, config.Reset, config.Kill)
	if r.Find("counter").Audit.XPExtra == 0 {
		t.Error("the faults did the counter no harm, and so show nothing")
	}
	play(t, "leaderboard-faults", 40, 1, boards, config.LoseReplies, config.Kill)
	for seed := range *schedules {
		t.Log(reports.Finding(play(t, "xp-faults", 8, seed, xp, "any", "any", "any")))
		t.Log(reports.Finding(play(t, "leaderboard-faults", 40, seed, boards, "any", "any", "any")))
	}
}

func TestEveryCellRunsOrIsRefused(t *testing.T) {
	for name, address := range map[string]store.Address{
		"in a container": store.Postgres, "by URL": store.Address(sharedURL() + "?pool_max_conns=8"),
	} {
		t.Run(name, func(t *testing.T) {
			supporttest.Walk(t, supporttest.Column{
				Heading: address, Options: sim.Options{Cluster: shared},
				Reach: func(*testing.T, workload.Domain) store.Address { return address },
				RemoveDataset: func(t *testing.T, dataset string) {
					server, err := docker.Connect(t.Context(), store.Postgres, shared)
					must(t, err)
					must(t, server.Reopen(t.Context(), []store.Variant{{Namespace: dataset + "_1_1"}}))
					server.Adopt()
					must(t, errors.Join(server.Drop(t.Context()), server.Close()))
				},
			})
		})
	}
}

func TestTheServiceKnowsEveryIDAfterARestart(t *testing.T) {
	for _, designs := range [][]string{
		{"transaction", "indexed", "nested"}, {"rollup-safe", "best-safe", "normalized"},
	} {
		id := uuid.UUID{7}
		options := serve.Options{Store: store.Address(sharedURL()), Data: t.TempDir(), Designs: slices.Clone(designs)}
		url, stop := servetest.Start(t, options)
		servetest.SendFirst(t, servetest.Connect(t, url, ""), id)
		stop()
		url, stop = servetest.Start(t, options)
		client := servetest.Connect(t, url, "")
		servetest.CheckKnown(t, client, id, servetest.Writes(t, client, id))
		servetest.CheckOverlapping(t, url, 3)
		stop()
	}
}
