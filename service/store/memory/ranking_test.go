package memory_test

import (
	"testing"

	"grind/service/leaderboard"
	"grind/service/meter"
	"grind/service/store/memory"
	"grind/service/store/storetest"
)

func TestRanking(t *testing.T) { storetest.RunRanking(t, memory.NewBoards()) }

func TestARankByCountingReadsEveryRowAboveIt(t *testing.T) {
	boards := memory.NewBoards()
	for score, player := range []string{"last", "third", "second", "first"} {
		_ = boards.KeepBest(t.Context(), leaderboard.Board{}, player, int64(score))
	}
	for counts, want := range map[bool]int64{false: 1, true: 3} {
		m := leaderboard.NewMeter(boards)
		m.Usage = &meter.Usage{}
		m.RanksByCounting = counts
		if _, err := m.Neighbours(t.Context(), leaderboard.Board{}, "third", 0); err != nil ||
			m.Usage.RowsRead != want {
			t.Errorf("by counting: %t; read %d rows, want %d (%v)", counts, m.Usage.RowsRead, want, err)
		}
	}
}
