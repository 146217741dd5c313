package xpsim

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"grind/service/store"
	"grind/service/xp"
	"grind/sim/load"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// window is the players who are timed at one age. Reads go round them from the front. Writes are their own next
// deliveries, taken from the back, so timing adds nothing to the traffic and changes no answer.
type window struct {
	end units.Time
	// members has, as the time of each, how far they have been loaded.
	members []traffic.Addressed
	reads   int // so far

	nextWriter int
	writer     traffic.Addressed
	writable   []traffic.Delivery // what is left of the writer's deliveries
}

func (w *Workload) member(player int) traffic.Addressed {
	return traffic.Addressed{Player: player, Delivery: traffic.Delivery{At: w.heldAt[player]}}
}

// cohort picks so many players at random, or all of them, and gives each a place in line.
func (w *Workload) cohort(age int, size int64) map[int]int {
	random := rand.New(rand.NewPCG(w.scenario.Seed, uint64(age)))
	places := map[int]int{}
	if size >= int64(w.Players())/2 {
		for place, player := range random.Perm(w.Players())[:min(size, int64(w.Players()))] {
			places[player] = place
		}
	}
	for int64(len(places)) < min(size, int64(w.Players())) {
		player := random.IntN(w.Players())
		if _, chosen := places[player]; !chosen {
			places[player] = len(places)
		}
	}
	return places
}

// newWindow leaves out the players who have no account yet, whose reads would look fast.
func (w *Workload) newWindow(end units.Time, places map[int]int) *window {
	win := &window{end: end, nextWriter: len(w.heldAt) - 1}
	for _, player := range slices.SortedFunc(maps.Keys(w.heldAt), func(a, b int) int { return places[a] - places[b] }) {
		win.members = append(win.members, w.member(player))
	}
	return win
}

// NextRound plans so many operations of the open window, with up to so many writes.
// Every variant must play every round, in order.
func (w *Workload) NextRound(_ context.Context, operations, wanted int) (load.Round, error) {
	writes, err := w.takeWrites(wanted)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(writes, func(a, b traffic.Addressed) int { return cmp.Compare(a.At, b.At) })
	round := w.newRound(operations)
	round.writes, round.firstRead = writes, w.window.reads
	w.window.reads += round.operations - len(writes)
	return round.turn, nil
}

// WarmUp plans reads alone, of the players who are last in line to be read.
func (w *Workload) WarmUp(operations int) load.Round { return w.newRound(operations).turn }

func (w *Workload) newRound(operations int) *round {
	members := w.window.members
	if len(members) == 0 {
		operations = 0
	}
	return &round{workload: w, members: members, operations: operations, firstRead: max(len(members)-operations, 0)}
}

// takeWrites returns up to wanted deliveries, and marks them as no longer the backfill's to load. It takes all of a
// player's deliveries in one millisecond or none, and leaves races to the backfill, where they end the same way
// every time.
func (w *Workload) takeWrites(wanted int) (writes []traffic.Addressed, err error) {
	win := w.window
	for len(writes) < wanted && (len(win.writable) > 0 || win.nextWriter >= 0) {
		if len(win.writable) == 0 {
			if err := w.takeWriter(); err != nil {
				return nil, err
			}
			continue
		}
		at := win.writable[0].At
		moment := traffic.Before(win.writable, at+1)
		if len(moment) > wanted-len(writes) || w.stored[0].overlapping(moment) > 1 {
			win.writable = nil
			continue
		}
		for _, d := range moment {
			writes = append(writes, traffic.Addressed{Delivery: d, Player: win.writer.Player})
		}
		win.writable = win.writable[len(moment):]
		w.heldAt[win.writer.Player] = at + 1
	}
	return writes, nil
}

// takeWriter finds the next player's deliveries up to the next job, which is the backfill's to run.
func (w *Workload) takeWriter() error {
	win := w.window
	win.writer = win.members[win.nextWriter]
	win.nextWriter--
	until := win.end
	for _, v := range w.stored {
		until = min(until, v.quietUntil(win.writer.At))
	}
	history, err := w.source.History(win.writer.Player, until, nil)
	win.writable = traffic.Between(history, win.writer.At, until)
	return err
}

// Examine returns what the store says that some reads of the open window cost it, and how many they were.
func (w *Workload) Examine(ctx context.Context, stored int) (store.ReadCost, int64, error) {
	v := w.stored[stored]
	members := w.window.members[:min(len(w.window.members), workload.ExaminedReads)]
	cost, err := v.backend.Database.(xp.Database).Examine(ctx, v.Slot, func(open func(player string) xp.Account) error {
		for _, m := range members {
			if _, err := v.designFor(m.At).Read(ctx, open(w.source.Name(m.Player))); err != nil {
				return err
			}
		}
		return nil
	})
	return cost, int64(len(members)), err
}
