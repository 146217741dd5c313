package sim_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"grind/input"
	"grind/reports/result"
	"grind/reports/threshold"
	"grind/scenarios"
	"grind/sim"
	"grind/sim/progress/progresstest"
	"grind/units"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func builtin(t *testing.T, name, store string, players, weeks units.Count) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Load(name, scenarios.Overrides{
		Store: store, Players: &players, Weeks: &weeks, Duration: new(50 * units.Millisecond),
	})
	must(t, err)
	return s
}

// scratch returns a folder that must be empty again when the test ends.
func scratch(t *testing.T) string {
	dir := t.TempDir()
	t.Cleanup(func() {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("scratch data was left behind: %v", left)
		}
	})
	return dir
}

// run requires the scenario's thresholds to pass, and returns the variants by name too.
func run(t *testing.T, s *scenarios.Scenario) (*result.Result, map[string]result.Variant) {
	t.Helper()
	r, err := sim.Run(t.Context(), s, sim.Options{Scratch: scratch(t)})
	must(t, err)
	if threshold.Overall(r.Thresholds) != result.Passed || len(r.Thresholds) == 0 {
		t.Errorf("thresholds: %+v", r.Thresholds)
	}
	byName := map[string]result.Variant{}
	for _, v := range r.Variants {
		byName[v.Name] = v
	}
	return r, byName
}

func TestRollupSafeReadsTwentyTimesFewerRowsThanLedger(t *testing.T) {
	r, v := run(t, builtin(t, "xp-rollups", "embedded", 300, 13))
	ledger, safe := v["ledger"], v["rollup-safe"]
	if *ledger.Read.RowsPerRead < 20**safe.Read.RowsPerRead || v["rollup"].Audit.XPLost == 0 {
		t.Errorf("%.1f rows against %.1f; rollup lost %d", *ledger.Read.RowsPerRead, *safe.Read.RowsPerRead,
			v["rollup"].Audit.XPLost)
	}
	if each := float64(r.Traffic.Entries) / 300; math.Abs(*ledger.Read.RowsPerRead/each-1) > 0.015 {
		t.Errorf("a ledger read takes %.0f rows of a player's %.0f", *ledger.Read.RowsPerRead, each)
	}
	// The timing ran against files, a layer for each week, and says so.
	if !ledger.Storage.Flushed || *ledger.Storage.ShareOfRAM <= 0 || *ledger.Read.FilesPerRead < 12 ||
		*safe.Read.FilesPerRead > 6 {
		t.Errorf("%+v; %.1f and %.1f files a read", ledger.Storage, *ledger.Read.FilesPerRead, *safe.Read.FilesPerRead)
	}
	for _, age := range safe.Ages {
		if age.Read.Count+age.Write.Count != 50 || age.Write.Count == 0 || age.Read.Latency == nil ||
			age.Load.SendLateness == nil {
			t.Errorf("at %g weeks: %d reads and %d writes", age.Weeks, age.Read.Count, age.Write.Count)
		}
	}
	if safe.Audit.Basis != result.Measured || safe.Database.Settings["retries"] == "" || len(safe.Ages) != 3 {
		t.Errorf("%+v, %+v, %d ages", safe.Audit, safe.Database, len(safe.Ages))
	}
}

func TestReadsAreCountedOverAWholePeriod(t *testing.T) {
	s := builtin(t, "xp-rollups", "memory", 3000, 2)
	r, v := run(t, s)
	halfADay := float64(r.Traffic.Entries) / 3000 / 14 / 2
	if rows := *v["rollup"].Read.RowsPerRead; math.Abs(rows-1-halfADay) > 0.15*halfADay {
		t.Errorf("%.1f rows a read, want the rollup and about %.1f", rows, halfADay)
	}
	if read := v["rollup"].Read; read.Latency != nil || v["rollup"].Audit.Basis != result.Simulated {
		t.Errorf("the memory store claims a measurement: %+v", read)
	}
}

func TestRollupSafeWrongsNobodyAndStaysCheapWhenAFifthOfMessagesAreDaysLate(t *testing.T) {
	s := builtin(t, "xp-rollups", "memory", 300, 26)
	s.Traffic.Delivery.Late = 0.2
	s.Traffic.Delivery.Min = units.Day
	_, v := run(t, s)
	// Without repair, fallbacks chain and reads go past this bound.
	if safe := v["rollup-safe"]; safe.Audit.PlayersChecked != 300 || *safe.Read.RowsPerRead > 80 ||
		v["rollup"].Audit.PlayersWrong < 290 {
		t.Errorf("%+v at %.0f rows a read; rollup: %+v", safe.Audit, *safe.Read.RowsPerRead, v["rollup"].Audit)
	}
}

