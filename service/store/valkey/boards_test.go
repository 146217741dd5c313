//go:build databases

package valkey_test

import (
	"errors"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"grind/docker"
	"grind/reports"
	"grind/reports/plan"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/leaderboard"
	"grind/service/store"
	"grind/service/store/storetest"
	"grind/sim"
	"grind/sim/support/supporttest"
	"grind/sim/workload"
	"grind/units"
)

var schedules = flag.Uint64("schedules", 1, "how many seeded schedules of faults to play")

func TestConformance(t *testing.T) {
	onEachServer(t, func(t *testing.T, name store.Address, cluster *docker.Cluster) {
		kind := leaderboard.KindCalled("sorted-set")
		server := create(t, cluster, leaderboard.Schema(kind.Tables))
		if version := server.Describe(0).Version; !strings.HasPrefix(strings.ToLower(version), string(name)) {
			t.Errorf("the server is taken for %s", version)
		}
		storetest.RunRanking(t, server.Boards(0).(leaderboard.Ranking))
		service := leaderboard.NewService(kind.Design, server.Boards(0))
		storetest.RunLeaderboard(t, service)
		if shown, ranked, truth := storetest.Stampede(t, service); !slices.Equal(shown, truth) ||
			!slices.Equal(ranked, truth) {
			t.Errorf("after real races the board is\n%v\nthe ranks\n%v\nand the truth\n%v", shown, ranked, truth)
		}
	})
}

// TestEveryCellRunsOrIsRefused makes the search, which is slow and the same however the server is reached, only by URL.
func TestEveryCellRunsOrIsRefused(t *testing.T) {
	onEachServer(t, func(t *testing.T, name store.Address, cluster *docker.Cluster) {
		column := columnOf(name, cluster)
		column.Options = sim.Options{Cluster: cluster}
		column.Only = func(feature config.Feature) bool { return feature != config.Saturating }
		supporttest.Walk(t, column)
	})
	t.Run("by URL", func(t *testing.T) {
		cluster := sharedCluster(t, store.Valkey)
		supporttest.Walk(t, columnOf(store.Address(urlOf(cluster)), cluster))
	})
}

func columnOf(address store.Address, cluster *docker.Cluster) supporttest.Column {
	return supporttest.Column{
		Heading: address,
		Reach:   func(*testing.T, workload.Domain) store.Address { return address },
		RemoveDataset: func(t *testing.T, dataset string) {
			server, err := docker.Connect(t.Context(), store.Address(urlOf(cluster)), nil)
			must(t, err)
			must(t, server.Reopen(t.Context(), []store.Variant{{Namespace: dataset + "_1_1"}}))
			server.Adopt()
			must(t, errors.Join(server.Drop(t.Context()), server.Close()))
		},
	}
}

func TestARunHasTheEmbeddedStoresAuditAndLeavesOtherKeysAlone(t *testing.T) {
	cluster := sharedCluster(t, store.Valkey)
	other := bareClient(t, cluster)
	other.do("MSET", "board:theirs", "1", "grind_theirs:plays:p1", "2")
	before := other.keys()

	r := run(t, boardsOn(t, urlOf(cluster), "sorted-set", 300), sim.Options{})
	v := r.Variants[0]
	want := run(t, boardsOn(t, store.Embedded, "best-safe", 300), sim.Options{}).Variants[0].Audit
	if !reflect.DeepEqual(v.Audit, want) || want.RanksChecked == 0 {
		t.Errorf("the audit is %+v, %+v\nwant %+v, %+v", v.Audit, v.Audit.BoardAudit, want, want.BoardAudit)
	}
	if after := other.keys(); !slices.Equal(after, before) {
		t.Errorf("the server had the keys %q, and now has %q", before, after)
	}
	if basis := strings.Join(reports.Basis(r), "\n"); !strings.Contains(basis, "persistence: everysec") {
		t.Errorf("the report does not say which persistence ran:\n%s", basis)
	}
}

