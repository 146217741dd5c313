package xpsim

import (
	"context"

	"grind/service/store/memory"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// workerScratch is the memory that one worker reuses from player to player.
type workerScratch struct {
	index    int
	history  []traffic.Delivery
	account  memory.Account
	playback *playback
}

func newWorkerScratch(index int) *workerScratch {
	return &workerScratch{index: index, playback: newPlayback()}
}

// fetch puts a player's deliveries before until in the scratch.
func (scratch *workerScratch) fetch(source traffic.Source, player int, until units.Time) (err error) {
	scratch.history, err = source.History(player, until, scratch.history)
	return err
}

// blank returns the scratch account, emptied.
func (scratch *workerScratch) blank() *memory.Account {
	scratch.account.Reset()
	return &scratch.account
}

// inParallel is workload.InParallel, with a scratch for each worker.
func inParallel(
	ctx context.Context, workers, n int, do func(ctx context.Context, scratch *workerScratch, task int) error,
) error {
	scratches := make([]*workerScratch, workers)
	for i := range scratches {
		scratches[i] = newWorkerScratch(i)
	}
	return workload.InParallel(ctx, workers, n, func(ctx context.Context, worker, task int) error {
		return do(ctx, scratches[worker], task)
	})
}
