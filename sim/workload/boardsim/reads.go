package boardsim

import (
	"context"

	"grind/service/leaderboard"
	"grind/sim/answers"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// The kinds of read, of which a run makes equal numbers. Those before readPlays are of a board.
const (
	readTop = iota
	readRank
	readAround
	readPlays
	readSubmission
	kindsOfRead
)

// attachReads has a variant's target read from its service.
func (w *Workload) attachReads(t *workload.FeedTarget, v *variant) {
	t.Read = func(ctx context.Context, about *traffic.Addressed, n int) (answers.Answer, error) {
		return w.read(ctx, v.service, about, n)
	}
}

// boardReader is a design on some tables, or a service.
type boardReader interface {
	Page(ctx context.Context, board leaderboard.Board, skip, limit int) ([]leaderboard.Entry, error)
	Around(ctx context.Context, board leaderboard.Board, player string, reach int) ([]leaderboard.Entry, error)
}

func readBoard(
	ctx context.Context, from boardReader, kind int, board leaderboard.Board, player string,
) ([]leaderboard.Entry, error) {
	switch kind {
	case readTop:
		return from.Page(ctx, board, 0, leaderboard.Top)
	case readRank:
		return from.Around(ctx, board, player, 0)
	}
	return from.Around(ctx, board, player, leaderboard.Reach)
}

func (w *Workload) read(
	ctx context.Context, from leaderboard.Service, about *traffic.Addressed, n int,
) (answers.Answer, error) {
	player := w.Source.Name(about.Player)
	switch kind := n % kindsOfRead; kind {
	case readPlays:
		plays, err := from.Plays(ctx, player)
		return logAnswer(plays), err
	case readSubmission:
		submission, found, err := from.Submission(ctx, about.ID)
		if !found {
			return logAnswer(nil), err
		}
		return logAnswer{submission}, err
	default:
		entries, err := readBoard(ctx, from, kind, w.boards[w.boardOf(about)], player)
		return boardAnswer{entries, player}, err
	}
}

// boardOf returns the number of the board that one of the Feed's deliveries is played on.
func (w *Workload) boardOf(d *traffic.Addressed) int {
	return w.source.Outcome(w.amongAll(d.Player), &d.Event).Board
}
