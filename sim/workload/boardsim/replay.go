package boardsim

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"grind/service/leaderboard"
	"grind/service/store/memory"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// shownBoard is what a replay shows of one.
type shownBoard struct {
	Track      string              `json:"track"`
	Difficulty string              `json:"difficulty"`
	Instrument string              `json:"instrument"`
	Modifiers  []string            `json:"modifiers"`
	Entries    []leaderboard.Entry `json:"entries"`
}

// memoryStore keeps the boards, but not the log of submissions, which a replay does not show.
type memoryStore struct {
	leaderboard.Tables
	leaderboard.Log
}

func (memoryStore) PutSubmission(context.Context, leaderboard.Submission) error { return nil }
func (memoryStore) PutPlay(context.Context, leaderboard.Submission) error       { return nil }

// Replay implements workload.Workload. It shows the whole of each board that has been played.
func (w *Workload) Replay(ctx context.Context, until units.Time) (*workload.Replayed, error) {
	v := w.variants[0]
	_, target := w.TargetOf(v.Name)
	if target == nil {
		rows := memoryStore{Tables: memory.NewBoards()}
		target = &workload.FeedTarget{}
		v.service = leaderboard.NewService(v.kind.Design, rows)
		w.attachWrites(target, v, rows)
	}
	for player := range w.source.Players() {
		w.names = append(w.names, w.source.Name(player))
	}
	bests := map[int]oracle.Board{}
	err := workload.EachReplayed(ctx, w.source, until, func(player int, history []traffic.Delivery) error {
		for i := range history {
			played := w.source.Outcome(player, &history[i].Event)
			if bests[played.Board] == nil {
				bests[played.Board] = oracle.Board{}
			}
			bests[played.Board].Play(w.source.Name(player), played.Score)
		}
		for moment := range workload.Moments(history) {
			if err := target.DeliverMoment(ctx, player, moment); err != nil {
				return fmt.Errorf("delivering a score of %s: %w", w.source.Name(player), err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	r := &workload.Replayed{
		Header: []string{"track", "mode", "player", "rank", "score"}, TextColumns: 3, AllRight: "Every board is right.",
	}
	boards := []shownBoard{}
	for _, number := range slices.Sorted(maps.Keys(bests)) {
		board := w.source.BoardAt(number)
		entries, err := v.service.Page(ctx, board, 0, leaderboard.Everyone)
		if err != nil {
			return nil, fmt.Errorf("reading the board %s: %w", subjectOf(board), err)
		}
		boards = append(boards, showBoard(r, board, entries, bests[number]))
	}
	r.JSON, err = json.Marshal(struct {
		Boards []shownBoard       `json:"boards"`
		Wrong  []workload.Mistake `json:"wrong"`
	}{boards, r.Wrong()})
	return r, err
}

// showBoard adds one board's rows and mistakes to r.
func showBoard(
	r *workload.Replayed, board leaderboard.Board, entries []leaderboard.Entry, bests oracle.Board,
) shownBoard {
	difficulty, instrument, modifiers := board.Played()
	mode := strings.Join(append([]string{difficulty, instrument}, modifiers...), "/")
	for _, e := range entries {
		r.AddRow(board.Track, mode, e.Player, fmt.Sprint(e.Rank), fmt.Sprint(e.Score))
	}
	name, first := board.Track+" "+mode, len(r.Mistakes)
	bests.Judge(entries, func(kind oracle.BoardFault, player string, score int64) {
		best, hasPlayed := bests[player]
		switch {
		case kind == oracle.Duplicate:
			r.AddMistake(player, name, "%s is on %s more than once.", player, name)
		case kind == oracle.MissingBest:
			r.AddMistake(player, name, "%s's best of %d is missing from %s.", player, best, name)
		case kind == oracle.OutOfOrder:
			r.AddMistake(player, name, "%s's %d is out of order on %s.", player, score, name)
		case hasPlayed:
			r.AddMistake(player, name, "%s is on %s with %d, but their best is %d.", player, name, score, best)
		default:
			r.AddMistake(player, name, "%s is on %s, but has not played it.", player, name)
		}
	})
	// The oracle finds missing bests in no fixed order.
	slices.SortStableFunc(r.Mistakes[first:], func(a, b workload.Mistake) int {
		return cmp.Compare(a.Player, b.Player)
	})
	return shownBoard{
		Track: board.Track, Difficulty: difficulty, Instrument: instrument,
		Modifiers: append([]string{}, modifiers...), Entries: append([]leaderboard.Entry{}, entries...),
	}
}
