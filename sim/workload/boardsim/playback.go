package boardsim

import (
	"context"

	"grind/service/leaderboard"
	"grind/service/meter"
	"grind/service/store/memory"
	"grind/sim/workload"
	"grind/units"
)

// The periods in which operations are counted.
const (
	ordinaryDays = iota
	launchDay
	periods
)

// playback runs a part's deliveries through its design, on the memory store. It implements boardReader.
type playback struct {
	*Workload
	part
	playedTo units.Time
	rows     *memory.Boards
	tables   leaderboard.Tables // the rows, perhaps through the meter
	meter    *leaderboard.Meter

	writeCosts workload.Costs
	// operations counts deliveries, with a race as one.
	operations [periods]int64
}

func (w *Workload) newPlayback(of part) *playback {
	rows := memory.NewBoards()
	return &playback{Workload: w, part: of, playedTo: units.Beginning, rows: rows, tables: rows}
}

func (p *playback) countCosts() {
	p.meter = leaderboard.NewMeter(p.rows)
	p.meter.Usage = &p.writeCosts.Usage
	p.tables = p.meter
}

// advance plays everything before until. Boards that share a partition share no row, so it takes them one by one.
func (p *playback) advance(ctx context.Context, until units.Time) error {
	for board := p.first; board < p.end; board++ {
		if err := p.advanceBoard(ctx, board, until); err != nil {
			return err
		}
	}
	p.playedTo = until
	return nil
}

func (p *playback) advanceBoard(ctx context.Context, board int, until units.Time) error {
	var together []play
	for next, err := range p.plays.between(board, p.playedTo, until) {
		if err != nil {
			return err
		}
		together = append(together, next)
		if n := p.racing(together); n < len(together) {
			if err := p.perform(ctx, board, together[:n]); err != nil {
				return err
			}
			together = append(together[:0], next)
		}
	}
	if len(together) == 0 {
		return nil
	}
	return p.perform(ctx, board, together)
}

// perform is one operation: a play, or several that race.
func (p *playback) perform(ctx context.Context, board int, together []play) error {
	period := ordinaryDays
	if at, launch := together[0].at, p.source.LaunchStart(); at >= launch && at.Sub(launch) < units.Day {
		period = launchDay
	}
	p.rows.Begin(period)
	p.writeCosts.Count += int64(len(together))
	p.operations[period]++
	if p.operations[period]%1024 == 0 && ctx.Err() != nil {
		return ctx.Err()
	}
	return p.submit(ctx, p.variant.kind.Design, p.tables, board, together)
}

// countRead makes a read of a board for a player, and adds it to some costs.
func (p *playback) countRead(ctx context.Context, kind, board int, player int32, costs *workload.Costs) error {
	var usage meter.Usage
	p.meter.Usage = &usage
	p.rows.Tombstones = 0
	_, err := readBoard(ctx, p, kind, p.boards[board], p.names[player])
	p.meter.Usage = &p.writeCosts.Usage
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
