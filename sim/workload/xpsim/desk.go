package xpsim

import (
	"context"

	"grind/service/store/memory"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// desk is the memory that one worker reuses from player to player.
type desk struct {
	index    int
	history  []traffic.Delivery
	account  memory.Account
	playback *playback
}

func newDesk(index int) *desk { return &desk{index: index, playback: newPlayback()} }

// fetch puts a player's deliveries before until on the desk.
func (d *desk) fetch(source traffic.Source, player int, until units.Time) (err error) {
	d.history, err = source.History(player, until, d.history)
	return err
}

// blank returns the desk's account, emptied.
func (d *desk) blank() *memory.Account {
	d.account.Reset()
	return &d.account
}

// inParallel is workload.InParallel, with a desk for each worker.
func inParallel(ctx context.Context, workers, n int, do func(ctx context.Context, d *desk, task int) error) error {
	desks := make([]*desk, workers)
	for i := range desks {
		desks[i] = newDesk(i)
	}
	return workload.InParallel(ctx, workers, n, func(ctx context.Context, worker, task int) error {
		return do(ctx, desks[worker], task)
	})
}
