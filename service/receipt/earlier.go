package receipt

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
)

// claimsInFlight hides a server's round trips while a whole store is given receipts.
const claimsInFlight = 32

// Scan visits the receipts of every write that a store's rows show, until visit fails.
type Scan func(ctx context.Context, visit func(Receipt) error) error

// OfMark stands for a change of which only the mark is stored. Since its content is unknown, the id is accepted from
// that player with any content, and the profile then passes over it.
func OfMark(player string, mark int64) Receipt {
	key := markExemption(player, mark)
	return Receipt{key: key, exemption: key}
}

func markExemption(player string, mark int64) Key {
	return fieldsOf("mark", player).numbers(mark).hash()
}

// Issue stores receipts for writes that were made without any. Where several share an id, each can still be
// redelivered. It is safe to repeat.
func Issue(ctx context.Context, scan Scan, store Store) error {
	claims, ctx := errgroup.WithContext(ctx)
	claims.SetLimit(claimsInFlight)
	scanErr := scan(ctx, func(r Receipt) error {
		claims.Go(func() error {
			err := r.Accept(ctx, store)
			if errors.Is(err, ErrIDReused) {
				_, err = store.Claim(ctx, r.exemption, 0)
			}
			return err
		})
		return ctx.Err()
	})
	if err := claims.Wait(); err != nil {
		return err
	}
	return scanErr
}
