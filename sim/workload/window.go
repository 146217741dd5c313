package workload

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"grind/sim/load"
	"grind/sim/traffic"
	"grind/units"
)

// mostHeld is about how many of a window's deliveries are in memory at once, however long it is timed.
const mostHeld = 50_000

// window is the last stretch of an age. Its writes are the stream's own next deliveries, so timing adds nothing to
// the traffic and changes no answer. Its reads are about the deliveries that came just before.
type window struct {
	ageBegan, from, end units.Time
	// heldAt is where a player's own window begins. Each is as long as this one.
	heldAt func(player int) units.Time
	// doneTo is, for each player with anything to do before the end, the time before which all is done.
	doneTo map[int]units.Time
	loaded int64 // the entries between the age before and from

	// writable is the deliveries before heldTo that are still to be timed, in order. They are fetched a part at a time.
	writable []traffic.Addressed
	heldTo   units.Time
	part     units.Duration
	taken    int // from writable, so far

	recent []traffic.Addressed
	reads  int // so far
}

func (win *window) isFinished(player int) bool { return win.doneTo[player] == units.Forever }

// windowFor returns where a window must begin to have the writes for so many operations, and the length of its parts.
// The operations are those of all the workers together, so every worker has the window that one process would.
func (f *Feed) windowFor(end units.Time, operations int64) (from units.Time, part units.Duration) {
	const margin = 2 // for the quiet hours
	writes := float64(f.Scenario.Measure.WritesAmong(int(operations)))
	between := float64(f.End.Sub(f.Start)) / float64(traffic.WholeSize(f.Source)+1)
	length := units.Duration(min(margin*writes*between, float64(end.Sub(max(f.Start, f.loadedTo))/2)))
	for _, period := range f.Periods { // a player's timed writes stop at their next job
		length = min(length, period)
	}
	return end.Add(-length), min(length, 1+units.Duration(mostHeld*between))
}

// openWindow opens one that ends with an age, and has the writes for so many operations.
func (f *Feed) openWindow(ctx context.Context, end units.Time, operations int64) (*window, error) {
	from, part := f.windowFor(end, operations)
	return f.openWindowFrom(ctx, from, end, part)
}

func (f *Feed) openWindowFrom(ctx context.Context, from, end units.Time, part units.Duration) (*window, error) {
	win := &window{
		ageBegan: max(f.Start, f.loadedTo), from: from, end: end, heldTo: from, part: part,
		doneTo: map[int]units.Time{},
	}
	win.heldAt = f.HeldAt(win.from)

	var mu sync.Mutex
	var latest []traffic.Addressed // to read about, if nothing is recent
	err := EachHistory(ctx, Workers(), f.Source, end,
		func(_ context.Context, _, player int, history []traffic.Delivery) error {
			from := win.heldAt(player)
			before := traffic.Before(history, from)
			loaded := Distinct(traffic.Between(history, f.loadedTo, from))
			mu.Lock()
			defer mu.Unlock()
			win.loaded += loaded
			for _, d := range traffic.Between(before, from.Add(-win.part), from) {
				win.recent = append(win.recent, traffic.Addressed{Delivery: d, Player: player})
			}
			if n := len(before); n > 0 {
				if last := (traffic.Addressed{Delivery: before[n-1], Player: player}); latest == nil ||
					traffic.CompareAddressed(last, latest[0]) > 0 {
					latest = []traffic.Addressed{last}
				}
			}
			if len(before) < len(history) || len(f.Periods) > 0 {
				win.doneTo[player] = from
			}
			return nil
		})
	if win.recent == nil {
		win.recent = latest
	}
	slices.SortFunc(win.recent, win.compare)
	return win, err
}

// compare goes by each player's own window, so that any stretch of the order has players from all through a period.
func (win *window) compare(a, b traffic.Addressed) int {
	if order := cmp.Compare(a.At.Sub(win.heldAt(a.Player)), b.At.Sub(win.heldAt(b.Player))); order != 0 {
		return order
	}
	return traffic.CompareAddressed(a, b)
}

// eachInWindow lends do the history of each of its players.
func (f *Feed) eachInWindow(
	ctx context.Context, win *window, workers int, until units.Time,
	do func(ctx context.Context, player int, history []traffic.Delivery) error,
) error {
	players := slices.Sorted(maps.Keys(win.doneTo))
	histories := make([][]traffic.Delivery, workers)
	return InParallel(ctx, workers, len(players), func(ctx context.Context, worker, i int) (err error) {
		if histories[worker], err = f.Source.History(players[i], until, histories[worker]); err != nil {
			return err
		}
		return do(ctx, players[i], histories[worker])
	})
}

