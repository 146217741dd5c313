//go:build databases

package integration

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"grind/docker"
	"grind/input"
	"grind/reports"
	"grind/reports/result"
	"grind/reports/threshold"
	"grind/scenarios"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim"
	"grind/sim/progress/progresstest"
	"grind/units"
)

func dockerSays(t *testing.T, args ...string) string {
	out, err := bounded("docker", args...).Output()
	must(t, err)
	return string(out)
}

// leavesNothing requires Docker to hold the same when the test ends as it does now.
func leavesNothing(t *testing.T) {
	held := func() string {
		return dockerSays(t, "ps", "-aq", "--filter", "label="+docker.Label) +
			dockerSays(t, "network", "ls", "-q", "--filter", "label="+docker.Label) +
			dockerSays(t, "volume", "ls", "-q", "--filter", "dangling=true")
	}
	before := held()
	t.Cleanup(func() {
		if after := held(); after != before {
			t.Errorf("Docker held\n%s\nand now holds\n%s", before, after)
		}
	})
}

func run(t *testing.T, s *scenarios.Scenario, options sim.Options) *result.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), s, options)
	must(t, err)
	if threshold.Overall(r.Thresholds) != result.Passed {
		t.Errorf("thresholds: %+v", r.Thresholds)
	}
	for _, v := range r.Variants {
		checkAnswers(t, &v)
		if v.Read.Errors+v.Write.Errors > 0 || v.Read.Count == 0 || v.Audit.Basis != result.Measured {
			t.Errorf("%s: %d reads; errors: %q, %q; the audit is %s", v.Name, v.Read.Count, v.Read.FirstError,
				v.Write.FirstError, v.Audit.Basis)
		}
	}
	return r
}

func TestOneSeedGivesOneAuditAndTheSameEntriesOnEveryStore(t *testing.T) {
	leavesNothing(t)
	overrides := scenarios.Overrides{Store: store.Embedded}
	for _, name := range stores() {
		overrides.MoreStores = append(overrides.MoreStores, string(name))
	}
	var ports string
	r := run(t, small(t, "xp-designs", 100, 3, overrides),
		sim.Options{Progress: progresstest.After("Simulating", func() {
			// What was asked for, since an engine may publish on loopback of its own accord.
			for id := range strings.FieldsSeq(dockerSays(t, "ps", "-q", "--filter", "label="+docker.Label, "--last",
				fmt.Sprint(len(stores())))) {
				ports += dockerSays(t, "inspect", "--format", "{{json .HostConfig.PortBindings}}", id)
			}
		})})
	if strings.Count(ports, "HostPort") != len(stores()) || strings.Count(ports, `"127.0.0.1"`) != len(stores()) {
		t.Errorf("published: %s", ports)
	}

	const designs = 8
	wrong := 0
	for i, v := range r.Variants[designs:] {
		want := r.Variants[i%designs]
		if diff := cmp.Diff([]any{want.Audit, want.Loaded.Entries, want.Storage.Rows},
			[]any{v.Audit, v.Loaded.Entries, v.Storage.Rows}); diff != "" || v.Loaded.Entries != r.Traffic.Entries {
			t.Errorf("%s loaded %d of %d entries:\n%s", v.Name, v.Loaded.Entries, r.Traffic.Entries, diff)
		}
		wrong += int(v.Audit.PlayersWrong)
		// The server's own count is of the same players at other moments, and includes the rest of a page of
		// checkpoints.
		if said, counted := *v.Read.ServerRowsPerRead, *v.Read.RowsPerRead; said < 0.75*counted ||
			said > 1.25*counted+store.FirstCheckpointPage {
			t.Errorf("%s: the server read %.1f rows, and the simulation %.1f", v.Name, said, counted)
		}
		if !v.Storage.Flushed || *v.Storage.BytesPerRow < 10 || v.Database.Schema == "" || len(v.Database.Queries) < 2 {
			t.Errorf("%s: %+v, %+v", v.Name, v.Storage, v.Database)
		}
	}
	if wrong == 0 {
		t.Error("no design was wrong, so no fault was compared")
	}
	var page strings.Builder
	must(t, reports.HTML(&page, r))
	if !strings.Contains(page.String(), `id="schemas"`) || !strings.Contains(page.String(), "occurred_at") {
		t.Error("the page shows no schemas")
	}
}

