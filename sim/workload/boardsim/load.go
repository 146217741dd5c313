package boardsim

import (
	"context"
	"errors"
	"sync"

	"grind/service/leaderboard"
	"grind/service/store/drivers"
	"grind/sim/progress"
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
	passes := len(ends) * (1 + len(to.Stored))
	advance = progress.ShareOf(int64(passes*w.Players()), w.Players(), advance)
	for _, end := range ends {
		if err := w.loadSlice(ctx, to, from, end, advance); err != nil {
			return err
		}
		from = end
	}
	return nil
}

// loadSlice takes one variant at a time, since a batch gathers rows in memory for each variant that it is given.
func (w *Workload) loadSlice(
	ctx context.Context, to workload.Backend, from, until units.Time, advance progress.Advance,
) error {
	submissions, err := w.loadLog(ctx, to, from, until, advance)
	if err != nil {
		return err
	}
	for slot, t := range w.On(to) {
		t.Rows, err = w.loadBoards(ctx, to, slot, from, until, advance)
		if err != nil {
			return err
		}
		t.Rows.All += submissions * drivers.Of(t.Store).Costs.LogCopies
	}
	return to.Database.Commit(ctx)
}

func inBatches(ctx context.Context, to workload.Backend, fill func(ofWorker []leaderboard.Batch) error) error {
	return workload.InBatches(func() leaderboard.Batch {
		return to.Database.(leaderboard.Database).NewBoardBatch(ctx)
	}, fill)
}

// loadBoards writes this worker's parts of one variant, and returns the rows that they then have.
func (w *Workload) loadBoards(
	ctx context.Context, to workload.Backend, slot int, from, until units.Time, advance progress.Advance,
) (rows workload.Rows, err error) {
	v := w.stored[to.Stored[slot]]
	loadPart := w.loadChanges
	if v.onlyAppends {
		loadPart = w.loadAppends
	}
	parts := w.ownParts(w.partsOf(v, w.sizes, loadingBytes))
	done := progress.ShareOf(workIn(parts...), w.Players(), advance)
	var mu sync.Mutex
	err = inBatches(ctx, to, func(batches []leaderboard.Batch) error {
		return withinMemory(ctx, len(batches), parts, func(ctx context.Context, worker int, p part) error {
			defer done(workIn(p))
			loaded, err := loadPart(ctx, p, batchTables{batches[worker], slot}, from, until)
			mu.Lock()
			defer mu.Unlock()
			rows.Add(loaded.All, loaded.LargestPartition)
			return err
		})
	})
	return rows, err
}

// loadChanges plays a part from its start on the memory store, and writes what changed after the point that the real
// store has reached, deletes included.
func (w *Workload) loadChanges(
	ctx context.Context, of part, to batchTables, from, until units.Time,
) (rows workload.Rows, _ error) {
	p := w.newPlayback(of)
	if err := p.advance(ctx, from); err != nil {
		return rows, err
	}
	_ = p.rows.TakeChanges(func(leaderboard.Table, leaderboard.Row, bool) error { return nil })
	if err := p.advance(ctx, until); err != nil {
		return rows, err
	}
	for _, partition := range p.rows.Partitions() {
		rows.Add(partition.Live(), partition.Live())
	}
	return rows, p.rows.TakeChanges(to.add)
}

// loadAppends is for a design that only puts a row for each play in the part's one partition. It holds none of them.
func (w *Workload) loadAppends(
	ctx context.Context, of part, to batchTables, from, until units.Time,
) (workload.Rows, error) {
	var count int64
	for board := of.first; board < of.end; board++ {
		for p, err := range w.plays.between(board, units.Beginning, until) {
			if err == nil && !p.repeat { // which would only overwrite its own row
				count++
				if p.at >= from {
					err = of.variant.kind.Design.Submit(ctx, to, w.scoreOf(board, &p))
				}
			}
			if err == nil && count%1024 == 0 {
				err = ctx.Err()
			}
			if err != nil {
				return workload.Rows{}, err
			}
		}
	}
	return workload.Rows{All: count, LargestPartition: count}, nil
}

// batchTables is one variant's tables in a batch, which can be written but not read.
type batchTables struct {
	batch leaderboard.Batch
	slot  int
}

func (b batchTables) add(table leaderboard.Table, row leaderboard.Row, deleted bool) error {
	return b.batch.AddRow(b.slot, table, row, deleted)
}

func (b batchTables) Put(_ context.Context, table leaderboard.Table, row leaderboard.Row) error {
	return b.add(table, row, false)
}

func (b batchTables) Delete(_ context.Context, table leaderboard.Table, row leaderboard.Row) error {
	return b.add(table, row, true)
}

func (batchTables) Scan(context.Context, leaderboard.Table, leaderboard.Query, func(*leaderboard.Row) bool) error {
	return errors.New("a design whose one table has a row for each play must not read while it writes")
}
