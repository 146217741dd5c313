package xp

import (
	"context"

	"grind/units"
)

// Gated is an Account that calls Before ahead of every request, and makes the request only if Before returns nil.
// It is how overlapping operations are made to take turns, and how a design's requests are found.
type Gated struct {
	Account Account
	Before  func(Request) error
}

// AppendGrant implements Account.
func (g Gated) AppendGrant(ctx context.Context, grant Grant) error {
	return g.pass(RequestAppendGrant, func() error { return g.Account.AppendGrant(ctx, grant) })
}

// Grants implements Account.
func (g Gated) Grants(ctx context.Context, from, to units.Time, page func([]Grant)) error {
	return g.pass(RequestGrants, func() error { return g.Account.Grants(ctx, from, to, page) })
}

// Rollup implements Account.
func (g Gated) Rollup(ctx context.Context) (stored Rollup, err error) {
	err = g.pass(RequestRollup, func() error { stored, err = g.Account.Rollup(ctx); return err })
	return stored, err
}

// PutRollup implements Account.
func (g Gated) PutRollup(ctx context.Context, rollup Rollup) error {
	return g.pass(RequestPutRollup, func() error { return g.Account.PutRollup(ctx, rollup) })
}

// Checkpoints implements Account.
func (g Gated) Checkpoints(ctx context.Context, visit func(Checkpoint) bool) error {
	return g.pass(RequestCheckpoints, func() error { return g.Account.Checkpoints(ctx, visit) })
}

// PutCheckpoint implements Account.
func (g Gated) PutCheckpoint(ctx context.Context, checkpoint Checkpoint) error {
	return g.pass(RequestPutCheckpoint, func() error { return g.Account.PutCheckpoint(ctx, checkpoint) })
}

// Level implements Account.
func (g Gated) Level(ctx context.Context, mini string) (row LevelRow, err error) {
	err = g.pass(RequestLevel, func() error { row, err = g.Account.Level(ctx, mini); return err })
	return row, err
}

// Levels implements Account.
func (g Gated) Levels(ctx context.Context) (rows []LevelRow, err error) {
	err = g.pass(RequestLevels, func() error { rows, err = g.Account.Levels(ctx); return err })
	return rows, err
}

// SwapLevel implements Account.
func (g Gated) SwapLevel(ctx context.Context, seen, next LevelRow) (swapped bool, err error) {
	err = g.pass(RequestSwapLevel, func() error { swapped, err = g.Account.SwapLevel(ctx, seen, next); return err })
	return swapped, err
}

// Increment implements Account.
func (g Gated) Increment(ctx context.Context, mini string, amount int64) error {
	return g.pass(RequestIncrement, func() error { return g.Account.Increment(ctx, mini, amount) })
}

// Counters implements Account.
func (g Gated) Counters(ctx context.Context) (totals Totals, err error) {
	err = g.pass(RequestCounters, func() error { totals, err = g.Account.Counters(ctx); return err })
	return totals, err
}

func (g Gated) pass(request Request, send func() error) error {
	if err := g.Before(request); err != nil {
		return err
	}
	return send()
}
