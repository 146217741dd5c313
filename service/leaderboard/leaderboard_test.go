package leaderboard_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"grind/service/leaderboard"
	"grind/service/meter"
	"grind/service/store/memory"
	"grind/service/store/storetest"
)

func TestEveryPageAndRankIsRightAtAnyScale(t *testing.T) {
	for _, name := range []string{"by-track", "replace", "best-safe"} {
		design := leaderboard.KindCalled(name).Design
		tables := memory.NewBoards()
		random := rand.New(rand.NewPCG(3, 4))
		bests := map[string]int64{}
		for i := range 900 {
			s := leaderboard.Score{
				Board: board, Player: fmt.Sprint("p", random.IntN(500)), ID: [16]byte{byte(i), byte(i >> 8)},
			}
			// At and beside the edges of bands, with many ties.
			s.Points = min(max(int64(1)<<random.IntN(41)+random.Int64N(7)-3, 0), leaderboard.MaxScore)
			bests[s.Player] = max(bests[s.Player], s.Points)
			_ = design.Submit(t.Context(), tables, s)
		}
		want := ranking(bests)
		for i, entry := range want {
			limit, reach := 1+random.IntN(120), random.IntN(8)
			if got, _ := design.Page(t.Context(), tables, board, i+1, limit); !slices.Equal(got,
				want[i+1:min(i+1+limit, len(want))]) {
				t.Fatalf("%s: %d entries after %d are %v", name, limit, i+1, got)
			}
			if got, _ := design.Around(t.Context(), tables, board, entry.Player, reach); !slices.Equal(got,
				want[max(i-reach, 0):min(i+reach+1, len(want))]) {
				t.Fatalf("%s: %d around %v are %v", name, reach, entry, got)
			}
		}
	}
}

func TestARankAmongAMillionReadsUnderOnePercent(t *testing.T) {
	const players = 1_000_000
	design := leaderboard.KindCalled("best-safe").Design
	tables := memory.NewBoards()
	random := rand.New(rand.NewPCG(5, 6))
	scores := make([]int64, players)
	for player := range scores {
		scores[player] = max(int64(200_000+50_000*random.NormFloat64()), 0)
	}
	slices.Sort(scores) // rising order only makes the test quicker
	for player, score := range scores {
		_ = design.Submit(t.Context(), tables, leaderboard.Score{
			Board: board, Player: fmt.Sprint(3*players - player), Points: score,
		})
	}
	metered, most := leaderboard.NewMeter(tables), int64(0)
	for player := 0; player < players; player += 997 {
		metered.Usage = &meter.Usage{}
		if own, _ := design.Around(t.Context(), metered, board, fmt.Sprint(3*players-player),
			0); own[0].Rank != players-player {
			t.Fatalf("got %v, want rank %d", own, players-player)
		}
		most = max(most, metered.Usage.RowsRead)
	}
	t.Logf("the dearest rank read %d rows", most)
	if most >= players/100 {
		t.Fail()
	}
}

func TestABoardKeepsItsNames(t *testing.T) {
	for _, name := range storetest.AwkwardNames() {
		difficulty, instrument, modifiers := leaderboard.NewBoard("t", name, name+"!",
			[]string{"~", name, "~"}).Played()
		if difficulty != name || instrument != name+"!" || !slices.Equal(modifiers, []string{name, "~"}) {
			t.Errorf("%q came back as %q, %q, %q", name, difficulty, instrument, modifiers)
		}
	}
}