func TestOptionsSideBySideChangeWhatTheServerDoes(t *testing.T) {
	onSharedAtOnce(t, func(t *testing.T, name store.Address) {
		s := small(t, "xp-rollups", 300, 6, scenarios.Overrides{Store: string(name)})
		s.Measure.Ages = nil
		s.Thresholds = []string{"audit.players_wrong == 0"}
		options := []store.Options{
			{Compaction: "time_window", Compression: "zstd", Consistency: "ONE"},
			{Compaction: "leveled", Compression: "none"},
		}
		if name == store.Mongo {
			covering := store.Index{
				Collection: "ledger", Keys: []string{"player", "occurred_at", "event_id", "mini", "amount"},
			}
			options = []store.Options{
				{Compression: "zstd", ReadConcern: "local", WriteConcern: "1"}, {Compression: "none"},
				{Indexes: []store.Index{covering}},
			}
		}
		s.Variants = nil
		for i, o := range options {
			s.Variants = append(s.Variants, scenarios.Variant{
				Name: string(rune('a' + i)), Design: "ledger", Options: o,
			})
		}
		v := run(t, s, sim.Options{Cluster: sharedCluster(t, name)}).Variants
		if squeezed, plain := *v[0].Storage.BytesPerRow, *v[1].Storage.BytesPerRow; squeezed > 0.7*plain {
			t.Errorf("%.0f bytes a row with zstd, and %.0f with no compression", squeezed, plain)
		}
		switch settings := v[0].Database.Settings; name {
		case store.Mongo:
			if *v[2].Read.DocumentsExaminedPerRead != 0 ||
				*v[1].Read.DocumentsExaminedPerRead != *v[2].Read.KeysExaminedPerRead ||
				settings["write_concern"] != "1" || v[0].Storage.LargestPartitionBytes != nil {
				t.Errorf("with a covering index, %.0f documents a read; without, %.0f; %v",
					*v[2].Read.DocumentsExaminedPerRead, *v[1].Read.DocumentsExaminedPerRead, settings)
			}
		case store.Cassandra:
			// Time windows go by write timestamps. Were those not simulated, all weeks would be in one.
			if windows, levels := *v[0].Read.FilesPerRead, *v[1].Read.FilesPerRead; windows < 5 || levels > 4 ||
				settings["consistency"] != "ONE" || *v[0].Storage.LargestPartitionBytes < 10_000 {
				t.Errorf("%.1f files a read with time windows, and %.1f with levels; %v", windows, levels, settings)
			}
		}
	})
}

// hasThreeCopies is part of the test of faults, since such a cluster takes a minute to start.
func hasThreeCopies(t *testing.T, name store.Address, on sim.Options) {
	s := small(t, "xp-designs", 40, 1, scenarios.Overrides{
		Store: string(name), Designs: []string{"rollup-safe", "in-place", "counter"},
	})
	s.Options.Nodes = 3
	strict := scenarios.Variant{
		Name: "strict", Design: "ledger",
		Options: drivers.OptionsFor(store.Options{Consistency: "ALL", Replication: 2, WriteConcern: "3"}, name),
	}
	s.Variants = append(s.Variants, strict)
	r := run(t, s, on)
	settings := r.Variants[0].Database.Settings
	if settings["replication"] != "3" && settings["topology"] != "replica set of 3" || len(r.Notes) > 0 {
		t.Errorf("%v; notes: %q", settings, r.Notes)
	}
	// Copies are not counted twice.
	if v := r.Variants[3]; *v.Read.ServerRowsPerRead > 1.25**v.Read.RowsPerRead ||
		*v.Storage.ShareOfRAM < 1.9*float64(*v.Storage.DiskBytes)/float64(r.Hardware.MemoryBytes) {
		t.Errorf("%.0f rows by the server against %.0f; %+v", *v.Read.ServerRowsPerRead, *v.Read.RowsPerRead, v.Storage)
	}
}

