package xp

import "context"

// ledger appends every grant and sums them all on every read.
type ledger struct{}

func (ledger) Write(ctx context.Context, account Account, grant Grant, _ Clock) error {
	return account.AppendGrant(ctx, grant)
}

func (ledger) Read(ctx context.Context, account Account) (Totals, error) {
	return sumSince(ctx, account, NoRollup())
}
