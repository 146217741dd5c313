package boardsim

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"grind/service/leaderboard"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// load gives a server a week at a time, with a flush between. The embedded store compacts its boards as they come,
// and so takes them all at once.
func (w *Workload) load(
	ctx context.Context, to workload.Backend, from, until units.Time, advance progress.Advance,
) error {
	ends := []units.Time{until}
	if w.On(to)[0].Store.IsServer() {
		ends = w.SliceEnds(max(from, w.Start), until)
	}
	advance = progress.ShareOf(int64(2*len(ends)*w.Players()), w.Players(), advance)
	for _, end := range ends {
		logRows, err := w.loadLog(ctx, to, from, end, advance)
		if err == nil {
			err = w.loadBoards(ctx, to, from, end, logRows, advance)
		}
		if err == nil {
			err = to.Database.Commit(ctx)
		}
		if err != nil {
			return err
		}
		from = end
	}
	return nil
}

func inBatches(ctx context.Context, to workload.Backend, fill func(ofWorker []leaderboard.Batch) error) error {
	return workload.InBatches(func() leaderboard.Batch { return to.Database.NewBoardBatch(ctx) }, fill)
}

// loadLog returns the rows that the log then has.
func (w *Workload) loadLog(
	ctx context.Context, to workload.Backend, from, until units.Time, advance progress.Advance,
) (int64, error) {
	var entries atomic.Int64
	err := inBatches(ctx, to, func(batches []leaderboard.Batch) error {
		return workload.EachHistory(ctx, len(batches), w.source, until,
			func(_ context.Context, worker, player int, history []traffic.Delivery) (err error) {
				advance(1)
				entries.Add(workload.Distinct(history))
				for _, d := range traffic.Between(history, from, until) {
					if !d.Repeat { // which would only overwrite itself
						err = errors.Join(err,
							batches[worker].AddSubmission(leaderboard.Stored(w.source.Submission(player, &d.Event))))
					}
				}
				return err
			})
	})
	return entries.Load() * w.On(to)[0].Store.LogCopies(), err
}

// loadBoards plays each board from its start on the memory store, and writes what changed after the point that the
// real store has reached, deletes included.
func (w *Workload) loadBoards(
	ctx context.Context, to workload.Backend, from, until units.Time, logRows int64, advance progress.Advance,
) error {
	var mu sync.Mutex
	var variants []*variant
	targets := w.On(to)
	for slot, stored := range to.Stored {
		variants = append(variants, w.stored[stored])
		targets[slot].Rows = workload.Rows{All: logRows}
	}
	return inBatches(ctx, to, func(batches []leaderboard.Batch) error {
		return w.eachPart(ctx, variants, w.Players(), advance,
			func(ctx context.Context, worker int, p *playback) error {
				if err := p.advance(ctx, from); err != nil {
					return err
				}
				_ = p.rows.TakeChanges(func(leaderboard.Table, leaderboard.Row, bool) error { return nil })
				if err := p.advance(ctx, until); err != nil {
					return err
				}
				mu.Lock()
				for _, partition := range p.rows.Partitions() {
					targets[p.slot].Rows.Add(partition.Live, partition.Live)
				}
				mu.Unlock()
				return p.rows.TakeChanges(func(table leaderboard.Table, row leaderboard.Row, deleted bool) error {
					return batches[worker].AddRow(p.slot, table, row, deleted)
				})
			})
	})
}
