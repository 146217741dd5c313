package boardsim_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/service/store/embedded"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/sim/workload/boardsim"
	"grind/units"
)

// outcome is all that must not depend on how a run is divided, or on where its plays are kept.
type outcome struct {
	Result *result.Result
	Rows   []workload.Rows // of each variant, at the last age
}

func (o outcome) String() string {
	text, _ := json.Marshal(o)
	return string(text)
}

func smallScenario(t *testing.T, players int, seed uint64) *scenarios.Scenario {
	s, err := scenarios.Load("leaderboards", scenarios.Overrides{Players: new(units.Count(players))})
	must(t, err)
	s.Seed = seed
	s.Traffic.Races = 0.3
	s.Traffic.Delivery.Duplicates = 0.05
	s.Leaderboards.Tracks = 4
	s.Leaderboards.Modes = 3
	return s
}

func newWorkload(t *testing.T, s *scenarios.Scenario, worker, workers int, scratch string) *boardsim.Workload {
	w, err := boardsim.New(workload.Setup{
		Scenario: s, Source: boardsim.Domain().Generate(s), Worker: worker, Workers: workers, Scratch: scratch,
	})
	must(t, err)
	return w
}

// playThrough takes some workers through every step of a run, on one embedded store.
func playThrough(t *testing.T, s *scenarios.Scenario, team ...*boardsim.Workload) outcome {
	ctx, ignore := t.Context(), func(int64) {}
	each := func(step func(w *boardsim.Workload) error) {
		t.Helper()
		for _, w := range team {
			must(t, step(w))
		}
	}
	whole := newWorkload(t, s, 0, 1, "")
	found := outcome{Result: new(result.Result), Rows: make([]workload.Rows, len(s.Variants))}
	var backend workload.Backend
	var specs []store.Variant
	for i, v := range s.Variants {
		backend.Stored = append(backend.Stored, i)
		specs = append(specs, whole.StoreSpec(i))
		ages := make([]result.Age, len(whole.Ages()))
		found.Result.Variants = append(found.Result.Variants, result.Variant{Name: v.Name, Ages: ages})
	}
	group, err := embedded.CreateGroup(t.TempDir(), specs)
	must(t, err)
	defer func() { must(t, group.Close()) }()
	backend.Database = group

	each(func(w *boardsim.Workload) error {
		w.Attach(backend)
		return w.Simulate(ctx, ignore)
	})
	for age := range whole.Ages() {
		each(func(w *boardsim.Workload) error { return w.CloseWindow(ctx) })
		each(func(w *boardsim.Workload) error { return w.Backfill(ctx, age, 400, progress.Unshown) })
	}
	each(func(w *boardsim.Workload) error { return w.Drain(ctx) })
	each(func(w *boardsim.Workload) error { return w.Audit(ctx, ignore) })
	each(func(w *boardsim.Workload) error {
		for i := range found.Rows {
			found.Rows[i].Add(w.Target(i).Rows.All, w.Target(i).Rows.LargestPartition)
		}
		var sent bytes.Buffer
		must(t, w.Send(gob.NewEncoder(&sent)))
		return whole.Gather(gob.NewDecoder(&sent), traffic.AsShare(w.Traffic()))
	})
	must(t, whole.Report(ctx, found.Result))
	return found
}

func TestAnyNumberOfWorkersFindWhatOneProcessDoes(t *testing.T) {
	for seed, workers := range []int{2, 7} {
		s := smallScenario(t, 101, uint64(seed))
		var team []*boardsim.Workload
		for worker := range workers {
			team = append(team, newWorkload(t, s, worker, workers, ""))
		}
		one := playThrough(t, s, newWorkload(t, s, 0, 1, ""))
		many := playThrough(t, s, team...)
		if one.String() != many.String() {
			t.Errorf("one process: %s\n%d workers: %s", one, workers, many)
		}
		wrong := func(design string) int64 { return many.Result.Find(design).Audit.PlayersWrong }
		if wrong("append") == 0 || wrong("replace") == 0 || wrong("by-track")+wrong("best-safe") > 0 ||
			len(many.Result.Notes) > 0 {
			t.Errorf("%d workers: %s", workers, many)
		}
	}
}

func TestPlaysInAFileGiveTheSameResultAndLeaveNothing(t *testing.T) {
	s, scratch := smallScenario(t, 101, 5), t.TempDir()
	files := func() int {
		entries, err := os.ReadDir(scratch)
		must(t, err)
		return len(entries)
	}
	spilled := newWorkload(t, s, 0, 1, scratch)
	spilled.SpillPlays()
	if need := spilled.Need(0); need.ScratchBytes == 0 {
		t.Errorf("it asks for no disk: %+v", need)
	}
	inFile := playThrough(t, s, spilled)
	inMemory := playThrough(t, s, newWorkload(t, s, 0, 1, scratch))
	if inFile.String() != inMemory.String() {
		t.Errorf("in a file: %s\nin memory: %s", inFile, inMemory)
	}
	before := files()
	must(t, spilled.Close())
	if before != 1 || files() != 0 {
		t.Errorf("there were %d files, and %d are left", before, files())
	}
}

func TestAScratchFolderThatIsMissingIsNamed(t *testing.T) {
	w := newWorkload(t, smallScenario(t, 10, 1), 0, 1, "no-such-folder")
	w.SpillPlays()
	err := w.Simulate(t.Context(), func(int64) {})
	must(t, w.Close())
	if err == nil || !strings.Contains(err.Error(), "no-such-folder") || !strings.Contains(err.Error(), "--scratch") {
		t.Error(err)
	}
}
