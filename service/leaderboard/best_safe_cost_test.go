package leaderboard_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"grind/service/leaderboard"
	"grind/service/meter"
	"grind/service/store/memory"
)

// A submission may read its player's earlier bests and the rows of two bands, a few times each. Whatever the order in
// which scores arrive, it must not cost more than that, nor leave more than a few rows behind.
func TestBestSafeStaysCheapInAnyOrderOfArrival(t *testing.T) {
	const submissions, rowsEach, fixedRows, timesRead = 400, 4, 400, 8
	random := rand.New(rand.NewPCG(7, 8))
	for name, play := range map[string]func(i int64) (player, points int64){
		"always better":        func(i int64) (int64, int64) { return 0, 1000 + 7*i },
		"the best comes first": func(i int64) (int64, int64) { return 0, 1_000_000 - 7*i },
		"in any order":         func(int64) (int64, int64) { return random.Int64N(5), random.Int64N(1_000_000) },
		"a tier each":          func(i int64) (int64, int64) { return i, 1000 + i*i*i },
		"all tied":             func(i int64) (int64, int64) { return i, 100 },
	} {
		design := leaderboard.KindCalled("best-safe").Design
		tables := memory.NewBoards()
		metered := leaderboard.NewMeter(tables)
		bests := map[int64][]int64{}
		tied := map[int64]int{}
		for i := range int64(submissions) {
			player, points := play(i)
			if len(bests[player]) == 0 || points > slices.Max(bests[player]) {
				bests[player] = append(bests[player], points)
			}
			tied[points]++
			metered.Usage = &meter.Usage{}
			score := leaderboard.Score{Board: board, Player: fmt.Sprint(player), Points: points}
			if err := design.Submit(t.Context(), metered, score); err != nil {
				t.Fatal(err)
			}
			limit := fixedRows + timesRead*int64(len(bests[player])+tied[points])
			if cost := metered.Usage.RowsRead + metered.Usage.RowsWritten; cost > limit {
				t.Fatalf("%s: submission %d costs %d rows, which is over %d", name, i, cost, limit)
			}
		}
		var stored int64
		for _, partition := range tables.Partitions() {
			stored += partition.Live() + partition.Dead()
		}
		t.Logf("%s: the last submission read %d rows, and %d are stored", name, metered.Usage.RowsRead, stored)
		if stored > rowsEach*submissions {
			t.Errorf("%s: %d rows are stored for %d submissions", name, stored, submissions)
		}
	}
}
