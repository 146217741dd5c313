package xpsim

import (
	"cmp"
	"context"

	"grind/service/store"
	"grind/service/xp"
	"grind/sim/workload"
	"grind/units"
)

// attachment is a real store, or a service, with its variants.
type attachment struct {
	workload.Backend
	variants []*variant
	isServer bool
}

func (w *Workload) newAttachment(p workload.Backend) *attachment {
	a := &attachment{Backend: p, isServer: w.stored[p.Stored[0]].Store.IsServer()}
	for _, i := range p.Stored {
		a.variants = append(a.variants, w.stored[i])
	}
	return a
}

// Attach gives some stored variants their store.
func (w *Workload) Attach(p workload.Backend) {
	a := w.newAttachment(p)
	for slot, v := range a.variants {
		v.backend = a
		v.Backend = p
		v.Slot = slot
		w.bind(v)
	}
	w.backends = append(w.backends, a)
}

func (v *variant) account(player string, clock xp.Clock) xp.Account {
	return v.backend.Database.(xp.Database).Account(v.Slot, player, clock)
}

// read asks the real store about a player who has been played up to a time.
func (v *variant) read(ctx context.Context, player string, playedTo units.Time) (xp.Totals, error) {
	if service := v.backend.Service; service != nil {
		return service.Totals(ctx, player, nil)
	}
	return v.designFor(playedTo).Read(ctx,
		cmp.Or(v.backend.ForAudit, v.backend.Database).(xp.Database).Account(v.Slot, player, nil))
}

// StoreSpec says what a stored variant asks of its store.
func (w *Workload) StoreSpec(stored int) store.Variant {
	return store.Holding(w.stored[stored].requests)
}
