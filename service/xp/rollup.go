package xp

import (
	"context"

	"grind/units"
)

// rollup is a ledger with a job that folds old rows into one, so that a read needs only the rows since the cut.
// A grant that arrives after the cut has passed its time is never read again. A grace holds the cut back.
type rollup struct {
	ledger
	period, grace units.Duration
}

func (rollup) Read(ctx context.Context, account Account) (Totals, error) {
	base, err := account.Rollup(ctx)
	if err != nil {
		return nil, err
	}
	return sumSince(ctx, account, base)
}

func (d rollup) Roll(ctx context.Context, account Account, now units.Time) error {
	base, err := account.Rollup(ctx)
	if err != nil {
		return err
	}
	next, folded, err := extend(ctx, account, base, now.Add(-d.grace))
	if err != nil || folded == 0 {
		return err
	}
	return account.PutRollup(ctx, next)
}

func (d rollup) RollDue(grant Grant, now units.Time) units.Time {
	return max(now, grant.Time.Add(d.grace)).Next(d.period)
}
