package memory_test

import (
	"testing"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store/memory"
	"grind/service/store/storetest"
)

func TestTables(t *testing.T) { storetest.RunTables(t, memory.NewBoards()) }

func TestProfiles(t *testing.T) {
	for _, kind := range profile.Kinds() {
		storetest.RunProfile(t, profile.NewService(kind.Name, new(memory.Profiles)))
	}
	storetest.RunDocumentLimit(t, profile.NewService(profile.Nested, new(memory.Profiles)))
}

func TestAScanCountsOnlyTheTombstonesInItsWay(t *testing.T) {
	boards := memory.NewBoards()
	for score := range int64(10) {
		_ = boards.Put(t.Context(), leaderboard.Boards, leaderboard.Row{Score: score})
		if score%2 == 1 {
			_ = boards.Delete(t.Context(), leaderboard.Boards, leaderboard.Row{Score: score})
		}
	}
	_ = boards.Scan(t.Context(), leaderboard.Boards, leaderboard.Query{High: 8, Limit: 3},
		func(*leaderboard.Row) bool { return true })
	if p := boards.Partitions()[0]; boards.Tombstones != 2 || p.Live() != 5 || p.Dead() != 5 {
		t.Errorf("met %d tombstones among %d live and %d dead rows; want 2 (7 and 5), 5 and 5", boards.Tombstones,
			p.Live(), p.Dead())
	}
}
