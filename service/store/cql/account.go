package cql

import (
	"context"
	"errors"
	"maps"
	"slices"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"grind/service/store"
	"grind/service/xp"
	"grind/units"
)

// account implements xp.Account with one prepared statement for each request.
type account struct {
	*keyspace
	statements statements
	player     string
	clock      xp.Clock
	tracer     gocql.Tracer // nil but for the reads that are examined
}

// stamp is the write timestamp of a simulated moment.
func stamp(t units.Time) int64 { return int64(t) * 1000 }

func (a account) query(request xp.Request, values ...any) *gocql.Query {
	return a.session.Query(a.statements[request][0], values...).Trace(a.tracer)
}

func (a account) AppendGrant(ctx context.Context, g xp.Grant) error {
	return a.query(xp.RequestAppendGrant, a.player, int64(g.Time), gocql.UUID(g.ID), g.Mini, g.Amount).
		WithTimestamp(stamp(a.clock())).ExecContext(ctx)
}

func (a account) Grants(ctx context.Context, from, to units.Time, page func([]xp.Grant)) error {
	rows := a.query(xp.RequestGrants, a.player, int64(from), int64(to)).IterContext(ctx)
	var g xp.Grant
	grants := make([]xp.Grant, 0, min(rows.NumRows()+1, 256))
	columns := []any{(*bigint)(&g.Time), (*id)(&g.ID), (*text)(&g.Mini), (*bigint)(&g.Amount)}
	for rows.Scan(columns...) {
		grants = append(grants, g)
		if len(grants) == cap(grants) {
			page(grants)
			grants = grants[:0]
		}
	}
	if len(grants) > 0 {
		page(grants)
	}
	return rows.Close()
}

func (a account) Rollup(ctx context.Context) (stored xp.Rollup, err error) {
	var totals map[string]int64
	err = a.query(xp.RequestRollup, a.player).ScanContext(ctx, (*int64)(&stored.Cut), &totals)
	if errors.Is(err, gocql.ErrNotFound) {
		return xp.NoRollup(), nil
	}
	stored.Totals = totalsOf(totals)
	return stored, err
}

// nextStamp is for rows that may be overwritten. It never gives a player the same one twice, because of two such
// writes the greater value would win, and not the later.
func (a account) nextStamp() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	last, _ := a.lastStamps.Get(a.player)
	next := max(stamp(a.clock()), last+1)
	a.lastStamps.Add(a.player, next)
	return next
}

func (a account) PutRollup(ctx context.Context, rollup xp.Rollup) error {
	return a.query(xp.RequestPutRollup, a.player, int64(rollup.Cut),
		mapOf(rollup.Totals)).WithTimestamp(a.nextStamp()).ExecContext(ctx)
}

// Checkpoints asks for each page itself, since the driver would read ahead. A page may be short without being the last.
func (a account) Checkpoints(ctx context.Context, visit func(xp.Checkpoint) bool) error {
	var state []byte
	for size := store.FirstCheckpointPage; ; size = store.NextPage(size) {
		rows := a.query(xp.RequestCheckpoints, a.player).PageSize(size).PageState(state).IterContext(ctx)
		var c xp.Checkpoint
		var totals map[string]int64
		for rows.Scan((*int64)(&c.At), &c.IsMarker, (*gocql.UUID)(&c.Event), (*int64)(&c.Cut), &totals) {
			c.Totals = totalsOf(totals)
			if c.IsMarker {
				c.Names, c.Cut = c.Cut, 0
			}
			if !visit(c) {
				return rows.Close()
			}
			c = xp.Checkpoint{}
		}
		state = rows.PageState()
		if err := rows.Close(); err != nil || len(state) == 0 {
			return err
		}
	}
}

func (a account) PutCheckpoint(ctx context.Context, c xp.Checkpoint) error {
	return a.query(xp.RequestPutCheckpoint,
		checkpointValues(a.player, c)...).WithTimestamp(a.nextStamp()).ExecContext(ctx)
}

// checkpointValues leaves a marker's totals unset, where a null would write a tombstone.
func checkpointValues(player string, c xp.Checkpoint) []any {
	if c.IsMarker {
		return []any{player, int64(c.At), true, gocql.UUID(c.Event), int64(c.Names), gocql.UnsetValue}
	}
	return []any{player, int64(c.At), false, gocql.UUID{}, int64(c.Cut), mapOf(c.Totals)}
}

func (a account) Level(ctx context.Context, mini string) (xp.LevelRow, error) {
	row := xp.LevelRow{Mini: mini}
	err := a.query(xp.RequestLevel, a.player, mini).ScanContext(ctx, &row.Level, &row.XP, &row.Percent)
	if errors.Is(err, gocql.ErrNotFound) {
		err = nil
	}
	return row, err
}

func (a account) Levels(ctx context.Context) (levels []xp.LevelRow, err error) {
	rows := a.query(xp.RequestLevels, a.player).IterContext(ctx)
	for row := (xp.LevelRow{}); rows.Scan(&row.Mini, &row.Level, &row.XP, &row.Percent); {
		levels = append(levels, row)
	}
	return levels, rows.Close()
}

// SwapLevel scans into a map, because the two servers return different columns beside the outcome.
func (a account) SwapLevel(ctx context.Context, seen, next xp.LevelRow) (bool, error) {
	swap := a.query(xp.RequestSwapLevel, a.player, next.Mini, next.Level, next.XP, next.Percent)
	if seen.Level > 0 {
		swap = a.session.Query(a.statements[xp.RequestSwapLevel][1],
			next.Level, next.XP, next.Percent, a.player, next.Mini, seen.Level, seen.XP, seen.Percent)
	}
	return swap.MapScanCASContext(ctx, map[string]any{})
}

func (a account) Increment(ctx context.Context, mini string, amount int64) error {
	return a.query(xp.RequestIncrement, amount, a.player, mini).ExecContext(ctx)
}

func (a account) Counters(ctx context.Context) (totals xp.Totals, err error) {
	rows := a.query(xp.RequestCounters, a.player).IterContext(ctx)
	for total := (xp.Total{}); rows.Scan(&total.Mini, &total.XP); {
		totals = append(totals, total)
	}
	return totals, rows.Close()
}

func mapOf(totals xp.Totals) map[string]int64 {
	byMini := make(map[string]int64, len(totals))
	for _, total := range totals {
		byMini[total.Mini] = total.XP
	}
	return byMini
}

func totalsOf(byMini map[string]int64) (totals xp.Totals) {
	for _, mini := range slices.Sorted(maps.Keys(byMini)) {
		totals = append(totals, xp.Total{Mini: mini, XP: byMini[mini]})
	}
	return totals
}
