package boardsim

import (
	"context"
	"slices"
	"sync/atomic"

	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// boardSize counts the deliveries to a board or a track, and the players that they come from.
type boardSize struct{ plays, players int64 }

// boardCounter adds up the size of every board, from one player after another.
type boardCounter struct {
	sizes []boardSize
	// latest is, for each board, one more than the number of the last player who was seen on it.
	latest []int32
}

func newBoardCounter(boards int) boardCounter {
	return boardCounter{make([]boardSize, boards), make([]int32, boards)}
}

func (c boardCounter) add(source traffic.Plays, player int, history []traffic.Delivery) {
	for i := range history {
		board := source.Outcome(player, &history[i].Event).Board
		c.sizes[board].plays++
		if c.latest[board] != int32(player+1) {
			c.latest[board] = int32(player + 1)
			c.sizes[board].players++
		}
	}
}

// collect goes through the traffic twice: to count each board's plays, and to put them in the room made for them.
// It then sorts each board's.
func (w *Workload) collect(ctx context.Context, advance progress.Advance) (err error) {
	if err := w.count(ctx, advance); err != nil {
		return err
	}
	w.plays, err = newPlayFile(w.sizes, w.mostInMemory, w.scratch)
	if err != nil {
		return err
	}
	if w.limitsGarbage() {
		w.restoreHeap = limitGarbage()
	}
	if err := w.distribute(ctx, advance); err != nil {
		return err
	}
	return withinMemory(ctx, workload.Workers(), w.eachBoard(sortingBytes),
		func(_ context.Context, _ int, p part) error {
			return w.plays.sort(p.first)
		})
}

// count finds the players' names and the boards' sizes. For this worker's players it also counts the arrivals, and
// what the log costs.
func (w *Workload) count(ctx context.Context, advance progress.Advance) error {
	type partial struct {
		boards   boardCounter
		arrivals *workload.Arrivals
		log      []logCosts
	}
	partials := make([]partial, workload.Workers())
	for i := range partials {
		partials[i] = partial{newBoardCounter(len(w.boards)), workload.NewArrivals(), make([]logCosts, len(w.AgeEnds))}
	}
	w.names = make([]string, w.source.Players())
	err := workload.EachHistory(ctx, len(partials), w.source, units.Forever,
		func(_ context.Context, worker, player int, history []traffic.Delivery) error {
			defer advance(1)
			w.names[player] = w.source.Name(player)
			partials[worker].boards.add(w.source, player, history)
			if w.writes(int32(player)) {
				partials[worker].arrivals.Add(history)
				w.countLog(partials[worker].log, player, history)
			}
			return nil
		})
	w.sizes = make([]boardSize, len(w.boards))
	for _, p := range partials {
		w.addTraffic(p.arrivals, p.log)
		for board, size := range p.boards.sizes {
			w.sizes[board].plays += size.plays
			w.sizes[board].players += size.players
		}
	}
	return err
}

// addTraffic takes in the arrivals of some players, and what their log costs at each age.
func (w *Workload) addTraffic(arrivals *workload.Arrivals, log []logCosts) {
	w.arrivals.Merge(arrivals)
	for age := range log {
		w.log[age].merge(log[age])
	}
}

// playsInBuffer is how many a goroutine gathers before it writes them out, with one write for each board.
const playsInBuffer = 1 << 17

// playBuffer gathers the plays of any boards.
type playBuffer struct {
	plays []play
	// keys has each play's board in the high half, and its index in the low half.
	keys    []uint64
	encoded []byte
}

// distribute puts every play among those of its board, in no order.
func (w *Workload) distribute(ctx context.Context, advance progress.Advance) error {
	written := make([]atomic.Int64, len(w.boards))
	buffers := make([]playBuffer, workload.Workers())
	err := workload.EachHistory(ctx, len(buffers), w.source, units.Forever,
		func(_ context.Context, worker, player int, history []traffic.Delivery) error {
			defer advance(1)
			b := &buffers[worker]
			for i := range history {
				p, board := w.playOf(player, &history[i])
				b.keys = append(b.keys, uint64(board)<<32|uint64(len(b.plays)))
				b.plays = append(b.plays, p)
			}
			if len(b.plays) < playsInBuffer {
				return nil
			}
			return b.flush(w.plays, written)
		})
	for i := 0; i < len(buffers) && err == nil; i++ {
		err = buffers[i].flush(w.plays, written)
	}
	return err
}

// flush puts the plays after the number that each board has had written.
func (b *playBuffer) flush(to *playFile, written []atomic.Int64) error {
	slices.Sort(b.keys)
	for keys := b.keys; len(keys) > 0; {
		board := keys[0] >> 32
		var count int64
		for b.encoded = b.encoded[:0]; len(keys) > 0 && keys[0]>>32 == board; keys = keys[1:] {
			b.encoded = b.plays[uint32(keys[0])].appendTo(b.encoded)
			count++
		}
		if err := to.write(to.starts[board]+written[board].Add(count)-count, b.encoded); err != nil {
			return err
		}
	}
	b.plays = b.plays[:0]
	b.keys = b.keys[:0]
	return nil
}
