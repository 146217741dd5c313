package profilesim

import (
	"cmp"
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
		return w.eachPlayer(ctx, len(batches), until, advance,
			func(ctx context.Context, worker int, p *played) (err error) {
				for slot := 0; slot < len(to.Stored) && err == nil; slot++ {
					var documents memory.Profiles
					var unused ageStats
					service := profile.NewService(w.stored[to.Stored[slot]].layout, &documents)
					err = p.between(ctx, service, units.Beginning, from, &unused)
					documents.ForgetChanges()
					err = cmp.Or(err, p.between(ctx, service, from, until, &unused),
						documents.AddChanges(batches[worker], slot, p.name))
					counts[slot].Add(int64(documents.Documents()))
				}
				return err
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
