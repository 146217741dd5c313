package xpsim

import (
	"context"
	"slices"

	"grind/service/store"
	"grind/service/store/memory"
	"grind/service/xp"
	"grind/units"
)

// Backend is a real store, with a database for each variant that runs on it.
type Backend interface {
	// Account needs a clock only for writes.
	Account(variant int, player string, clock xp.Clock) xp.Account
	// NewBatch starts a batch. Those of one Commit cover different ranges of players.
	NewBatch(ctx context.Context) xp.Batch
	// Commit ends the closed batches, and leaves each of their slices in files of its own if it can.
	Commit(ctx context.Context) error
	// Settle returns once the store has no work left over from a load.
	Settle(ctx context.Context) error
	// IsTimeout reports whether a request failed because the store or its driver stopped waiting.
	IsTimeout(err error) bool
	// Examine makes reads, untimed, and returns what the store says that they cost.
	Examine(ctx context.Context, variant int, reads store.Reads) (store.ReadCost, error)
}

// attachment is a backend with its variants.
type attachment struct {
	Backend
	variants []*variant
	isServer bool
}

func (w *Workload) newAttachment(backend Backend, stored []int) *attachment {
	a := &attachment{Backend: backend, isServer: w.stored[stored[0]].Store.IsServer()}
	for _, i := range stored {
		a.variants = append(a.variants, w.stored[i])
	}
	return a
}

// Attach gives some stored variants their store, which numbers them in this order.
func (w *Workload) Attach(backend Backend, stored []int) {
	a := w.newAttachment(backend, stored)
	for slot, v := range a.variants {
		v.backend, v.slot = a, slot
	}
	w.backends = append(w.backends, a)
}

func (v *variant) account(player string, clock xp.Clock) xp.Account {
	return v.backend.Account(v.slot, player, clock)
}

// Requests finds what a stored variant asks of its store, by watching its design handle a late grant.
func (w *Workload) Requests(stored int) (found xp.Requests) {
	v, ctx := w.stored[stored], context.Background()
	var noting *[]xp.Request
	watched := xp.Gated{Account: new(memory.Account), Before: func(request xp.Request) error {
		if !slices.Contains(*noting, request) {
			*noting = append(*noting, request)
		}
		return nil
	}}
	// The memory store has no errors to return.
	grant, arrival := xp.Grant{Mini: "any", Amount: 1, Time: w.start}, w.start.Add(v.settings.Grace+units.Day)
	noting = &found.Write
	_ = v.design.Write(ctx, watched, grant, func() units.Time { return arrival })
	if noting = &found.Job; v.roller != nil {
		_ = v.roller.Roll(ctx, watched, v.roller.RollDue(grant, arrival))
	}
	noting = &found.Read
	_, _ = v.design.Read(ctx, watched)
	return found
}
