package xp

import "context"

// writeThrough recomputes the rollup after every append, so a read is one row. Of two overlapping writes, the one
// with the older view of the ledger may store its rollup last.
type writeThrough struct{}

func (writeThrough) Write(ctx context.Context, account Account, grant Grant, _ Clock) error {
	if err := account.AppendGrant(ctx, grant); err != nil {
		return err
	}
	base, err := account.Rollup(ctx)
	if err != nil {
		return err
	}
	cut := max(base.Cut, grant.Time+1)
	if grant.Time < base.Cut {
		base = NoRollup() // late or repeated: only the whole ledger can tell which
	}
	next, _, err := extend(ctx, account, base, cut)
	if err != nil {
		return err
	}
	return account.PutRollup(ctx, next)
}

func (writeThrough) Read(ctx context.Context, account Account) (Totals, error) {
	stored, err := account.Rollup(ctx)
	return stored.Totals, err
}
