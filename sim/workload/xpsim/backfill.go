package xpsim

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"grind/service/xp"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/units"
)

const (
	// maxSlices widens the slices of very long histories, which would otherwise need too many files.
	maxSlices = 104
	// The size of a batch depends on the players alone, so that the files are the same on any machine.
	batchesWanted, fewestInBatch, mostInBatch = 16, 256, 1 << 15
	// sampleDeliveries is about how much LoadSample loads.
	sampleDeliveries = 300_000
)

// loader tracks how much of each history the real store holds.
type loader struct {
	loadedTo units.Time // everything before this, for most players
	// heldAt takes its place for the players whose next deliveries were left for a timed window.
	heldAt        map[int]units.Time
	loadedEntries int64
	window        *window
}

func newLoader() loader { return loader{loadedTo: units.Beginning} }

// stage is one bulk load.
type stage struct {
	backend   Backend
	players   int
	player    func(i int) int
	sliceEnds []units.Time // the last is how far the stage goes
	// holdAt returns where to stop short for a player, if anywhere.
	holdAt  func(player int, history []traffic.Delivery) (units.Time, bool)
	advance progress.Advance

	mu                  sync.Mutex
	held                map[int]units.Time
	entries, deliveries int64
}

// sliceEnds cuts the time from one age to another into weeks. The final age takes the deliveries after it too.
func (w *Workload) sliceEnds(from, to units.Time) (ends []units.Time) {
	width := (1 + (w.end.Sub(w.start)-1)/(maxSlices*units.Week)) * units.Week
	for at := from.Add(width); at < to; at = at.Add(width) {
		ends = append(ends, at)
	}
	if to == w.end {
		to = units.Forever
	}
	return append(ends, to)
}

// Backfill brings the real store up to an age, and opens a window of about so many operations there. The players
// in the window stop short, each at their own point in the last cycle.
func (w *Workload) Backfill(ctx context.Context, age int, operations int64, advance progress.Advance) error {
	end, cycle := w.ages[age], units.Duration(0)
	for _, v := range w.stored {
		cycle = max(cycle, v.cycle())
	}
	cohort := w.cohort(age, operations)
	s := &stage{
		backend: w.backend, players: w.Players(), player: func(i int) int { return i }, advance: advance,
		sliceEnds: w.sliceEnds(max(w.start, w.loadedTo), end),
		holdAt: func(player int, history []traffic.Delivery) (units.Time, bool) {
			if _, chosen := cohort[player]; !chosen || len(history) == 0 || history[0].At >= end {
				return 0, false
			}
			from := max(end.Add(-cycle), history[0].At+1, w.position(player))
			return from.Add(units.Duration(w.phase(player) * float64(end.Sub(from)))), true
		},
	}
	if err := w.commit(ctx, s); err != nil {
		return err
	}
	w.window = w.newWindow(end, cohort)
	return nil
}

// Drain loads what the last window's players still lack.
func (w *Workload) Drain(ctx context.Context) error {
	players := slices.Sorted(maps.Keys(w.heldAt))
	return w.commit(ctx, &stage{
		backend: w.backend, players: len(players), player: func(i int) int { return players[i] },
		sliceEnds: []units.Time{units.Forever},
	})
}

// LoadSample writes, without committing, the whole history of a few players spread over the population. It returns
// the factor by which all the traffic is larger.
func (w *Workload) LoadSample(ctx context.Context, scratch Backend) (float64, error) {
	players := int64(w.Players())
	sampled := min(max(sampleDeliveries*players/max(w.source.Size(), 1), 1), players)
	s := &stage{
		backend: scratch, players: int(sampled), player: func(i int) int { return int(int64(i) * players / sampled) },
		sliceEnds: w.sliceEnds(w.start, w.end),
	}
	err := w.write(ctx, s)
	return max(float64(w.source.Size())/float64(max(s.deliveries, sampled)), 1), err
}

// position is the time before which the store holds everything of a player's.
func (l *loader) position(player int) units.Time {
	if at, held := l.heldAt[player]; held {
		return at
	}
	return l.loadedTo
}

func (w *Workload) commit(ctx context.Context, s *stage) error {
	if err := w.write(ctx, s); err != nil {
		return err
	}
	if err := s.backend.Commit(ctx); err != nil {
		return err
	}
	w.loadedTo, w.heldAt = s.sliceEnds[len(s.sliceEnds)-1], s.held
	w.loadedEntries += s.entries
	return nil
}

func (w *Workload) write(ctx context.Context, s *stage) error {
	s.held = map[int]units.Time{}
	size := min(max(s.players/batchesWanted+1, fewestInBatch), mostInBatch)
	return inParallel(ctx, workers(), (s.players+size-1)/size, func(ctx context.Context, d *desk, task int) (err error) {
		batch, recorder := s.backend.NewBatch(), &xp.Recorder{Account: &d.account}
		for i := task * size; i < min((task+1)*size, s.players) && err == nil; i++ {
			err = cmp.Or(w.writePlayer(ctx, s, d, recorder, batch, s.player(i)), ctx.Err())
			if s.advance != nil {
				s.advance(1)
			}
		}
		return errors.Join(err, batch.Close())
	})
}

// writePlayer plays a history from its start on the memory store, and adds to the batch what is written after the
// point that the real store has reached.
func (w *Workload) writePlayer(ctx context.Context, s *stage, d *desk, recorder *xp.Recorder, batch xp.Batch, player int) error {
	from, to := w.position(player), s.sliceEnds[len(s.sliceEnds)-1]
	if err := d.fetch(w.source, player, to); err != nil {
		return err
	}
	held := false
	if s.holdAt != nil {
		var at units.Time
		if at, held = s.holdAt(player, d.history); held {
			to = at
		}
	}

	name, p, ledgerDone := w.source.Name(player), d.playback, false
	for i, v := range w.stored {
		p.start(v, d.blank(), d.history)
		if err := p.advance(ctx, from); err != nil {
			return err
		}
		p.account, recorder.SkipGrants = recorder, ledgerDone
		for slice, end := range s.sliceEnds {
			if err := p.advance(ctx, min(end, to)); err != nil {
				return err
			}
			changes := recorder.Take()
			if err := cmp.Or(batch.AddGrants(slice, name, changes.Grants), batch.AddRows(i, slice, name, changes)); err != nil {
				return err
			}
		}
		ledgerDone = ledgerDone || v.kind.KeepsLedger
	}

	written := traffic.Between(d.history, from, to)
	entries := distinct(written)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deliveries += int64(len(written))
	s.entries += entries
	if held {
		s.held[player] = to
	}
	return nil
}

func distinct(deliveries []traffic.Delivery) (entries int64) {
	for i := range deliveries {
		if !deliveries[i].Repeat {
			entries++
		}
	}
	return entries
}
