package boardsim

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"sync"

	"golang.org/x/sync/errgroup"

	"grind/sim/workload"
)

// part is a piece of work that depends on no other: one board, or all of a track's if they share a partition.
type part struct {
	variant *variant // nil if the work is not one variant's
	// Its boards are numbered from first to just before end.
	first, end int
	deliveries int64
	// bytes is about how much memory the work takes.
	bytes int64
}

// eachBoard returns a part for every board.
func (w *Workload) eachBoard(bytesOf func(boardSize) int64) []part {
	parts := make([]part, len(w.sizes))
	for board, size := range w.sizes {
		parts[board] = part{first: board, end: board + 1, deliveries: size.plays, bytes: bytesOf(size)}
	}
	return parts
}

// partsOf cuts a variant's boards, of the given sizes, into parts.
func (w *Workload) partsOf(v *variant, sizes []boardSize, bytesOf func(*variant, []boardSize) int64) (parts []part) {
	for first := 0; first < len(sizes); {
		p := part{variant: v, first: first, end: first + 1}
		for v.wholeTracks && p.end < len(sizes) && w.boards[p.end].Track == w.boards[first].Track {
			p.end++
		}
		for _, size := range sizes[first:p.end] {
			p.deliveries += size.plays
		}
		p.bytes = bytesOf(v, sizes[first:p.end])
		parts = append(parts, p)
		first = p.end
	}
	return parts
}

// ownParts returns those that fall to this worker. Every worker deals them out alike: the longest first, each to the
// worker that has least so far.
func (w *Workload) ownParts(parts []part) (own []part) {
	if w.workers == 1 {
		return parts
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.deliveries, a.deliveries) })
	dealt := make([]int64, w.workers)
	for _, p := range parts {
		worker := slices.Index(dealt, slices.Min(dealt))
		dealt[worker] += 1 + p.deliveries
		if worker == w.worker {
			own = append(own, p)
		}
	}
	return own
}

// workIn measures some parts for the progress shown.
func workIn(parts ...part) (work int64) {
	for _, p := range parts {
		work += 1 + p.deliveries
	}
	return work
}

// spareBytes is how much the other parts may take while the largest is in memory.
func spareBytes() int64 { return int64(workload.Workers()) * 32 << 20 }

// withinMemory does parts on so many goroutines. Each goroutine takes the largest part that fits beside those that are
// under way, so that large parts are not in memory together.
func withinMemory(
	ctx context.Context, goroutines int, parts []part, do func(ctx context.Context, goroutine int, p part) error,
) error {
	queue := newPartQueue(parts, spareBytes())
	group, ctx := errgroup.WithContext(ctx)
	for goroutine := range goroutines {
		group.Go(func() error {
			for p, more := queue.take(); more; p, more = queue.take() {
				err := ctx.Err()
				if err == nil {
					err = do(ctx, goroutine, p)
				}
				queue.release(p)
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// partQueue hands out parts for as long as their memory adds up to no more than the largest one's and some to spare.
type partQueue struct {
	released  *sync.Cond
	waiting   []part // smallest first
	freeBytes int64
}

func newPartQueue(parts []part, spareBytes int64) *partQueue {
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.bytes, b.bytes) })
	q := &partQueue{released: sync.NewCond(new(sync.Mutex)), waiting: parts, freeBytes: spareBytes}
	if len(parts) > 0 {
		q.freeBytes += parts[len(parts)-1].bytes
	}
	return q
}

// take waits until a part fits, unless none is left.
func (q *partQueue) take() (_ part, found bool) {
	q.released.L.Lock()
	defer q.released.L.Unlock()
	for len(q.waiting) > 0 {
		fitting := sort.Search(len(q.waiting), func(i int) bool { return q.waiting[i].bytes > q.freeBytes })
		if fitting > 0 {
			p := q.waiting[fitting-1]
			q.waiting = slices.Delete(q.waiting, fitting-1, fitting)
			q.freeBytes -= p.bytes
			return p, true
		}
		q.released.Wait()
	}
	return part{}, false
}

func (q *partQueue) release(p part) {
	q.released.L.Lock()
	defer q.released.L.Unlock()
	q.freeBytes += p.bytes
	q.released.Broadcast()
}
