package workload

import (
	"context"
	"slices"
	"sync"

	"grind/sim/traffic"
)

// MostReaders bounds the players that a search for the highest rate reads about.
const MostReaders = 200_000

// SaturationReads returns each player's latest delivery. The last few deliveries of all would stay in every cache.
func (f *Feed) SaturationReads(ctx context.Context) ([]traffic.Addressed, error) {
	var mu sync.Mutex
	var latest []traffic.Addressed
	readers := min(f.Players(), MostReaders)
	err := InParallel(ctx, Workers(), readers, func(_ context.Context, _, i int) error {
		player := i * f.Players() / readers
		history, err := f.Source.History(player, f.window.heldAt(player), nil)
		mu.Lock()
		defer mu.Unlock()
		if len(history) > 0 {
			latest = append(latest, traffic.Addressed{Delivery: history[len(history)-1], Player: player})
		}
		return err
	})
	slices.SortFunc(latest, traffic.CompareAddressed)
	return latest, err
}