// holdNextPart fetches the next part of the window's deliveries. A player's stop at their next job, or at their first
// two in one millisecond, which may race, and are left until the timing is over.
func (f *Feed) holdNextPart(ctx context.Context, win *window) error {
	var mu sync.Mutex
	from := win.heldTo
	win.heldTo = min(from.Add(win.part), win.end)
	err := f.eachInWindow(ctx, win, Workers(), win.heldTo,
		func(_ context.Context, player int, history []traffic.Delivery) error {
			start := win.heldAt(player)
			lag := win.from.Sub(start)
			until := min(win.heldTo.Add(-lag), f.nextJob(start))
			mu.Lock()
			defer mu.Unlock()
			for moment := range Moments(traffic.Between(history, start, until)) {
				if len(moment) > 1 {
					break
				} else if moment[0].At >= from.Add(-lag) {
					win.writable = append(win.writable, traffic.Addressed{Delivery: moment[0], Player: player})
				}
			}
			return nil
		})
	slices.SortFunc(win.writable, win.compare)
	return err
}

// WrittenTo returns the time before which all of a player's deliveries have been loaded, or planned for a round.
func (f *Feed) WrittenTo(player int) units.Time {
	if f.window == nil { // the traffic is played live, with nothing loaded
		return units.Beginning
	}
	if doneTo, isInWindow := f.window.doneTo[player]; isInWindow {
		return doneTo
	}
	return f.window.heldAt(player)
}

// CloseWindow makes the deliveries that were not timed.
func (f *Feed) CloseWindow(ctx context.Context) error {
	win := f.window
	f.window = nil
	if win == nil {
		return nil
	}
	return f.eachInWindow(ctx, win, f.Callers(), win.end,
		func(ctx context.Context, player int, history []traffic.Delivery) error {
			return f.deliver(ctx, f.Targets, player, traffic.Between(history, win.doneTo[player], win.end),
				win.doneTo[player], win.end)
		})
}

// takeWrites returns up to wanted of the window's next deliveries, and marks them as done.
func (f *Feed) takeWrites(ctx context.Context, win *window, wanted int) (writes []traffic.Addressed, _ error) {
	for len(writes) < wanted && (len(win.writable) > 0 || win.heldTo < win.end) {
		if len(win.writable) == 0 {
			if err := f.holdNextPart(ctx, win); err != nil {
				return nil, err
			}
			continue
		}
		d := win.writable[0]
		win.writable = win.writable[1:]
		win.taken++
		if !win.isFinished(d.Player) {
			win.doneTo[d.Player] = d.At + 1
			writes = append(writes, d)
		}
	}
	return writes, nil
}

// NextRound plans so many operations of the open window, with up to so many writes.
// Every variant must play every round, in order.
func (f *Feed) NextRound(ctx context.Context, operations, wanted int) (load.Round, error) {
	win := f.window
	if len(win.recent) == 0 {
		operations, wanted = 0, 0
	}
	writes, err := f.takeWrites(ctx, win, wanted)
	if err != nil {
		return nil, err
	}
	firstRead := win.reads
	win.reads += operations - len(writes)
	return func(stored int) load.Turn { return win.turn(f.Targets[stored], operations, writes, firstRead) }, nil
}

// WarmUp plans reads alone, about the deliveries that are last in line.
func (f *Feed) WarmUp(operations int) load.Round {
	win := f.window
	operations = min(operations, len(win.recent))
	return func(stored int) load.Turn {
		return win.turn(f.Targets[stored], operations, nil, len(win.recent)-operations)
	}
}

// ReadSome passes on the subjects of the reads that a store is asked about, and returns how many they were.
func (f *Feed) ReadSome(read func(about *traffic.Addressed, n int) error) (reads int64, err error) {
	for ; reads < ExaminedReads && len(f.window.recent) > 0 && err == nil; reads++ {
		err = read(GoRound(f.window.recent, int(reads)))
	}
	return reads, err
}

// GoRound picks the delivery that a read is about, and makes the next kind of read of each delivery the next time
// round.
func GoRound(deliveries []traffic.Addressed, read int) (_ *traffic.Addressed, n int) {
	i := read % len(deliveries)
	return &deliveries[i], i + read/len(deliveries)
}

type feedTurn struct {
	*Turn
	target *FeedTarget
	end    func() error
}

func (win *window) turn(t *FeedTarget, operations int, writes []traffic.Addressed, firstRead int) load.Turn {
	turn := Turn{
		Target: &t.Target, Operations: operations, Writes: len(writes), ReadsBack: t.ReadsBack,
		Subject: func(step Step) (*traffic.Addressed, int) {
			if step.Kind == load.Write {
				return &writes[step.Index], 0
			}
			return GoRound(win.recent, firstRead+step.Index)
		},
	}
	return &feedTurn{Turn: turn.Ready(), target: t, end: func() error { return nil }}
}

func (t *feedTurn) Rehearse(ctx context.Context) error {
	for op := 0; op < t.Len() && t.target.Rehearses; op++ {
		step := t.Step(op)
		if step.Kind != load.Read {
			continue
		}
		about, n := t.subjectOf(step)
		if t.isReadBack(step) {
			n = ReadBack
		}
		if _, err := t.target.Read(ctx, about, n); err != nil {
			return err
		}
	}
	return nil
}

func (t *feedTurn) Begin(ctx context.Context) {
	if t.target.Begin != nil {
		t.end = t.target.Begin(ctx)
	}
}

func (t *feedTurn) Finish(ctx context.Context) (int64, error) {
	endErr := t.end()
	untimed, err := t.Turn.Finish(ctx)
	return untimed, errors.Join(endErr, err)
}
