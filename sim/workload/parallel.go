package workload

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"grind/sim/traffic"
	"grind/units"
)

// Workers is how many to give work that only needs a processor.
func Workers() int { return runtime.GOMAXPROCS(0) }

// Callers is how many to give work that waits for a store: more than there are cores, to keep the disk busy when the
// data is larger than memory, and a server at all.
func Callers(ofServer bool) int {
	if ofServer {
		return max(2*Workers(), 32)
	}
	return 2 * Workers()
}

// InParallel does tasks 0 to n-1 on so many workers. Each worker takes its tasks in rising order, and in stretches,
// because neighbouring players share a store's blocks and two workers would only wait for the same one.
func InParallel(ctx context.Context, workers, n int, do func(ctx context.Context, worker, task int) error) error {
	return inStretches(ctx, workers, n, min(1+n/(64*workers), 1024), do)
}

// OneByOne is InParallel for tasks that differ greatly in size, of which the largest should come first.
func OneByOne(ctx context.Context, workers, n int, do func(ctx context.Context, worker, task int) error) error {
	return inStretches(ctx, workers, n, 1, do)
}

func inStretches(
	ctx context.Context, workers, n, stretch int, do func(ctx context.Context, worker, task int) error,
) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for worker := range workers {
		group.Go(func() error {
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
				if err := do(ctx, worker, task); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}

// EachHistory lends do every player's deliveries before until, on so many workers.
func EachHistory(
	ctx context.Context, workers int, source traffic.Source, until units.Time,
	do func(ctx context.Context, worker, player int, history []traffic.Delivery) error,
) error {
	histories := make([][]traffic.Delivery, workers)
	return InParallel(ctx, workers, source.Players(), func(ctx context.Context, worker, player int) (err error) {
		if histories[worker], err = source.History(player, until, histories[worker]); err != nil {
			return err
		}
		return do(ctx, worker, player, histories[worker])
	})
}

// InBatches lends fill a batch for each worker, and closes them all.
func InBatches[Batch io.Closer](open func() Batch, fill func(ofWorker []Batch) error) error {
	batches := make([]Batch, Workers())
	for i := range batches {
		batches[i] = open()
	}
	err := fill(batches)
	var closing errgroup.Group
	for _, batch := range batches {
		closing.Go(batch.Close)
	}
	if closeErr := closing.Wait(); !errors.Is(closeErr, err) {
		err = errors.Join(err, closeErr)
	}
	return err
}
