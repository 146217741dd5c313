package sim_test

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/serve"
	"grind/serve/servetest"
	"grind/service/store"
	"grind/sim"
	"grind/sim/traffic"
	"grind/units"
)

func causes(v result.Variant) (all []result.Cause) {
	for _, e := range v.Audit.Examples {
		all = append(all, e.Cause)
	}
	return all
}

// rough makes the network far worse than the built-ins', with a backlog that is released at once.
func rough(s *scenarios.Scenario) *scenarios.Scenario {
	s.Traffic.Delivery.Late = 0.2
	s.Traffic.Delivery.Duplicates = 0.1
	s.Traffic.Delivery.Outages = []traffic.Outage{{At: 5 * units.Day, Lasts: 47 * units.Hour, Players: 0.5}}
	s.Measure.Rate = 4000
	return s
}

func TestEveryWeaknessOfALeaderboardShowsOnARealStore(t *testing.T) {
	r, v := run(t, rough(builtin(t, "leaderboards", scenarios.Embedded, 3000, 4)))
	byTrack := v["by-track"]
	appended := v["append"]
	replaced := v["replace"]
	safe := v["best-safe"]
	if len(r.Notes) > 0 { // among them, that a store's audit is not the simulation's
		t.Error(r.Notes)
	}
	for _, v := range r.Variants {
		if v.Audit.Basis != result.Measured || v.Audit.PlayersChecked != 3000 || v.Audit.BoardsChecked != 101*12 ||
			v.Loaded.Entries != r.Traffic.Entries ||
			v.Write.Count == 0 || v.Audit.MissingBests+v.Audit.OutOfOrder+v.Audit.RanksWrong+v.Audit.LogsWrong > 0 {
			t.Errorf("%s: %+v %+v, %+v", v.Name, v.Audit, v.Audit.BoardAudit, v.Loaded)
		}
	}
	if l := byTrack.Leaderboards; *l.HottestShare < 0.17 || *l.HottestShareAtLaunch < 0.5 ||
		l.LargestPartition.Rows < 3*byTrack.Ages[0].Leaderboards.LargestPartition.Rows ||
		l.LargestPartition.Rows < 20*safe.Leaderboards.LargestPartition.Rows {
		t.Errorf("by-track has no hot and growing partition: %+v", l)
	}
	if appended.Audit.Duplicates == 0 || !slices.Equal(causes(appended), []result.Cause{result.Replay}) {
		t.Errorf("append: %+v", appended.Audit)
	}
	if replaced.Audit.Ghosts == 0 || replaced.Leaderboards.Rank.TombstonesPerRead < 10 ||
		!slices.Equal(causes(replaced), []result.Cause{result.RacedGhost}) {
		t.Errorf("replace: %+v, %+v", replaced.Audit, replaced.Leaderboards.Rank)
	}
	if safe.Audit.PlayersWrong > 0 || 3*safe.Leaderboards.Rank.RowsPerRead > replaced.Leaderboards.Rank.RowsPerRead {
		t.Errorf("best-safe: %+v, %+v", safe.Audit, safe.Leaderboards.Rank)
	}
}

func TestReplaceIsRightWithoutRaces(t *testing.T) {
	calm := builtin(t, "leaderboards", scenarios.Memory, 1000, 4)
	calm.Traffic.Races = 0
	if _, v := run(t, calm); v["replace"].Audit.PlayersWrong > 0 {
		t.Errorf("with no races, replace has %+v", v["replace"].Audit)
	}
}

func TestTheProjectedLimitsAreWhereLargerRunsFindThem(t *testing.T) {
	_, small := run(t, builtin(t, "leaderboards", scenarios.Memory, 4000, 4))
	_, large := run(t, builtin(t, "leaderboards", scenarios.Memory, 40_000, 4))
	for name := range small {
		from := small[name].Leaderboards.PlayersAtLimit
		to := large[name].Leaderboards.PlayersAtLimit
		if off := math.Abs(float64(*from.PartitionRows)/float64(*to.PartitionRows) - 1); off > 0.2 ||
			(from.TombstoneWarning == nil) != (to.TombstoneWarning == nil) {
			t.Errorf("%s: 100,000 rows at %d players by the small run, and at %d by the large", name,
				*from.PartitionRows, *to.PartitionRows)
		}
	}
	warnsAt := *small["replace"].Leaderboards.PlayersAtLimit.TombstoneWarning
	if _, v := run(t, builtin(t, "leaderboards", scenarios.Memory, units.Count(warnsAt),
		4)); math.Abs(float64(v["replace"].Leaderboards.LargestPartition.Tombstones)/1000-1) > 0.15 {
		t.Errorf("at %d players, replace has %+v", warnsAt, v["replace"].Leaderboards.LargestPartition)
	}
}