func TestOnARunningClusterOnlyTheRunsOwnDataIsMadeAndDropped(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		cluster := sharedCluster(t, name)
		bystander := create(t, cluster, store.Holding(ledgerOnly))
		loadGrants(t, bystander, 3)
		before := namespaces(t, cluster)
		s := small(t, "xp-rollups", 30, 1, scenarios.Overrides{Store: urlOf(cluster)})

		var during []string
		r := run(t, s, sim.Options{
			Progress: progresstest.After("Simulating", func() { during = namespaces(t, cluster) }),
		})
		storage := r.Variants[0].Storage
		warned := slices.ContainsFunc(reports.Warnings(r), func(w string) bool {
			return strings.Contains(w, "could not flush")
		})
		if flushed := name == store.Mongo; storage.Flushed != flushed || warned == flushed ||
			(storage.DiskBytes != nil) != flushed || storage.ShareOfRAM != nil {
			t.Errorf("%+v, with the warnings %q", storage, reports.Warnings(r))
		}

		ctx, interrupt := context.WithCancel(t.Context())
		if r, _ := sim.Run(ctx, s, sim.Options{
			Keep: true, Progress: progresstest.After("Loading", interrupt),
		}); !r.Partial || r.Dataset != nil {
			t.Errorf("after an interrupt: %+v", r)
		}
		impossible := small(t, "xp-rollups", 30, 1, scenarios.Overrides{Store: urlOf(cluster)})
		impossible.Variants[2].Options = drivers.OptionsFor(store.Options{Replication: 2, WriteConcern: "2"}, name)
		if _, err := sim.Run(t.Context(), impossible, sim.Options{}); !input.IsBad(err) {
			t.Errorf("two copies on one node: %v", err)
		}

		if rows, _ := countGrants(t, bystander); rows != 3 || len(during) != len(before)+3 ||
			!slices.Equal(namespaces(t, cluster), before) {
			t.Errorf("the bystander has %d rows; before %v, during %v, after %v", rows, before, during,
				namespaces(t, cluster))
		}
	})
}

func TestARunEndsIfANodeThatItWaitsForDies(t *testing.T) {
	if !slices.Contains(stores(), store.Mongo) {
		t.Skip("only MongoDB waits without a limit")
	}
	leavesNothing(t)
	s := small(t, "xp-rollups", 30, 1, scenarios.Overrides{Store: store.Mongo, Options: store.Options{Nodes: 3}})
	if r, err := sim.Run(t.Context(), s, sim.Options{
		Progress: progresstest.After("Simulating", func() { killNewest(t) }),
	}); r == nil || !r.Partial || !strings.Contains(err.Error(), "container stopped") {
		t.Errorf("%v, %+v", err, r)
	}
}

func killNewest(t *testing.T) {
	dockerSays(t, "kill", strings.TrimSpace(dockerSays(t, "ps", "-ql", "--filter", "label="+docker.Label)))
}

func TestAServerThatDiesLeavesAPartialResult(t *testing.T) {
	onLastStore(t, func(t *testing.T, name store.Address) {
		for _, step := range []string{"Loading to week 1", "Timing at week 1"} {
			t.Run(step, func(t *testing.T) {
				leavesNothing(t)
				s := small(t, "xp-rollups", 30, 2, scenarios.Overrides{
					Store: string(name), Designs: []string{"ledger"}, Rate: new(units.Count(100)),
				})
				r, err := sim.Run(t.Context(), s, sim.Options{
					Progress: progresstest.After(step, func() { killNewest(t) }),
				})
				if err == nil || !strings.Contains(err.Error(), "container stopped") || r == nil || !r.Partial ||
					threshold.Overall(r.Thresholds) != result.Unjudged {
					t.Fatalf("%v, %+v", err, r)
				}
				if v := r.Variants[0]; v.Ages[0].Read.RowsPerRead == nil || v.Loaded.Entries == 0 ||
					v.Loaded.Entries >= r.Traffic.Entries || v.Audit.Basis != result.Simulated {
					t.Errorf("%+v, %+v", v.Loaded, v.Audit)
				}
			})
		}
	})
}
