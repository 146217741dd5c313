package xp

import "context"

// counter adds each delivery to a counter for the mini, redeliveries too.
type counter struct{}

func (counter) Write(ctx context.Context, account Account, grant Grant, _ Clock) error {
	return account.Increment(ctx, grant.Mini, grant.Amount)
}

func (counter) Read(ctx context.Context, account Account) (Totals, error) {
	return account.Counters(ctx)
}
