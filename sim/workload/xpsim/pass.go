package xpsim

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"grind/service/store/memory"
	"grind/service/xp"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// The size of a batch depends on the players alone, so that the files are the same on any machine.
const batchesWanted, fewestInBatch, mostInBatch = 16, 256, 1 << 15

// pass goes once over a stage's players, and writes some of its slices to one backend.
type pass struct {
	stage
	to    *attachment
	after units.Time // where the pass before it ended
	done  func(i int)

	mu                  sync.Mutex
	rows                []workload.Rows // that each variant then has, for these players
	held                map[int]units.Time
	entries, deliveries int64
}

func (w *Workload) write(ctx context.Context, p *pass) error {
	p.held = map[int]units.Time{}
	p.rows = make([]workload.Rows, len(p.to.variants))
	size := min(max(p.players/batchesWanted+1, fewestInBatch), mostInBatch)
	return inParallel(ctx, workload.Workers(), (p.players+size-1)/size,
		func(ctx context.Context, scratch *workerScratch, task int) (err error) {
			batch := p.to.Database.(xp.Database).NewBatch(ctx)
			recorder := &xp.Recorder{Account: &scratch.account, Clock: scratch.playback.clock}
			for i := task * size; i < min((task+1)*size, p.players) && err == nil; i++ {
				err = cmp.Or(w.writePlayer(ctx, p, scratch, recorder, batch, p.player(i)), ctx.Err())
				p.done(i)
			}
			if closeErr := batch.Close(); !errors.Is(closeErr, err) {
				err = errors.Join(err, closeErr)
			}
			return err
		})
}

// writePlayer plays a history from its start on the memory store, and adds to the batch what is written after the
// point that the real store has reached.
func (w *Workload) writePlayer(
	ctx context.Context, p *pass, scratch *workerScratch, recorder *xp.Recorder, batch xp.Batch, player int,
) error {
	to, held, err := p.fetch(scratch, w.source, player)
	if err != nil {
		return err
	}
	from := min(max(w.position(player), p.after), to)

	name := w.source.Name(player)
	play := scratch.playback
	ledgerDone := false
	for slot, v := range p.to.variants {
		play.start(v, scratch.blank(), scratch.history)
		if err := play.advance(ctx, from); err != nil {
			return err
		}
		play.account = recorder
		recorder.SkipGrants = ledgerDone
		for slice, end := range p.sliceEnds {
			if err := play.advance(ctx, min(end, to)); err != nil {
				return err
			}
			if err := batch.Add(slot, slice, name, recorder.Take()); err != nil {
				return err
			}
		}
		p.countRows(slot, &scratch.account)
		ledgerDone = ledgerDone || v.requests.KeepsLedger()
	}

	written := traffic.Between(scratch.history, from, to)
	entries := workload.Distinct(written)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.deliveries += int64(len(written))
	p.entries += entries
	if held {
		p.held[player] = to
	}
	return nil
}

func (p *pass) countRows(slot int, account *memory.Account) {
	all, largest := account.Rows()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rows[slot].Add(int64(all), int64(largest))
}