func TestMemoryIsWhatTheServerGainsAndSizesThePlan(t *testing.T) {
	cluster := startOwn(t, specOf(store.Valkey))
	other := bareClient(t, cluster)
	r := run(t, boardsOn(t, urlOf(cluster), "sorted-set", 2000), sim.Options{Keep: true})
	used := func() float64 {
		stats, err := other.do("MEMORY", "STATS").AsMap()
		must(t, err)
		total := stats["total.allocated"]
		bytes, err := total.AsInt64()
		must(t, err)
		return float64(bytes)
	}
	full := used()
	other.do("FLUSHALL", "SYNC") // the container is this test's own
	storage := r.Variants[0].Storage
	if share := *storage.MemoryPerPlayer * 2000 / (full - used()); share < 0.75 || share > 1.1 {
		t.Errorf("%d bytes are %.2f of what the server freed", *storage.MemoryBytes, share)
	}

	in := plan.Defaults()
	in.Players = 20_000_000
	in.Reads = 0.001
	servers := map[units.Bytes]float64{}
	for _, in.NodeMemory = range []units.Bytes{32e9, 128e9} {
		p, err := plan.New(r, in)
		must(t, err)
		last := p.Designs[0].Months[11]
		servers[in.NodeMemory] = last.Servers.Mid
		if last.SizedBy != plan.Memory || last.Memory.Mid > last.Servers.Mid*float64(in.NodeMemory) {
			t.Errorf("with nodes of %s: %+v", in.NodeMemory, last)
		}
	}
	if ratio := servers[32e9] / servers[128e9]; ratio < 3.5 || ratio > 4 {
		t.Errorf("four times the memory gives the servers %v", servers)
	}
}

func underFaults(t *testing.T, seed uint64, persistence string) *scenarios.Scenario {
	s, err := scenarios.Load("../../../docs/examples/valkey-kill.yaml", scenarios.Overrides{
		Players: new(units.Count(40)), Seed: &seed, Options: store.Options{Persistence: persistence},
	})
	must(t, err)
	return s
}

func TestAKillLosesWhatWasNotSaved(t *testing.T) {
	for persistence, loses := range map[string]bool{"none": true, "snapshots": true, "always": false} {
		t.Run(persistence, func(t *testing.T) {
			t.Parallel()
			r := run(t, underFaults(t, 1, persistence), sim.Options{})
			v := r.Variants[0]
			if v.Database.Settings["persistence"] != persistence || loses != (v.Audit.MissingBests > 0) ||
				loses != (v.Audit.PlayersWrong > 0) {
				t.Errorf("under %v the audit is %+v, %+v", v.Database.Settings, v.Audit, v.Audit.BoardAudit)
			}
			if basis := strings.Join(reports.Basis(r), "\n"); loses == strings.Contains(basis, "a crash loses none") {
				t.Errorf("the report says:\n%s", basis)
			}
		})
	}
}

func TestADurableSortedSetSurvivesFaults(t *testing.T) {
	spec := specOf(store.Valkey)
	spec.Persistence = "always"
	cluster := startOwn(t, spec)
	for seed := range *schedules {
		s := underFaults(t, seed+1, "always")
		s.Faults = slices.Repeat([]config.Fault{{Do: "any", Lasts: 500 * units.Millisecond}}, 3)
		r := run(t, s, sim.Options{Cluster: cluster})
		v := r.Variants[0]
		if v.Audit.PlayersWrong > 0 || v.AllAnswers().WrongAnswers > 0 || v.Loaded.Entries != r.Traffic.Entries {
			t.Errorf("seed %d, %+v: %s", s.Seed, r.Faults, reports.Finding(r))
		}
		t.Logf("seed %d: %s, %s and %s; %d redeliveries", s.Seed, r.Faults[0].Kind, r.Faults[1].Kind, r.Faults[2].Kind,
			v.UnderFaults.Redeliveries)
	}
}
