package storetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"grind/service/leaderboard"
	"grind/service/store"
)

// RunRanking checks what leaderboard.Ranking promises. It needs a store that has no such tracks.
func RunRanking(t *testing.T, ranking leaderboard.Ranking) {
	t.Run("ties and extremes", func(t *testing.T) {
		// A collation would put these in another order than their bytes do.
		players := append(AwkwardNames(), "B", "b", "Ab", "ab", "a b", "_", "é", "z")
		scores := []int64{0, 1, 2, 1 << 31, leaderboard.MaxScore - 1, leaderboard.MaxScore}
		checkRanking(t, ranking, "ranked ties", players, scores, 120, 1)
	})
	t.Run("a long board", func(t *testing.T) {
		var players []string
		for i := range store.PageRows + 1000 {
			players = append(players, fmt.Sprint("p", i))
		}
		checkRanking(t, ranking, "ranked long", players, []int64{3, 5, 8, 13, 21, 34}, len(players)+1500, 1500)
	})
}

// checkRanking submits so many scores, the first of them one for each player, and compares with a model every so often.
func checkRanking(
	t *testing.T, ranking leaderboard.Ranking, track string, players []string, scores []int64, submissions, every int,
) {
	random := rand.New(rand.NewPCG(1, 2))
	board := leaderboard.NewBoard(track, "expert", "guitar", nil)
	bests := map[string]int64{}
	for i := range submissions {
		player := players[random.IntN(len(players))]
		if i < len(players) {
			player = players[i]
		}
		score := scores[random.IntN(len(scores))]
		report(t, ranking.KeepBest(t.Context(), board, player, score))
		bests[player] = max(bests[player], score)
		if (i+1)%every != 0 {
			continue
		}

		want := inOrder(bests)
		skip := random.IntN(len(want) + 2)
		for _, page := range [][2]int{{0, leaderboard.Everyone}, {skip, 1 + random.IntN(7)}} {
			got, err := ranking.Range(t.Context(), board, page[0], page[1])
			report(t, err)
			sameEntries(t, got, want[min(page[0], len(want)):min(page[0]+page[1], len(want))])
		}
		asked := players[random.IntN(len(players))]
		at := slices.IndexFunc(want, func(e leaderboard.Entry) bool { return e.Player == asked })
		for _, reach := range []int{0, leaderboard.Reach} {
			got, err := ranking.Neighbours(t.Context(), board, asked, reach)
			report(t, err)
			if at < 0 {
				sameEntries(t, got, nil)
			} else {
				sameEntries(t, got, want[max(at-reach, 0):min(at+reach+1, len(want))])
			}
		}
	}
}

func inOrder(bests map[string]int64) (entries []leaderboard.Entry) {
	for player, score := range bests {
		entries = append(entries, leaderboard.Entry{Player: player, Score: score})
	}
	slices.SortFunc(entries, func(a, b leaderboard.Entry) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Player, b.Player))
	})
	for i := range entries {
		entries[i].Rank = i + 1
	}
	return entries
}

func sameEntries(t *testing.T, got, want []leaderboard.Entry) {
	t.Helper()
	const shown = 30
	if !slices.Equal(got, want) {
		t.Fatalf("got %d entries, beginning %v\nwant %d, beginning %v", len(got), got[:min(len(got), shown)], len(want),
			want[:min(len(want), shown)])
	}
}
