package boardsim_test

import (
	"context"
	"slices"
	"testing"

	"grind/reports/result"
	"grind/scenarios"
	"grind/service/leaderboard"
	"grind/service/store"
	"grind/service/store/embedded"
	"grind/sim/progress"
	"grind/sim/workload"
	"grind/sim/workload/boardsim"
	"grind/units"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// spoiledStore is a store that a batch fills wrongly.
type spoiledStore struct {
	leaderboard.Database
	leaderboard.Batch
	spoil func(table leaderboard.Table, row *leaderboard.Row, deleted bool) (keep bool)
	loses string // this player's submissions
}

func (f spoiledStore) Close() error { return f.Batch.Close() }

func (f spoiledStore) NewBoardBatch(ctx context.Context) leaderboard.Batch {
	f.Batch = f.Database.NewBoardBatch(ctx)
	return f
}

func (f spoiledStore) AddRow(variant int, table leaderboard.Table, row leaderboard.Row, deleted bool) error {
	if f.spoil != nil && !f.spoil(table, &row, deleted) {
		return nil
	}
	return f.Batch.AddRow(variant, table, row, deleted)
}

func (f spoiledStore) AddSubmission(s leaderboard.Submission) error {
	if s.Player == f.loses {
		return nil
	}
	return f.Batch.AddSubmission(s)
}

func TestTheAuditCatchesAStoreThatIsWrong(t *testing.T) {
	const victim = "p00000007"
	for cause, spoiled := range map[result.Cause]spoiledStore{
		"":              {},
		result.WrongLog: {loses: victim},
		result.MissingBest: {spoil: func(table leaderboard.Table, row *leaderboard.Row, _ bool) bool {
			return table != leaderboard.Tiers || row.Player != victim
		}},
		result.WrongRank: {spoil: func(table leaderboard.Table, row *leaderboard.Row, _ bool) bool {
			if table == leaderboard.Counts && row.Value > 0 {
				row.Value++
			}
			return true
		}},
	} {
		s, err := scenarios.Load("leaderboards", scenarios.Overrides{
			Players: new(units.Count(200)), Designs: []string{"best-safe"},
		})
		must(t, err)
		w, err := boardsim.New(workload.Setup{Scenario: s, Source: boardsim.Domain().Generate(s)})
		must(t, err)
		ignore := func(int64) {}
		group, err := embedded.CreateGroup(t.TempDir(), []store.Variant{w.StoreSpec(0)})
		must(t, err)
		spoiled.Database = group
		w.Attach(workload.Backend{Database: spoiled, Stored: []int{0}})
		must(t, w.Simulate(t.Context(), ignore))
		for age := range w.Ages() {
			must(t, w.Backfill(t.Context(), age, 10, progress.Unshown))
		}
		must(t, w.Drain(t.Context()))
		must(t, w.Audit(t.Context(), ignore))
		must(t, group.Close())
		r := &result.Result{Variants: []result.Variant{{Name: "best-safe", Ages: make([]result.Age, 2)}}}
		must(t, w.Report(t.Context(), r))

		a := r.Variants[0].Audit
		found := slices.ContainsFunc(a.Examples, func(e result.Example) bool {
			return e.Cause == cause && (e.Player == victim || cause == result.WrongRank)
		})
		if sound := cause == ""; found == sound || (a.PlayersWrong == 0) != sound || (len(r.Notes) == 0) != sound {
			t.Errorf("%q: %+v, with the notes %q", cause, a, r.Notes)
		}
	}
}
