package oracle_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"grind/service/leaderboard"
	"grind/sim/oracle"
)

func TestARankingIsABoardInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ranking, board := oracle.NewRanking(), oracle.Board{}
	for range 300 {
		player := fmt.Sprint("p", random.IntN(80))
		score := random.Int64N(20)
		before := ranking.Page(0, leaderboard.Everyone)
		earlier := ranking.Clone()
		ranking.Play(player, score)
		board.Play(player, score)
		if !slices.Equal(earlier.Page(0, leaderboard.Everyone), before) {
			t.Fatal("a play changed a clone")
		}

		all := ranking.Page(0, leaderboard.Everyone)
		board.Judge(all, func(kind oracle.BoardFault, player string, _ int64) {
			t.Fatalf("fault %d for %s", kind, player)
		})
		at := slices.IndexFunc(all, func(e leaderboard.Entry) bool { return e.Player == player })
		reach := random.IntN(4)
		if got, want := ranking.Around(player, reach),
			all[max(at-reach, 0):min(at+reach+1, len(all))]; !slices.Equal(got, want) {
			t.Fatalf("%d around %s are %v, and should be %v", reach, player, got, want)
		}
	}
	if got := ranking.Around("nobody", 2); got != nil {
		t.Errorf("somebody who has not played has %v around them", got)
	}
}
