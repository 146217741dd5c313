package boardsim

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"grind/reports/result"
	"grind/service/leaderboard"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// ranksOnBoard is how many players on each board are asked for their rank, from the last up. A design that scans a
// whole track for each is asked for fewer.
const ranksOnBoard, ranksOnScannedTrack = 16, 2

type findings = workload.Findings[auditCounters, workload.NoAnswer]

type auditCounters result.BoardAudit

// Plus implements workload.Counters.
func (c auditCounters) Plus(other auditCounters) auditCounters {
	c.BoardsChecked += other.BoardsChecked
	c.Duplicates += other.Duplicates
	c.Ghosts += other.Ghosts
	c.MissingBests += other.MissingBests
	c.OutOfOrder += other.OutOfOrder
	c.RanksChecked += other.RanksChecked
	c.RanksWrong += other.RanksWrong
	c.LogsWrong += other.LogsWrong
	return c
}

type audit struct {
	findings
	mu        sync.Mutex
	wronged   []bool          // by player
	strangers map[string]bool // on the boards, but not in the traffic
}

func newAudit(players int) *audit {
	return &audit{wronged: make([]bool, players), strangers: map[string]bool{}}
}

// fault counts one, and its player if it is their first.
func (w *Workload) fault(a *audit, count *int64, example result.Example) {
	a.mu.Lock()
	defer a.mu.Unlock()
	*count++
	var counted bool
	if player, known := slices.BinarySearch(w.names, example.Player); known {
		counted, a.wronged[player] = a.wronged[player], true
	} else {
		counted = a.strangers[example.Player]
		a.strangers[example.Player] = true
		example.Cause = result.Stranger
	}
	if !counted {
		a.PlayersWrong++
	}
	a.Add(0, 0, auditCounters{}, example)
}

// truth is the oracle's view of a board.
type truth struct {
	track, mode int
	bests       oracle.Board
}

func (w *Workload) truthOf(track, mode int) truth {
	t := truth{track, mode, oracle.Board{}}
	for i := range w.plays[track] {
		if p := &w.plays[track][i]; int(p.mode) == mode {
			t.bests.Play(w.names[p.player], int64(p.score))
		}
	}
	return t
}

func subjectOf(board leaderboard.Board) string { return board.Track + " " + board.Mode }

// checkBoard judges a whole board, and then sees that some players' own ranks agree with it.
func (w *Workload) checkBoard(ctx context.Context, v *variant, a *audit, from boardReader, t truth) error {
	board := w.boards[t.track][t.mode]
	shown, err := from.Page(ctx, board, 0, leaderboard.Everyone)
	if err != nil {
		return fmt.Errorf("auditing %s: reading the board %s: %w", v.Name, subjectOf(board), err)
	}
	subject := subjectOf(board)
	t.bests.Judge(shown, func(kind oracle.BoardFault, player string, score int64) {
		counted := [...]*int64{
			oracle.Duplicate: &a.Counters.Duplicates, oracle.Ghost: &a.Counters.Ghosts,
			oracle.MissingBest: &a.Counters.MissingBests,
			oracle.OutOfOrder:  &a.Counters.OutOfOrder,
		}
		cause := [...]result.Cause{
			oracle.Duplicate: result.Ghost, oracle.Ghost: result.Ghost, oracle.MissingBest: result.MissingBest,
			oracle.OutOfOrder: result.OutOfOrder,
		}
		w.fault(a, counted[kind], result.Example{
			Cause: cause[kind], Player: player, Subject: subject, Expected: t.bests[player], Actual: score,
		})
	})

	asked := min(ranksOnBoard, len(shown))
	if v.wholeTracks {
		asked = min(ranksOnScannedTrack, asked)
	}
	for i := range asked {
		player := shown[len(shown)-1-i*len(shown)/asked].Player
		reach := leaderboard.Reach * (i % 2)
		got, err := from.Around(ctx, board, player, reach)
		if err != nil {
			return fmt.Errorf("auditing %s: ranking %s on %s: %w", v.Name, player, subject, err)
		}
		at := slices.IndexFunc(shown, func(e leaderboard.Entry) bool { return e.Player == player })
		if !slices.Equal(got, shown[max(at-reach, 0):min(at+reach+1, len(shown))]) {
			own := append(slices.DeleteFunc(got, func(e leaderboard.Entry) bool { return e.Player != player }),
				leaderboard.Entry{})[0]
			w.fault(a, &a.Counters.RanksWrong, result.Example{
				Cause: result.WrongRank, Player: player, Subject: subject, Expected: int64(at + 1),
				Actual: int64(own.Rank),
			})
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.Counters.BoardsChecked++
	a.Counters.RanksChecked += int64(asked)
	return nil
}

// Audit reads every board from the real stores, and then every player's last plays and one of their submissions.
func (w *Workload) Audit(ctx context.Context, advance progress.Advance) error {
	for _, v := range w.stored {
		v.measured = newAudit(w.Players())
	}
	boards := w.source.Tracks() * w.source.Modes()
	boardDone := progress.ShareOf(int64(boards), w.Players()/2, advance)
	playerDone := progress.ShareOf(int64(w.Players()), w.Players()/2, advance)
	// Few at once, since each holds a whole board, and a server is slow to scan many long partitions together.
	err := workload.OneByOne(ctx, max(workload.Workers(), w.Callers()/8), boards,
		func(ctx context.Context, _, i int) (err error) {
			defer boardDone(1)
			t := w.truthOf(i/w.source.Modes(), i%w.source.Modes())
			for _, v := range w.stored {
				if err == nil {
					err = w.checkBoard(ctx, v, v.measured, v.service, t)
				}
			}
			return err
		})
	if err != nil {
		return err
	}
	return workload.EachHistory(ctx, w.Callers(), w.source, units.Forever,
		func(ctx context.Context, _, player int, history []traffic.Delivery) error {
			defer playerDone(1)
			plays := oracle.LastPlays(w.submissions(player, history))
			for _, v := range w.stored {
				if err := w.checkLog(ctx, v, w.names[player], plays); err != nil {
					return fmt.Errorf("auditing %s: reading the plays of %s: %w", v.Name, w.names[player], err)
				}
			}
			return nil
		})
}

func (w *Workload) checkLog(ctx context.Context, v *variant, player string, want []leaderboard.Submission) error {
	same := func(x, y leaderboard.Submission) bool { return reflect.DeepEqual(&x, &y) }
	plays, err := v.service.Plays(ctx, player)
	right := slices.EqualFunc(plays, want, same)
	if len(want) > 0 && err == nil {
		var oldest leaderboard.Submission
		oldest, _, err = v.service.Submission(ctx, want[len(want)-1].ID)
		right = right && same(oldest, want[len(want)-1])
	}
	if err != nil {
		return err
	}
	a := v.measured
	if !right {
		w.fault(a, &a.Counters.LogsWrong, result.Example{
			Cause: result.WrongLog, Player: player, Expected: int64(len(want)), Actual: int64(len(plays)),
		})
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.PlayersChecked++
	return nil
}
