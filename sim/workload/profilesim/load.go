package profilesim

import (
	"context"
	"sync/atomic"

	"grind/service/profile"
	"grind/service/store/memory"
	"grind/sim/progress"
	"grind/sim/workload"
	"grind/units"
)

// load plays each player from their start on the memory store, and writes the documents that changed after the point
// that the real store has reached. It takes an age in one slice: a document is in one place however often it changed.
func (w *Workload) load(
	ctx context.Context, to workload.Backend, from, until units.Time, advance progress.Advance,
) error {
	counts := make([]atomic.Int64, len(to.Stored))
	err := workload.InBatches(func() profile.Batch {
		return to.Database.(profile.Database).NewProfileBatch(ctx)
	}, func(batches []profile.Batch) error {
		return w.eachPlayer(ctx, len(batches), until, advance, func(ctx context.Context, worker int, p *played) error {
			for slot, stored := range to.Stored {
				documents, err := p.changesBetween(ctx, w.stored[stored].layout, from, until)
				if err != nil {
					return err
				}
				if err := documents.AddChanges(batches[worker], slot, p.name); err != nil {
					return err
				}
				counts[slot].Add(int64(documents.Documents()))
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	for slot, t := range w.On(to) {
		t.Rows = workload.Rows{All: counts[slot].Load()}
	}
	return to.Database.Commit(ctx)
}

// changesBetween returns a player's documents at until, in which only those written since from count as changed.
func (p *played) changesBetween(
	ctx context.Context, layout profile.Layout, from, until units.Time,
) (*memory.Profiles, error) {
	documents := &memory.Profiles{}
	service := profile.NewService(layout, documents)
	if err := p.between(ctx, service, units.Beginning, from, new(ageStats)); err != nil {
		return nil, err
	}
	documents.ForgetChanges()
	return documents, p.between(ctx, service, from, until, new(ageStats))
}
