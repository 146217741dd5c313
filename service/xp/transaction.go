package xp

import (
	"context"
	"errors"

	"grind/service/meter"
	"grind/service/store"
)

// Transactions is the ability of a store whose accounts are Crediters.
const Transactions store.Ability = "transactions"

// Crediter is an Account in a store that can change two rows in one transaction.
type Crediter interface {
	// Credit appends a grant to the ledger and adds it to its mini's counter, both or neither. It does neither if the
	// ledger has the grant already, and reports whether it did both.
	Credit(ctx context.Context, grant Grant) (isNew bool, err error)
}

// errNoTransactions is for a program that has not asked the store's driver first.
var errNoTransactions = errors.New("this store has no transactions")

func credit(ctx context.Context, account Account, grant Grant) (isNew bool, err error) {
	if crediter, can := account.(Crediter); can {
		return crediter.Credit(ctx, grant)
	}
	return false, errNoTransactions
}

// transaction keeps a running total, and the grant as a receipt by which it knows a redelivery.
type transaction struct{ counter }

func (transaction) Write(ctx context.Context, account Account, grant Grant, _ Clock) error {
	_, err := credit(ctx, account, grant)
	return err
}

// Credit implements Crediter.
func (g Gated) Credit(ctx context.Context, grant Grant) (isNew bool, err error) {
	if err := g.Before(RequestCredit); err != nil {
		return false, err
	}
	return credit(ctx, g.Account, grant)
}

// Credit implements Crediter. A redelivery reads the receipt, and writes nothing.
func (m *Meter) Credit(ctx context.Context, grant Grant) (isNew bool, err error) {
	isNew, err = credit(ctx, m.Account, grant)
	if isNew {
		m.Usage.Wrote(grant.size() + len(grant.Mini) + meter.NumberBytes)
		m.Usage.RowsWritten++ // the counter, in the same round trip
	} else {
		m.Usage.RoundTrips++
		m.Usage.Read(1, 0)
	}
	return isNew, err
}

// Credit implements Crediter.
func (r *Recorder) Credit(ctx context.Context, grant Grant) (isNew bool, err error) {
	isNew, err = credit(ctx, r.Account, grant)
	if isNew {
		r.noteTime()
		r.increments.Add(grant.Mini, grant.Amount)
		if !r.SkipGrants {
			r.pending.Grants = append(r.pending.Grants, grant)
		}
	}
	return isNew, err
}
