package xpsim

import (
	"context"

	"grind/service/xp"
	"grind/units"
)

var Pairs = pairs

// Variants is how many there are.
func (w *Workload) Variants() int { return len(w.variants) }

// IsDrained reports whether every delivery has been loaded.
func (w *Workload) IsDrained() bool { return w.loadedTo == units.Forever && len(w.heldAt) == 0 }

// WindowTimes returns the time at which each player of the open window is held.
func (w *Workload) WindowTimes() (times []units.Time) {
	for _, m := range w.window.members {
		times = append(times, m.At)
	}
	return times
}

// PlayOneByOne plays a player's whole history into an account, or into memory if that is nil, and reads it.
func (w *Workload) PlayOneByOne(ctx context.Context, variant, player int, account xp.Account) (xp.Totals, error) {
	scratch := newWorkerScratch(0)
	if err := scratch.fetch(w.source, player, units.Forever); err != nil {
		return nil, err
	}
	if account == nil {
		account = scratch.blank()
	}
	scratch.playback.start(w.variants[variant], account, scratch.history)
	return scratch.playback.readAt(ctx, units.Forever)
}
