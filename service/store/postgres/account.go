package postgres

import (
	"context"

	"github.com/google/uuid"

	"grind/service/store"
	"grind/service/xp"
	"grind/units"
)

// account implements xp.Account and xp.Crediter.
type account struct {
	*schema
	sql    *xpSchema
	player string
}

// Account returns a player's rows in one variant's schema. No statement needs a clock.
func (s *Server) Account(variant int, player string, _ xp.Clock) xp.Account {
	return account{s.schemas[variant], s.xp, player}
}

// playerKey begins the values of a row or a statement.
func playerKey(player string) values {
	const usualBytes = 96
	return make(values, 0, usualBytes).text(player)
}

func (a account) AppendGrant(ctx context.Context, grant xp.Grant) error {
	return a.query(ctx, a.sql.appendGrant, playerKey(a.player).grant(&grant), nil)
}

func (a account) Credit(ctx context.Context, grant xp.Grant) (isNew bool, err error) {
	return a.change(ctx, a.sql.credit, playerKey(a.player).grant(&grant))
}

// Grants needs no pages, since the server sends rows as it finds them.
func (a account) Grants(ctx context.Context, from, to units.Time, page func([]xp.Grant)) error {
	var one [1]xp.Grant
	return a.query(ctx, selectGrants, playerKey(a.player).time(from).time(to), func(r *row) {
		one[0] = r.grant()
		page(one[:])
	})
}

func (a account) Rollup(ctx context.Context) (xp.Rollup, error) {
	stored := xp.NoRollup()
	err := a.query(ctx, selectRollup, playerKey(a.player), func(r *row) { stored = r.rollup() })
	return stored, err
}

func (a account) PutRollup(ctx context.Context, rollup xp.Rollup) error {
	return a.query(ctx, a.sql.putRollup, playerKey(a.player).rollup(rollup), nil)
}

func (a account) Checkpoints(ctx context.Context, visit func(xp.Checkpoint) bool) error {
	last := xp.Checkpoint{At: units.Forever, IsMarker: true, Event: uuid.Max}
	wanted := true
	for size := store.FirstCheckpointPage; ; size = store.NextPage(size) {
		found := 0
		err := a.query(ctx, selectCheckpoints, playerKey(a.player).checkpointKey(last).int(int64(size)), func(r *row) {
			found++
			if wanted {
				last = r.checkpoint()
				wanted = visit(last)
			}
		})
		if err != nil || !wanted || found < size {
			return err
		}
	}
}

func (a account) PutCheckpoint(ctx context.Context, checkpoint xp.Checkpoint) error {
	return a.query(ctx, a.sql.putCheckpoint, playerKey(a.player).checkpoint(checkpoint), nil)
}

func (a account) Level(ctx context.Context, mini string) (xp.LevelRow, error) {
	stored := xp.LevelRow{Mini: mini}
	err := a.query(ctx, selectLevel, playerKey(a.player).text(mini), func(r *row) { stored = r.level() })
	return stored, err
}

func (a account) Levels(ctx context.Context) (rows []xp.LevelRow, err error) {
	err = a.query(ctx, selectLevels, playerKey(a.player), func(r *row) { rows = append(rows, r.level()) })
	return rows, err
}

func (a account) SwapLevel(ctx context.Context, seen, next xp.LevelRow) (bool, error) {
	if seen.Level == 0 {
		return a.change(ctx, a.sql.firstLevel, playerKey(a.player).level(next))
	}
	return a.change(ctx, swapLevel, playerKey(a.player).level(next).progress(seen))
}

func (a account) Increment(ctx context.Context, mini string, amount int64) error {
	return a.query(ctx, a.sql.increment, playerKey(a.player).text(mini).int(amount), nil)
}

func (a account) Counters(ctx context.Context) (totals xp.Totals, err error) {
	err = a.query(ctx, selectCounters, playerKey(a.player), func(r *row) {
		totals = append(totals, xp.Total{Mini: r.text(), XP: r.int()})
	})
	return totals, err
}