func TestFiguresDependOnNeitherTheWorkersNorTheStore(t *testing.T) {
	for _, name := range []string{"leaderboards", "profiles"} {
		figures := func(on string, workers int) (all []any) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
			r, _ := run(t, rough(builtin(t, name, on, 300, 3)))
			for _, v := range r.Variants {
				v.Audit.Basis = ""
				if v.Profiles != nil {
					v.Profiles.OwnWrites = nil
				}
				all = append(all, v.Audit, v.Leaderboards, v.Profiles, v.Cost, v.Loaded.Entries)
			}
			return all
		}
		if diff := cmp.Diff(figures(scenarios.Memory, 1), figures(scenarios.Embedded, 5)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestANestedDocumentFillsWhenItWasProjectedTo(t *testing.T) {
	heavy := func(on string, weeks units.Count) map[string]result.Variant {
		s := builtin(t, "profiles", on, 4, weeks)
		s.Traffic.PerWeek = 300
		s.Profiles.ImageBytes = 50_000
		s.Profiles.Magazines = 1
		s.Thresholds = []string{"normalized: audit.players_wrong == 0"}
		r, v := run(t, s)
		if len(r.Notes) > 0 {
			t.Error(r.Notes)
		}
		return v
	}
	early := heavy(scenarios.Memory, 2)["nested"].Profiles
	full := heavy(scenarios.Embedded, units.Count(*early.WeeksToLimit*1.3+1))
	nested := full["nested"]
	if early.WritesRefused > 0 || nested.Profiles.WritesRefused == 0 ||
		math.Abs(*nested.Profiles.WeeksToLimit / *early.WeeksToLimit - 1) > 0.25 {
		t.Errorf("projected at %.1f weeks, and found %+v", *early.WeeksToLimit, nested.Profiles)
	}
	if nested.Audit.ItemsMissing == 0 || !slices.Equal(causes(nested), []result.Cause{result.DocumentFull}) ||
		full["normalized"].Profiles.WeeksToLimit != nil {
		t.Errorf("%+v", nested.Audit)
	}
}

func TestAResultsScenarioIsAScenario(t *testing.T) {
	for _, name := range []string{"leaderboards", "profiles"} {
		r, _ := run(t, builtin(t, name, scenarios.Memory, 20, 1))
		path := filepath.Join(t.TempDir(), "again.yaml")
		must(t, os.WriteFile(path, r.Scenario, 0o600))
		s, err := scenarios.Load(path, scenarios.Overrides{})
		must(t, err)
		if again, _ := run(t, s); string(again.Scenario) != string(r.Scenario) ||
			strings.Contains(string(r.Scenario), "curve") {
			t.Errorf("%s\nbecame\n%s", r.Scenario, again.Scenario)
		}
	}
}

func TestARunOverHTTPHasTheAuditOfOneInMemory(t *testing.T) {
	for design, c := range map[string]struct {
		scenario string
		players  units.Count
	}{
		"rollup": {"xp-rollups", 12}, "rollup-safe": {"xp-rollups", 12}, "counter": {"xp-rollups", 12},
		"append": {"leaderboards", 100}, "best-safe": {"leaderboards", 100}, "nested": {"profiles", 50},
	} {
		url, _ := servetest.Start(t, serve.Options{Store: store.Memory, Simulation: true, Designs: []string{design}})
		for range 2 { // the second run does not see the first
			s := rough(builtin(t, c.scenario, url, c.players, 2))
			s.Variants = append(s.Variants, scenarios.Variant{Name: "control", Design: design, Store: store.Memory})
			s.Thresholds = []string{"audit.players_checked > 0"}
			r, v := run(t, s)
			served, control := v[design], v["control"]
			if served.Audit.Basis != result.Measured || served.Write.Count == 0 || served.Read.Errors > 0 ||
				served.Loaded.Entries != r.Traffic.Entries || len(r.Variants) != 2 {
				t.Errorf("%s: %+v, %+v", design, served.Audit, served.Loaded)
			}
			served.Audit.Basis = control.Audit.Basis
			if diff := cmp.Diff(control.Audit, served.Audit); diff != "" ||
				(served.Audit.PlayersWrong > 0) != (served.Risk != "") {
				t.Errorf("%s wrongs %d players:\n%s", design, served.Audit.PlayersWrong, diff)
			}
		}
	}
}

func TestAServiceWithItsOwnClockOrAnotherDesign(t *testing.T) {
	url, _ := servetest.Start(t, serve.Options{Store: store.Memory, Grace: new(2 * units.Hour)})
	r, v := run(t, builtin(t, "xp-rollups", url, 5, 1))
	if safe := v["rollup-safe"]; safe.Read.RowsPerRead != nil || safe.Audit.PlayersChecked != 5 ||
		!strings.Contains(strings.Join(r.Notes, ""), "--simulation") ||
		!strings.Contains(string(r.Scenario), `"grace":"2h"`) {
		t.Errorf("%+v, with the notes %q", safe, r.Notes)
	}
	s, err := scenarios.Load("xp-rollups", scenarios.Overrides{Store: url, Designs: []string{"ledger"}})
	must(t, err)
	if _, err := sim.Run(t.Context(), s, sim.Options{}); !input.IsBad(err) ||
		!strings.Contains(err.Error(), "--design ledger") {
		t.Error(err)
	}
}

func TestALongWindowIsTimedInPartsAndChangesNoAnswer(t *testing.T) {
	s := builtin(t, "profiles", scenarios.Embedded, 6000, 4)
	s.Variants = s.Variants[1:2]
	s.Measure.Ages = nil
	s.Measure.ReadsPerWrite = 1
	s.Measure.Rate = 70_000
	s.Measure.Duration = 2 * units.Second
	r, v := run(t, s)
	// Those that were not sent in time were still made as a round's.
	if n := v["normalized"]; n.Write.Count+n.Load.UntimedWrites != 70_000 || n.Loaded.Entries != r.Traffic.Entries ||
		n.Audit.PlayersWrong > 0 {
		t.Errorf("%+v %+v %+v", n.Write, n.Load, n.Loaded)
	}
}
