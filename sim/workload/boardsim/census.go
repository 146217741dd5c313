package boardsim

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"grind/reports/result"
	"grind/service/leaderboard"
	"grind/service/meter"
	"grind/service/store/memory"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// ageCensus is what playing a variant on the memory store finds at one age. It holds only sums and maxima, so the
// number of workers makes no difference to it.
type ageCensus struct {
	reads  [readPlays]workload.Costs // of boards, by kind
	writes workload.Costs

	largest, deadest result.Partition // among those that grow with the players
	// Operations, and the most of them that touched one partition: on ordinary days, and on launch day.
	operations, hottest [2]int64
}

func (c *ageCensus) merge(other *ageCensus) {
	for kind := range c.reads {
		c.reads[kind].Merge(other.reads[kind])
	}
	c.writes.Merge(other.writes)
	if cmp.Or(cmp.Compare(other.largest.Rows, c.largest.Rows),
		strings.Compare(c.largest.Name, other.largest.Name)) > 0 {
		c.largest = other.largest
	}
	if cmp.Or(cmp.Compare(other.deadest.Tombstones, c.deadest.Tombstones),
		cmp.Compare(c.deadest.Rows, other.deadest.Rows)) > 0 {
		c.deadest = other.deadest
	}
	for period := range c.operations {
		c.operations[period] += other.operations[period]
		c.hottest[period] = max(c.hottest[period], other.hottest[period])
	}
}

// Simulate plays every board through every variant on the memory store, counting rows and auditing answers.
func (w *Workload) Simulate(ctx context.Context, advance progress.Advance) error {
	for _, v := range w.variants {
		v.simulated = newAudit(w.Players())
	}
	if err := w.collect(ctx); err != nil {
		return err
	}
	var mu sync.Mutex
	err := w.eachPart(ctx, w.variants, w.Players(), advance, func(ctx context.Context, _ int, p *playback) error {
		p.countCosts()
		for age := range w.AgeEnds {
			counts, err := p.survey(ctx, age)
			if err != nil {
				return err
			}
			mu.Lock()
			p.variant.ages[age].merge(counts)
			mu.Unlock()
		}
		p.tables = p.rows
		err := p.advance(ctx, units.Forever)
		for mode := 0; mode < w.source.Modes() && err == nil; mode++ {
			if p.mode == mode || p.mode == everyMode {
				err = w.checkBoard(ctx, p.variant, p.variant.simulated, p, w.truthOf(p.track, mode))
			}
		}
		return err
	})
	for _, v := range w.variants {
		if err == nil {
			v.simulated.PlayersChecked = int64(w.Players())
		}
	}
	return err
}

// survey plays up to an age, and looks at the partitions and at what reads then cost.
func (p *playback) survey(ctx context.Context, age int) (*ageCensus, error) {
	if err := p.advance(ctx, p.AgeEnds[age]); err != nil {
		return nil, err
	}
	c := &ageCensus{writes: p.writes, operations: p.operations}
	var largest *memory.Partition
	for _, partition := range p.rows.Partitions() {
		c.hottest = [2]int64{max(c.hottest[0], partition.Operations[0]), max(c.hottest[1], partition.Operations[1])}
		if partition.Table != p.variant.kind.Tables[0] {
			continue
		}
		if largest == nil || partition.Live > largest.Live {
			largest = partition
		}
		if partition.Dead() > c.deadest.Tombstones {
			c.deadest = result.Partition{Rows: partition.Live, Tombstones: partition.Dead()}
		}
	}
	if largest != nil {
		c.largest = describe(largest)
	}

	p.rows.Pause()
	day := p.lastDay(p.AgeEnds[age])
	for i := range day {
		for kind := 0; kind < len(c.reads) && p.has(&day[i]) && p.IsCounted(day[i].id, day[i].at, age); kind++ {
			if err := cmp.Or(ctx.Err(), p.cost(ctx, kind, &day[i], &c.reads[kind])); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

func describe(p *memory.Partition) result.Partition {
	described := result.Partition{
		Name: strings.TrimSpace(p.Name.Track + " " + p.Name.Mode), Rows: p.Live, Tombstones: p.Dead(),
	}
	if leaderboard.Has(p.Table.Layout().Partition, leaderboard.TierField) {
		described.Name += fmt.Sprint(", tier ", p.Name.Tier)
	}
	size := p.Table.Sizer()
	for row := range p.Rows() {
		described.Bytes += int64(size.Of(row))
	}
	return described
}

func (w *Workload) submissions(player int, deliveries []traffic.Delivery) []leaderboard.Submission {
	all := make([]leaderboard.Submission, len(deliveries))
	for i := range deliveries {
		all[i] = w.source.Submission(player, &deliveries[i].Event)
	}
	return all
}

// countLog needs no store: a delivery writes its submission twice, and a read returns whole submissions.
func (w *Workload) countLog(ages []logCensus, player int, history []traffic.Delivery) {
	all := w.submissions(player, history)
	for age, end := range w.AgeEnds {
		c, soFar := &ages[age], traffic.Before(history, end)
		var lastPlays meter.Usage // the same for each of the player's reads
		for i := range soFar {
			size := all[i].Size()
			c.writes.Wrote(size)
			c.writes.Wrote(size)
			if !w.IsCounted(soFar[i].ID, soFar[i].At, age) {
				continue
			}
			c.submission.Note(meter.Usage{RoundTrips: 1, RowsRead: 1, BytesRead: int64(size)}, 0)
			if lastPlays.RoundTrips == 0 {
				lastPlays.RoundTrips = 1
				for _, s := range oracle.LastPlays(w.submissions(player, soFar)) {
					lastPlays.Read(1, s.Size())
				}
			}
			c.plays.Note(lastPlays, 0)
		}
	}
}
