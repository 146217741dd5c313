package boardsim

import (
	"context"
	"slices"

	"grind/service/leaderboard"
	"grind/service/meter"
	"grind/service/store/memory"
	"grind/sim/progress"
	"grind/sim/workload"
	"grind/units"
)

const everyMode = -1

// part is boards that share no partition with any others: one mode of a track, or everyMode.
type part struct {
	variant     *variant
	slot        int // the variant's number among those being played
	track, mode int
}

func (p part) has(play *play) bool { return p.mode == everyMode || int(play.mode) == p.mode }

// eachPart plays some variants' boards, the largest first. It counts the work as so many steps.
func (w *Workload) eachPart(
	ctx context.Context, variants []*variant, steps int, advance progress.Advance,
	do func(ctx context.Context, worker int, p *playback) error,
) error {
	var parts []part
	var plays int64
	for track := range w.plays {
		for slot, v := range variants {
			plays += int64(len(w.plays[track]))
			if v.wholeTracks {
				parts = append(parts, part{v, slot, track, everyMode})
			}
			for mode := 0; mode < w.source.Modes() && !v.wholeTracks; mode++ {
				parts = append(parts, part{v, slot, track, mode})
			}
		}
	}
	done := progress.ShareOf(plays, steps, advance)
	return workload.OneByOne(ctx, workload.Workers(), len(parts), func(ctx context.Context, worker, i int) error {
		p := &playback{Workload: w, part: parts[i], pending: w.plays[parts[i].track], rows: memory.NewBoards()}
		p.tables = p.rows
		err := do(ctx, worker, p)
		done(p.writes.Count)
		return err
	})
}

// playback runs a part's deliveries through its design, on the memory store. It implements boardReader.
type playback struct {
	*Workload
	part
	pending []play
	rows    *memory.Boards
	tables  leaderboard.Tables // the rows, perhaps through the meter
	meter   *leaderboard.Meter

	writes workload.Costs
	// operations counts deliveries, with a race as one: on ordinary days, and on launch day.
	operations [2]int64
}

func (p *playback) countCosts() {
	p.meter = leaderboard.NewMeter(p.rows)
	p.tables, p.meter.Usage = p.meter, &p.writes.Usage
}

// advance plays everything before until.
func (p *playback) advance(ctx context.Context, until units.Time) error {
	for len(p.pending) > 0 && p.pending[0].at < until {
		together := p.pending[:p.overlapping(p.pending)]
		p.pending = p.pending[len(together):]
		if !p.has(&together[0]) {
			continue
		}
		period := 0
		if since := together[0].at.Sub(p.source.LaunchDay); since >= 0 && since < units.Day {
			period = 1
		}
		p.rows.Begin(period)
		p.writes.Count += int64(len(together))
		p.operations[period]++
		if p.operations[period]%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := p.submit(ctx, p.variant.kind.Design, p.tables, together); err != nil {
			return err
		}
	}
	return nil
}

// lastDay returns the track's deliveries in the day before a moment.
func (p *playback) lastDay(end units.Time) []play {
	before := func(t units.Time) int {
		n, _ := slices.BinarySearchFunc(p.plays[p.track], t, func(x play, t units.Time) int {
			return int(min(max(x.at-t, -1), 1))
		})
		return n
	}
	return p.plays[p.track][before(end.Add(-units.Day)):before(end)]
}

// cost makes a read of the board of a play, and counts it.
func (p *playback) cost(ctx context.Context, kind int, about *play, costs *workload.Costs) error {
	var usage meter.Usage
	p.meter.Usage, p.rows.Tombstones = &usage, 0
	err := readBoard(ctx, p, kind, p.boards[about.track][about.mode], p.names[about.player])
	p.meter.Usage = &p.writes.Usage
	costs.Note(usage, p.rows.Tombstones)
	return err
}

func (p *playback) Page(ctx context.Context, board leaderboard.Board, skip, limit int) ([]leaderboard.Entry, error) {
	return p.variant.kind.Design.Page(ctx, p.tables, board, skip, limit)
}

func (p *playback) Around(
	ctx context.Context, board leaderboard.Board, player string, reach int,
) ([]leaderboard.Entry, error) {
	return p.variant.kind.Design.Around(ctx, p.tables, board, player, reach)
}
