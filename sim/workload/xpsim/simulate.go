package xpsim

import (
	"cmp"
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"grind/service/meter"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/workload"
	"grind/units"
)

// simStats is what playing every player on the memory store finds. It holds only sums, so the number of workers
// makes no difference to it. Its fields, and theirs, are exported so that gob sends them.
type simStats struct {
	Arrivals *workload.Arrivals
	Levels   levelMoves // by the oracle
	Variants []variantStats
}

type variantStats struct {
	Ages   []ageStats
	Costs  costs // of the whole run
	Audit  findings
	Levels levelMoves
}

type ageStats struct {
	Reads int64
	Read  meter.Usage
	Costs costs // from the start to this age
}

func (w *Workload) newSimStats() *simStats {
	var graces []units.Duration
	for _, v := range w.variants {
		graces = append(graces, v.settings.Grace)
	}
	c := &simStats{Arrivals: workload.NewArrivals(graces...), Variants: make([]variantStats, len(w.variants))}
	for i := range c.Variants {
		c.Variants[i].Ages = make([]ageStats, len(w.AgeEnds))
	}
	return c
}

func (c *simStats) merge(other *simStats, firstPlayer int) {
	c.Arrivals.Merge(other.Arrivals)
	c.Levels.add(other.Levels)
	for i := range c.Variants {
		mine, theirs := &c.Variants[i], &other.Variants[i]
		for age := range mine.Ages {
			mine.Ages[age].Reads += theirs.Ages[age].Reads
			mine.Ages[age].Read.Add(theirs.Ages[age].Read)
			mine.Ages[age].Costs.add(&theirs.Ages[age].Costs)
		}
		mine.Costs.add(&theirs.Costs)
		mine.Audit.Merge(&theirs.Audit, firstPlayer)
		mine.Levels.add(theirs.Levels)
	}
}

// Simulate plays every player through every variant on the memory store, counting rows and auditing answers.
func (w *Workload) Simulate(ctx context.Context, advance progress.Advance) error {
	parts := make([]*simStats, workload.Workers())
	for i := range parts {
		parts[i] = w.newSimStats()
	}
	err := inParallel(ctx, len(parts), w.Players(),
		func(ctx context.Context, scratch *workerScratch, player int) error {
			defer advance(1)
			return w.simulatePlayer(ctx, scratch, player, parts[scratch.index])
		})
	w.simulated = w.newSimStats()
	for _, part := range parts {
		w.simulated.merge(part, 0)
	}
	return err
}

func (w *Workload) simulatePlayer(ctx context.Context, scratch *workerScratch, player int, c *simStats) error {
	if err := scratch.fetch(w.source, player, units.Forever); err != nil {
		return err
	}
	c.Arrivals.Add(scratch.history)
	truth := oracle.Truth(scratch.history)
	if w.change != nil {
		c.Levels.add(w.change.trueMoves(scratch.history))
	}
	for i, v := range w.variants {
		counts, p := &c.Variants[i], scratch.playback
		p.startMetered(v, scratch.blank(), scratch.history)
		if err := w.countReads(ctx, scratch, player, counts.Ages); err != nil {
			return err
		}
		answer, err := p.readAt(ctx, units.Forever)
		if err != nil {
			return err
		}
		counts.Costs.add(&p.costs)
		check(&counts.Audit, player, truth, answer)
		if w.change != nil {
			moves, err := w.change.seenMoves(ctx, scratch, v)
			if err != nil {
				return err
			}
			counts.Levels.add(moves)
		}
	}
	return nil
}

// phase is a fraction from 0 up to 1 that belongs to the player, and spreads players evenly round a cycle.
func (w *Workload) phase(player int) float64 {
	return float64(xxh3.HashString(w.source.Name(player))>>11) / (1 << 53)
}

// countReads counts what reads cost through the whole cycle before each age, because just after the job would flatter a
// rollup. A player is not read before their first delivery.
func (w *Workload) countReads(ctx context.Context, scratch *workerScratch, player int, ages []ageStats) error {
	type stop struct {
		at     units.Time
		age    int
		isRead bool
	}
	p, phase := scratch.playback, w.phase(player)
	reads := min(max(40_000/w.population, 2), 96) // few players are read more often, to cover the cycle as well
	stops := make([]stop, 0, 32)
	for age, end := range w.AgeEnds {
		cycle := min(p.variant.cycle(), end.Sub(w.Start))
		for i := range reads {
			at := end.Add(units.Duration((float64(i)+phase)/float64(reads)*float64(cycle)) - cycle + 1)
			if len(scratch.history) > 0 && scratch.history[0].At < at {
				stops = append(stops, stop{at: at, age: age, isRead: true})
			}
		}
		stops = append(stops, stop{at: end, age: age})
	}
	slices.SortStableFunc(stops, func(a, b stop) int { return cmp.Compare(a.at, b.at) }) // long cycles overlap

	for _, s := range stops {
		if err := p.advance(ctx, s.at); err != nil {
			return err
		}
		counts := &ages[s.age]
		if !s.isRead {
			counts.Costs.add(&p.costs)
			continue
		}
		counts.Reads++
		if _, err := p.read(ctx, &counts.Read); err != nil {
			return err
		}
	}
	return nil
}
