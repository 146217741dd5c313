package boardsim

import (
	"context"
	"fmt"
	"slices"

	"grind/reports/result"
	"grind/service/leaderboard"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/workload"
	"grind/units"
)

// ranksOnBoard is how many players on each board are asked for their rank, from the last up. A design that scans a
// whole track for each is asked for fewer.
const ranksOnBoard, ranksOnScannedTrack = 16, 2

// Audit reads every board from the real stores, and then every player's last plays and one of their submissions.
func (w *Workload) Audit(ctx context.Context, advance progress.Advance) error {
	for _, v := range w.stored {
		v.measured = newAudit()
	}
	boards := w.ownParts(w.eachBoard(auditingBytes))
	done := progress.ShareOf(workIn(boards...), w.Players()/2, advance)
	// Few at once, since a server is slow to scan many long partitions together.
	err := withinMemory(ctx, max(workload.Workers(), w.Callers()/8), boards,
		func(ctx context.Context, _ int, p part) error {
			defer done(workIn(p))
			bests, err := w.truthOf(p.first, w.AuditedTo)
			for i := 0; i < len(w.stored) && err == nil; i++ {
				v := w.stored[i]
				err = w.checkBoard(ctx, v, v.measured, v.service, p.first, bests)
			}
			return err
		})
	if err != nil {
		return err
	}
	return w.auditLog(ctx, progress.ShareOf(int64(w.Players()), w.Players()/2, advance))
}

// truthOf returns the oracle's view of a board, once each player's plays before some time have been delivered.
func (w *Workload) truthOf(board int, until func(player int) units.Time) (oracle.Board, error) {
	bests := make(oracle.Board, w.sizes[board].players)
	for p, err := range w.plays.all(board) {
		if err != nil {
			return nil, err
		}
		if p.at < until(int(p.player)) {
			bests.Play(w.names[p.player], p.score)
		}
	}
	return bests, nil
}

func subjectOf(board leaderboard.Board) string { return board.Track + " " + board.Mode }

// checkBoard judges a whole board, and then sees that some players' own ranks agree with it.
func (w *Workload) checkBoard(
	ctx context.Context, v *variant, a *audit, from boardReader, board int, bests oracle.Board,
) error {
	subject := subjectOf(w.boards[board])
	shown, err := from.Page(ctx, w.boards[board], 0, leaderboard.Everyone)
	if err != nil {
		return fmt.Errorf("auditing %s: reading the board %s: %w", v.Name, subject, err)
	}
	bests.Judge(shown, func(kind oracle.BoardFault, player string, score int64) {
		cause, counted := classify(kind)
		w.noteWrong(a, counted, result.Example{
			Cause: cause, Player: player, Subject: subject, Expected: bests[player], Actual: score,
		})
	})

	asked := min(ranksOnBoard, len(shown))
	if v.wholeTracks {
		asked = min(ranksOnScannedTrack, asked)
	}
	for i := range asked {
		player := shown[len(shown)-1-i*len(shown)/asked].Player
		reach := leaderboard.Reach * (i % 2)
		got, err := from.Around(ctx, w.boards[board], player, reach)
		if err != nil {
			return fmt.Errorf("auditing %s: ranking %s on %s: %w", v.Name, player, subject, err)
		}
		isOwn := func(e leaderboard.Entry) bool { return e.Player == player }
		at := slices.IndexFunc(shown, isOwn)
		if slices.Equal(got, shown[max(at-reach, 0):min(at+reach+1, len(shown))]) {
			continue
		}
		wrong := result.Example{Cause: result.WrongRank, Player: player, Subject: subject, Expected: int64(at + 1)}
		if own := slices.IndexFunc(got, isOwn); own >= 0 {
			wrong.Actual = int64(got[own].Rank)
		}
		w.noteWrong(a, auditCounters{RanksWrong: 1}, wrong)
	}
	a.Found.Add(0, 0, auditCounters{BoardsChecked: 1, RanksChecked: int64(asked)})
	return nil
}

// classify says how a result names and counts one way in which a board is wrong.
func classify(kind oracle.BoardFault) (result.Cause, auditCounters) {
	switch kind {
	case oracle.Duplicate:
		return result.Ghost, auditCounters{Duplicates: 1}
	case oracle.Ghost:
		return result.Ghost, auditCounters{Ghosts: 1}
	case oracle.MissingBest:
		return result.MissingBest, auditCounters{MissingBests: 1}
	default:
		return result.OutOfOrder, auditCounters{OutOfOrder: 1}
	}
}
