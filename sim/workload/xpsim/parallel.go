package xpsim

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"grind/service/store/memory"
	"grind/sim/traffic"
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

func workers() int { return runtime.GOMAXPROCS(0) }

// inParallel does tasks 0 to n-1 on so many workers. Each worker takes its tasks in rising order, and in stretches,
// because neighbouring players share a store's blocks and two workers would only wait for the same one.
func inParallel(ctx context.Context, workers, n int, do func(ctx context.Context, d *desk, task int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	stretch := min(1+n/(64*workers), 1024)
	var taken atomic.Int64
	for index := range workers {
		group.Go(func() error {
			d := newDesk(index)
			for task, end := 0, 0; ; task++ {
				if task == end {
					end = int(taken.Add(int64(stretch)))
					task = end - stretch
				}
				if task >= n {
					return nil
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(ctx, d, task); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}
