package boardsim

import (
	"context"
	"maps"
	"slices"

	"grind/service/leaderboard"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// attachWrites has a variant's target deliver to its service, or to its store if it has one of its own.
func (w *Workload) attachWrites(t *workload.FeedTarget, v *variant, rows leaderboard.Store) {
	t.DeliverMoment = func(ctx context.Context, player int, moment []traffic.Delivery) error {
		player = w.amongAll(player)
		if rows != nil && len(moment) > 1 {
			return w.deliverTogether(ctx, v, rows, player, moment)
		}
		return workload.Send(moment, w.races(), func(d traffic.Delivery) error {
			return v.service.Submit(ctx, w.source.Submission(player, &d.Event))
		})
	}
}

// deliverTogether makes a player's deliveries of one millisecond on a real store, where they race just as they do in
// memory.
func (w *Workload) deliverTogether(
	ctx context.Context, v *variant, rows leaderboard.Store, player int, moment []traffic.Delivery,
) error {
	byBoard := map[int][]play{}
	for i := range moment {
		if err := leaderboard.Record(ctx, rows, w.source.Submission(player, &moment[i].Event)); err != nil {
			return err
		}
		p, board := w.playOf(player, &moment[i])
		byBoard[board] = append(byBoard[board], p)
	}
	for _, board := range slices.Sorted(maps.Keys(byBoard)) {
		plays := byBoard[board]
		slices.SortFunc(plays, comparePlays)
		for len(plays) > 0 {
			n := w.racing(plays)
			if err := w.submit(ctx, v.kind.Design, rows, board, plays[:n]); err != nil {
				return err
			}
			plays = plays[n:]
		}
	}
	return nil
}

// submit hands a board one play, or several that race and so take turns at their requests.
func (w *Workload) submit(
	ctx context.Context, design leaderboard.Design, tables leaderboard.Tables, board int, plays []play,
) error {
	if len(plays) == 1 {
		return design.Submit(ctx, tables, w.scoreOf(board, &plays[0]))
	}
	return workload.Race(plays[0].id, plays[0].at, len(plays), func(racer int, pause func() error) error {
		return design.Submit(ctx, leaderboard.Gated{Tables: tables, Before: pause}, w.scoreOf(board, &plays[racer]))
	})
}

func (w *Workload) scoreOf(board int, p *play) leaderboard.Score {
	return leaderboard.Score{Board: w.boards[board], Player: w.names[p.player], Points: p.score, ID: p.id}
}
