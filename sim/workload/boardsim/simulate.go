package boardsim

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"grind/reports/result"
	"grind/service/leaderboard"
	"grind/service/store/memory"
	"grind/sim/progress"
	"grind/sim/workload"
	"grind/units"
)

// ageStats is what playing a variant on the memory store finds at one age. It holds only sums and maxima, so it does
// not matter how the parts are shared out.
type ageStats struct {
	Reads  [readPlays]workload.Costs // of boards, by kind
	Writes workload.Costs

	// Of the partitions that grow with the players, those with the most rows and the most tombstones.
	Largest, MostDeleted result.Partition
	// Hottest is the most of the Operations that touched one partition.
	Operations, Hottest [periods]int64
}

func (s *ageStats) merge(other *ageStats) {
	for kind := range s.Reads {
		s.Reads[kind].Merge(other.Reads[kind])
	}
	s.Writes.Merge(other.Writes)
	larger := cmp.Or(cmp.Compare(other.Largest.Rows, s.Largest.Rows),
		strings.Compare(s.Largest.Name, other.Largest.Name))
	if larger > 0 {
		s.Largest = other.Largest
	}
	moreDeleted := cmp.Or(
		cmp.Compare(other.MostDeleted.Tombstones, s.MostDeleted.Tombstones),
		cmp.Compare(s.MostDeleted.Rows, other.MostDeleted.Rows),
	)
	if moreDeleted > 0 {
		s.MostDeleted = other.MostDeleted
	}
	for period := range periods {
		s.Operations[period] += other.Operations[period]
		s.Hottest[period] = max(s.Hottest[period], other.Hottest[period])
	}
}

// Simulate plays every board through every variant on the memory store, counting rows and auditing answers.
func (w *Workload) Simulate(ctx context.Context, advance progress.Advance) error {
	collecting := w.Players() / 10 // of the steps
	if err := w.collect(ctx, progress.ShareOf(2*int64(w.source.Players()), collecting, advance)); err != nil {
		return err
	}
	var parts []part
	for _, v := range w.variants {
		parts = append(parts, w.partsOf(v, w.sizes, w.simulatingBytes)...)
	}
	parts = w.ownParts(parts)
	done := progress.ShareOf(workIn(parts...), w.Players()-collecting, advance)
	var mu sync.Mutex
	err := withinMemory(ctx, workload.Workers(), parts, func(ctx context.Context, _ int, p part) error {
		defer done(workIn(p))
		return w.newPlayback(p).simulate(ctx, func(age int, stats *ageStats) {
			mu.Lock()
			defer mu.Unlock()
			p.variant.ages[age].merge(stats)
		})
	})
	if err != nil {
		return err
	}
	for _, v := range w.variants {
		v.simulated.Found.Add(int64(w.Players()), 0, auditCounters{})
	}
	return nil
}

// simulate passes on what it finds at each age, and audits the boards at the end.
func (p *playback) simulate(ctx context.Context, found func(age int, stats *ageStats)) error {
	p.countCosts()
	for age, end := range p.AgeEnds {
		if err := p.advance(ctx, end); err != nil {
			return err
		}
		stats := &ageStats{Writes: p.writeCosts, Operations: p.operations}
		p.measurePartitions(stats)
		if err := p.countReads(ctx, age, stats); err != nil {
			return err
		}
		found(age, stats)
	}
	p.tables = p.rows
	if err := p.advance(ctx, units.Forever); err != nil {
		return err
	}
	for board := p.first; board < p.end; board++ {
		bests, err := p.truthOf(board, func(int) units.Time { return units.Forever })
		if err != nil {
			return err
		}
		if err := p.checkBoard(ctx, p.variant, p.variant.simulated, p, board, bests); err != nil {
			return err
		}
	}
	return nil
}

func (p *playback) measurePartitions(stats *ageStats) {
	var largest *memory.Partition
	for _, partition := range p.rows.Partitions() {
		for period := range periods {
			stats.Hottest[period] = max(stats.Hottest[period], partition.Operations(period))
		}
		if partition.Table() != p.variant.kind.Tables[0] {
			continue
		}
		if largest == nil || partition.Live() > largest.Live() {
			largest = partition
		}
		if partition.Dead() > stats.MostDeleted.Tombstones {
			stats.MostDeleted = result.Partition{Rows: partition.Live(), Tombstones: partition.Dead()}
		}
	}
	if largest != nil {
		stats.Largest = describe(largest)
	}
}

// countReads makes each kind of read of a board, about a sample of the age's last day.
func (p *playback) countReads(ctx context.Context, age int, stats *ageStats) error {
	p.rows.Pause()
	end := p.AgeEnds[age]
	for board := p.first; board < p.end; board++ {
		for about, err := range p.plays.between(board, end.Add(-units.Day), end) {
			if err != nil {
				return err
			}
			if !p.IsCounted(about.id, about.at, age) {
				continue
			}
			for kind := range stats.Reads {
				if err := cmp.Or(ctx.Err(),
					p.countRead(ctx, kind, board, about.player, &stats.Reads[kind])); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func describe(p *memory.Partition) result.Partition {
	key := p.Name()
	described := result.Partition{
		Name: strings.TrimSpace(key.Track + " " + key.Mode), Rows: p.Live(), Tombstones: p.Dead(),
	}
	if leaderboard.Has(p.Table().Layout().Partition, leaderboard.TierField) {
		described.Name += fmt.Sprint(", tier ", key.Tier)
	}
	size := p.Table().Sizer()
	for row := range p.Rows() {
		described.Bytes += int64(size.Of(row))
	}
	return described
}