func TestEveryWeaknessInTheTableOfDesignsShows(t *testing.T) {
	_, v := run(t, builtin(t, "xp-designs", "memory", 200, 13))
	for name, want := range map[string][]result.Cause{
		"ledger": nil, "rollup-safe": nil, "rollup": {result.BehindCut}, "rollup-grace": {result.BehindCut},
		"write-through": {result.Race},
		"in-place":      {result.Redelivery}, "percent": {result.Drift, result.Redelivery},
		"counter": {result.Redelivery},
	} {
		var got []result.Cause
		for _, example := range v[name].Audit.Examples {
			got = append(got, example.Cause)
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s went wrong by %v, want %v", name, got, want)
		}
	}
	ledger := v["ledger"]
	late := v["rollup-grace"].Audit.Examples[0]
	for weakness, shows := range map[string]bool{
		"a ledger read grows with age": *ledger.Read.RowsPerRead > 10**ledger.Ages[0].Read.RowsPerRead,
		"a grace loses less":           v["rollup-grace"].Audit.XPLost < v["rollup"].Audit.XPLost,
		"and only what is later than itself": late.DeliveredAt.Sub(late.OccurredAt) > units.Hour &&
			late.OccurredAt < late.Cut && late.JobAt <= late.DeliveredAt,
		"write-through reads to write": *v["write-through"].Write.RowsReadPerWrite > 1,
		"in-place contends":            v["in-place"].Write.Conflicts > 0,
		"but loses nothing by it": v["in-place"].Audit.XPLost == 0 &&
			v["in-place"].Audit.XPExtra == v["counter"].Audit.XPExtra,
		"a job is part of the cost": v["rollup"].Cost.Job > 1 && ledger.Cost.Job == 0,
	} {
		if !shows {
			t.Errorf("not shown: %s", weakness)
		}
	}
}

func TestAPunctualNetworkWrongsNobody(t *testing.T) {
	s := builtin(t, "xp-designs", "memory", 100, 4)
	s.Traffic.Delivery.Late = 0
	s.Traffic.Delivery.Duplicates = 0
	s.Traffic.Races = 0
	s.Traffic.Veterans.Players = 0
	s.Thresholds = []string{"audit.players_wrong == 0", "audit.players_checked == 100"}
	run(t, s)
}

func TestALongerGraceLosesLessAndReadsMore(t *testing.T) {
	r, v := run(t, builtin(t, "xp-grace", "memory", 200, 4))
	previous := v["daily-grace-0s"]
	for _, grace := range []string{"1h", "6h", "1d", "3d"} {
		next := v["daily-grace-"+grace]
		if next.Audit.XPLost >= previous.Audit.XPLost || *next.Read.RowsPerRead <= *previous.Read.RowsPerRead ||
			next.Job.LaterThanGrace >= previous.Job.LaterThanGrace {
			t.Errorf("%s against %s: %+v, %+v", next.Name, previous.Name, next.Audit, previous.Audit)
		}
		previous = next
	}
	var bucketed int64
	for _, bucket := range r.Traffic.Lateness.Buckets {
		bucketed += bucket.Events
	}
	if previous.Audit.XPLost != 0 || bucketed != r.Traffic.Late ||
		v["daily-grace-0s"].Job.LaterThanGrace != r.Traffic.Late {
		t.Errorf("a grace of 3d lost %d; %d late, %d in buckets", previous.Audit.XPLost, r.Traffic.Late, bucketed)
	}
}

func TestACurveChangeAndItsCompensation(t *testing.T) {
	s := builtin(t, "xp-curve-change", "memory", 200, 13)
	r, v := run(t, s)
	truth := r.CurveChange
	if truth.PlayersPromoted == 0 || truth.PlayersDemoted == 0 || truth.CompensatingGrants < truth.PlayersDemoted {
		t.Fatalf("%+v", truth)
	}
	for _, name := range []string{"ledger", "rollup-safe"} {
		if want := (result.CurveChangeCosts{
			PlayersPromoted: truth.PlayersPromoted, PlayersDemoted: truth.PlayersDemoted,
		}); *v[name].CurveChange != want {
			t.Errorf("%s: %+v, want %+v", name, v[name].CurveChange, want)
		}
	}
	if rows := v["in-place"].CurveChange.RowsRewritten; rows < 200*10 || rows > 200*12 ||
		v["in-place"].Audit.XPExtra != v["counter"].Audit.XPExtra {
		t.Errorf("in-place rewrote %d rows, and ended with %+v", rows, v["in-place"].Audit)
	}

	s.XP.CurveChange.Compensate = false
	s.Thresholds = s.Thresholds[:2]
	if r, v := run(t, s); v["ledger"].CurveChange.PlayersLeftLower != truth.PlayersDemoted ||
		r.CurveChange.CompensatingXP != 0 {
		t.Errorf("without compensation: %+v, %+v", v["ledger"].CurveChange, r.CurveChange)
	}
}

