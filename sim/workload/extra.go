package workload

import (
	"context"
	"slices"
	"sync"

	"grind/sim/traffic"
)

// MostReaders bounds the players that extra load reads about.
const MostReaders = 200_000

// Extra is load beyond the traffic's own, for one variant at the open window: reads of the players as they stand, and
// writes for guests. However much of it is made, no answer and no read's cost changes.
type Extra struct {
	Place Place
	// Read makes the nth read, going round the players. It is nil if nobody has an account.
	Read  func(ctx context.Context, n int) error
	Write func(ctx context.Context, guest *traffic.Addressed) error
}

// Extra reads about each player's latest delivery, and not only the last few of all, which would stay in every cache.
func (f *Feed) Extra(ctx context.Context, stored int) (Extra, error) {
	var mu sync.Mutex
	var err error
	win, t := f.window, f.Targets[stored]
	if win.latest == nil {
		readers := min(f.Players(), MostReaders)
		err = InParallel(ctx, Workers(), readers, func(_ context.Context, _, i int) error {
			player := i * f.Players() / readers
			history, err := f.Source.History(player, win.heldAt(player), nil)
			mu.Lock()
			defer mu.Unlock()
			if len(history) > 0 {
				win.latest = append(win.latest, traffic.Addressed{Delivery: history[len(history)-1], Player: player})
			}
			return err
		})
		slices.SortFunc(win.latest, traffic.CompareAddressed)
	}
	extra := Extra{Place: t.Place, Write: func(ctx context.Context, guest *traffic.Addressed) error {
		return t.Deliver(ctx, guest.Player, []traffic.Delivery{guest.Delivery})
	}}
	if len(win.latest) > 0 {
		extra.Read = func(ctx context.Context, n int) error {
			about, kind := goRound(win.latest, n)
			return t.Read(ctx, about, kind)
		}
	}
	return extra, err
}
