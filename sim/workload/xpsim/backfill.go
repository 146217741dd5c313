package xpsim

import (
	"context"
	"maps"
	"slices"

	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// sampleDeliveries is about how much LoadSample loads.
const sampleDeliveries = 300_000

// loader tracks how much of each history the real stores hold.
type loader struct {
	loadedTo units.Time // everything before this, for most players
	// heldAt takes its place for the players whose next deliveries were left for a timed window.
	heldAt map[int]units.Time
	window *window
}

func newLoader() loader { return loader{loadedTo: units.Beginning} }

// position is the time before which the stores hold all of a player's deliveries.
func (l *loader) position(player int) units.Time {
	if at, held := l.heldAt[player]; held {
		return at
	}
	return l.loadedTo
}

// stage is one bulk load.
type stage struct {
	players   int
	player    func(i int) int
	sliceEnds []units.Time // the last is how far the stage goes
	// holdAt returns where to stop short for a player, if anywhere.
	holdAt func(player int, history []traffic.Delivery) (units.Time, bool)
}

// fetch puts a player's history in the scratch, and returns how far the stage goes for them.
func (s stage) fetch(scratch *workerScratch, source traffic.Source, player int) (to units.Time, held bool, err error) {
	to = s.sliceEnds[len(s.sliceEnds)-1]
	if err = scratch.fetch(source, player, to); err == nil && s.holdAt != nil {
		var at units.Time
		at, held = s.holdAt(player, scratch.history)
		if held {
			to = min(to, at)
		}
	}
	return to, held, err
}

// sliceEnds cuts the time from one age to another into weeks. The final age takes the deliveries after it too.
func (w *Workload) sliceEnds(from, to units.Time) []units.Time {
	ends := w.SliceEnds(from, to)
	if to == w.End {
		ends[len(ends)-1] = units.Forever
	}
	return ends
}

// Backfill brings the real stores up to an age, and opens a window of about so many players there, who stop short,
// each at their own point in the last cycle. It does each backend's share through step.
func (w *Workload) Backfill(ctx context.Context, age int, windowPlayers int64, step progress.Steps) error {
	end, cycle := w.AgeEnds[age], units.Duration(0)
	for _, v := range w.stored {
		cycle = max(cycle, v.cycle())
	}
	if w.Players() < w.population { // this worker's part of them
		windowPlayers = (windowPlayers*int64(w.Players()) + int64(w.population-1)) / int64(w.population)
	}
	if w.scenario.Saturation != nil && end == w.End {
		windowPlayers = max(windowPlayers, workload.MostReaders)
	}
	cohort := w.cohort(age, windowPlayers)
	err := w.commit(ctx, step, stage{
		players: w.Players(), player: func(i int) int { return i },
		sliceEnds: w.sliceEnds(max(w.Start, w.loadedTo), end),
		holdAt: func(player int, history []traffic.Delivery) (units.Time, bool) {
			if _, chosen := cohort[player]; !chosen || len(history) == 0 || history[0].At >= end {
				return 0, false
			}
			from := max(end.Add(-cycle), history[0].At+1, w.position(player))
			return from.Add(units.Duration(w.phase(player) * float64(end.Sub(from)))), true
		},
	})
	if err == nil {
		w.window = w.newWindow(end, cohort)
	}
	return err
}

// Drain loads what the last window's players still lack.
func (w *Workload) Drain(ctx context.Context) error {
	players := slices.Sorted(maps.Keys(w.heldAt))
	return w.commit(ctx, progress.Unshown, stage{
		players: len(players), player: func(i int) int { return players[i] }, sliceEnds: []units.Time{units.Forever},
	})
}

// LoadSample writes, without committing, the whole history of a few players spread over the population, for some
// stored variants. It returns the factor by which all the traffic is larger.
func (w *Workload) LoadSample(ctx context.Context, scratch workload.Backend) (float64, error) {
	players := int64(w.Players())
	sampled := min(max(sampleDeliveries*players/max(w.source.Size(), 1), 1), players)
	p := &pass{to: w.newAttachment(scratch), after: units.Beginning, done: func(int) {}, stage: stage{
		players: int(sampled), player: func(i int) int { return int(int64(i) * players / sampled) },
		sliceEnds: w.sliceEnds(w.Start, w.End),
	}}
	err := w.write(ctx, p)
	return max(float64(w.source.Size())/float64(max(p.deliveries, sampled)), 1), err
}

func (w *Workload) commit(ctx context.Context, step progress.Steps, s stage) error {
	var held map[int]units.Time // the same on every backend
	for i, backend := range w.backends {
		err := step(i, func(advance progress.Advance) (err error) {
			held, err = w.load(ctx, backend, s, advance)
			return err
		})
		if err != nil {
			return err
		}
	}
	w.loadedTo = s.sliceEnds[len(s.sliceEnds)-1]
	w.heldAt = held
	return nil
}

// load gives a server one slice in each pass over the players, because it writes rows as they come.
func (w *Workload) load(
	ctx context.Context, backend *attachment, s stage, advance progress.Advance,
) (map[int]units.Time, error) {
	if backend.Service != nil {
		return w.send(ctx, backend.variants[0], s, advance)
	}
	passes := [][]units.Time{s.sliceEnds}
	if backend.isServer {
		passes = slices.Collect(slices.Chunk(s.sliceEnds, 1))
	}
	p, after := &pass{}, units.Beginning
	for n, sliceEnds := range passes {
		p = &pass{stage: s, to: backend, after: after, done: func(i int) {
			if i%len(passes) == n { // so that all the passes count each player once
				advance(1)
			}
		}}
		p.sliceEnds = sliceEnds
		after = sliceEnds[len(sliceEnds)-1]
		if err := w.write(ctx, p); err != nil {
			return nil, err
		}
		if err := backend.Database.Commit(ctx); err != nil {
			return nil, err
		}
		for slot, v := range backend.variants {
			v.Entries.Add(p.entries)
			v.Rows = p.rows[slot]
		}
	}
	return p.held, backend.Database.Settle(ctx)
}