// exact is every figure that must depend on scenario and seed alone.
func exact(r *result.Result) (figures []any) {
	for _, v := range r.Variants {
		v.Audit.Basis = ""
		figures = append(figures, v.Audit, v.Loaded.Entries, v.Loaded.Players, v.Job, v.Cost, v.CurveChange)
		for _, age := range v.Ages {
			age.Write.Timing = result.Timing{}
			figures = append(figures, age.Read.RowsPerRead, age.Read.BytesPerRead, age.Read.RoundTripsPerRead,
				age.Write)
		}
	}
	return append(figures, r.Traffic, r.CurveChange)
}

func TestOneSeedGivesOneAuditWhateverTheStoreRateOrCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	play := func(store string, rate units.Count, cores int, seed uint64) []any {
		runtime.GOMAXPROCS(cores)
		s := builtin(t, "xp-designs", store, 300, 2)
		s.Measure.Rate = rate
		s.Measure.Duration = 20 * units.Millisecond
		s.Seed = seed
		r, _ := run(t, s)
		return exact(r)
	}
	want := play("memory", 1000, 1, 1)
	for name, got := range map[string][]any{
		"7 cores":            play("memory", 1000, 7, 1),
		"embedded, slowly":   play("embedded", 200, 1, 1),
		"embedded, too fast": play("embedded", 200_000, 3, 1),
	} {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	if cmp.Equal(want, play("memory", 1000, 1, 2)) {
		t.Error("another seed gave the same figures")
	}
}

func TestGenerateIsExactlyWhatRunDelivers(t *testing.T) {
	for _, name := range []string{"xp-designs", "xp-curve-change"} {
		s := builtin(t, name, "memory", 60, 6)
		want, _ := run(t, s)
		var events bytes.Buffer
		must(t, sim.Generate(t.Context(), s, sim.Options{}, &events, "csv"))

		s.Events = filepath.Join(t.TempDir(), "events.csv")
		must(t, os.WriteFile(s.Events, events.Bytes(), 0o600))
		got, _ := run(t, s)
		if diff := cmp.Diff(exact(want), exact(got)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAnInterruptAtAnyStepLeavesAPartialResultAndNoScratchData(t *testing.T) {
	for _, after := range []string{
		"", "Projected", "Simulating", "Loading to week 1", "Timing at week 1", "Loading to week 2", "Timing at week 2",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		if after == "" {
			cancel()
		}
		options := sim.Options{Scratch: scratch(t), Progress: progresstest.After(after, cancel)}
		r, err := sim.Run(ctx, builtin(t, "xp-rollups", "embedded", 50, 2), options)
		if !errors.Is(err, context.Canceled) || r == nil || !r.Partial ||
			threshold.Overall(r.Thresholds) != result.Unjudged {
			t.Errorf("after %q: %v, %+v", after, err, r)
		}
		cancel()
	}
}

func TestARunThatCannotFitIsRefusedBeforeItStarts(t *testing.T) {
	r, err := sim.Run(t.Context(), builtin(t, "xp-rollups", "embedded", 100_000_000, 520),
		sim.Options{Scratch: scratch(t)})
	if r != nil || !input.IsBad(err) || !strings.Contains(err.Error(), "TB of disk") {
		t.Errorf("got %v", err)
	}
}

func TestTheDiskEstimateCoversTheRun(t *testing.T) {
	s := builtin(t, "xp-rollups", "embedded", 4000, 4)
	s.Variants = s.Variants[2:]
	s.Thresholds = s.Thresholds[1:]
	checked, err := sim.Check(t.Context(), s, sim.Options{Scratch: scratch(t)})
	must(t, err)
	r, _ := run(t, s)
	if used := *r.Variants[0].Storage.DiskBytes; checked.Estimate.DiskBytes < used ||
		checked.Estimate.DiskBytes > 2*used {
		t.Errorf("estimated %d bytes, used %d", checked.Estimate.DiskBytes, used)
	}
}

func TestMemoryDoesNotGrowWithThePlayers(t *testing.T) {
	peakLiveHeap := func(players units.Count) (peak uint64) {
		ctx, finished := context.WithCancel(t.Context())
		go func() {
			defer finished()
			if _, err := sim.Run(ctx, builtin(t, "xp-rollups", "memory", players, 1), sim.Options{}); err != nil {
				t.Error(err)
			}
		}()
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			peak = max(peak, stats.HeapAlloc)
		}
		return peak
	}
	// The larger run plays 4 million more entries, which would take 250 MB to keep.
	if small, large := peakLiveHeap(4000), peakLiveHeap(44_000); large > small+30<<20 {
		t.Errorf("the heap grew from %d to %d bytes", small, large)
	}
}
