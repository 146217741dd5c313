package leaderboard_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"grind/service/leaderboard"
	"grind/service/store/memory"
)

var board = leaderboard.NewBoard("track", "expert", "guitar", nil)

func ranking(bests map[string]int64) (entries []leaderboard.Entry) {
	for player, score := range bests {
		entries = append(entries, leaderboard.Entry{Player: player, Score: score})
	}
	slices.SortFunc(entries, func(a, b leaderboard.Entry) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Player, b.Player))
	})
	for i := range entries {
		entries[i].Rank = i + 1
	}
	return entries
}

// read requires the board, and each player's own view of it, to show them once with at least what was acknowledged.
func read(
	ctx context.Context, design leaderboard.Design, tables leaderboard.Tables, acknowledged map[string]int64,
) error {
	top, _ := design.Page(ctx, tables, board, 0, 2)
	for _, player := range slices.Sorted(maps.Keys(acknowledged)) {
		around, _ := design.Around(ctx, tables, board, player, 1)
		for _, shown := range [][]leaderboard.Entry{top, around} {
			own := slices.DeleteFunc(slices.Clone(shown), func(e leaderboard.Entry) bool { return e.Player != player })
			if len(own) != 1 || own[0].Score < acknowledged[player] {
				return fmt.Errorf("%v was shown after %s's %d was acknowledged", shown, player, acknowledged[player])
			}
		}
	}
	return nil
}

// randomScores returns a few scores of two players, some of them twice, and the best of each player.
func randomScores(random *rand.Rand) (deliveries []leaderboard.Score, bests map[string]int64) {
	bests = map[string]int64{}
	for i := range 2 + random.IntN(6) {
		s := leaderboard.Score{
			Board: board, Player: fmt.Sprint("p", random.IntN(2)),
			Points: []int64{1, 2, 3, 70, 5000, 5001}[random.IntN(6)], ID: [16]byte{byte(i)},
		}
		bests[s.Player] = max(bests[s.Player], s.Points)
		deliveries = append(deliveries, slices.Repeat([]leaderboard.Score{s}, 1+random.IntN(5)/4)...)
	}
	return deliveries, bests
}

// interleave runs a few submissions that take turns at random, stall, crash and come again, among readers.
// It returns what is wrong.
func interleave(t *testing.T, kind leaderboard.Kind, seed uint64) error {
	random := rand.New(rand.NewPCG(seed, 0))
	tables := memory.NewBoards()
	ctx := t.Context()
	waiting, bests := randomScores(random)
	acknowledged := map[string]int64{}
	var running []func() (struct{}, bool)
	var misread error
	turns, stalls := 0, seed%2 == 0 // without them there is time for more of the short races
	for len(waiting)+len(running) > 0 && misread == nil {
		if len(acknowledged) > 0 && len(running) < 4 && random.IntN(5) == 0 {
			resume, stop := iter.Pull(func(yield func(struct{}) bool) {
				gated := leaderboard.Gated{Tables: tables, Before: func() error { yield(struct{}{}); return nil }}
				wrong := read(ctx, kind.Design, gated, maps.Clone(acknowledged))
				misread = cmp.Or(misread, wrong)
			})
			defer stop()
			running = append(running, resume)
		}
		if len(running) == 0 || len(waiting) > 0 && random.IntN(4) == 0 {
			i := random.IntN(len(waiting))
			s := waiting[i]
			waiting = slices.Delete(waiting, i, i+1)
			resume, stop := iter.Pull(func(yield func(struct{}) bool) {
				gated := leaderboard.Gated{Tables: tables, Before: func() error {
					stalled := stalls && random.IntN(15) == 0
					for yield(struct{}{}); stalled && turns < 600 && len(waiting)+len(running) > 1 &&
						random.IntN(3000) > 0; turns++ {
						yield(struct{}{})
					}
					if random.IntN(60) == 0 {
						return errors.New("crashed")
					}
					return nil
				}}
				if kind.Design.Submit(ctx, gated, s) != nil {
					waiting = append(waiting, s)
				} else {
					acknowledged[s.Player] = max(acknowledged[s.Player], s.Points)
				}
			})
			defer stop()
			running = append(running, resume)
		}
		// One writer often runs on for a while, as it would past another that has stalled.
		for i, steps := random.IntN(len(running)), 1<<random.IntN(7); steps > 0; steps-- {
			if _, more := running[i](); !more {
				running = slices.Delete(running, i, i+1)
				break
			}
		}
		misread = cmp.Or(misread, read(ctx, kind.Design, tables, acknowledged))
	}
	if misread != nil {
		return misread
	}
	return checkFinalBoard(ctx, kind, tables, bests)
}

// checkFinalBoard requires one row for each player, and the board and each rank to be exact.
func checkFinalBoard(ctx context.Context, kind leaderboard.Kind, tables *memory.Boards, bests map[string]int64) error {
	want, rows := ranking(bests), int64(0)
	for _, p := range tables.Partitions() {
		if p.Table() == kind.Tables[0] {
			rows += p.Live()
		}
	}
	if kind.Name != "by-track" && rows != int64(len(want)) {
		return fmt.Errorf("%d rows for %d players", rows, len(want))
	}
	if shown, _ := kind.Design.Page(ctx, tables, board, 0, leaderboard.Top); !slices.Equal(shown, want) {
		return fmt.Errorf("the board is %v, want %v", shown, want)
	}
	for _, entry := range want {
		if own, _ := kind.Design.Around(ctx, tables, board, entry.Player, 0); !slices.Equal(own,
			[]leaderboard.Entry{entry}) {
			return fmt.Errorf("a rank is %v, want %v", own, entry)
		}
	}
	return nil
}

func TestOnlyTheExactDesignsSurviveRacesCrashesAndRedelivery(t *testing.T) {
	for _, kind := range leaderboard.Kinds() {
		var wrong error
		seed := uint64(0)
		for ; seed < 20_000 && wrong == nil; seed++ {
			wrong = interleave(t, kind, seed)
		}
		if kind.Exact != (wrong == nil) {
			t.Errorf("%s, seed %d: exact is %t, but the outcome is %v", kind.Name, seed-1, kind.Exact, wrong)
		}
	}
}
