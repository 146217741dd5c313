package customsim

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"grind/service/meter"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

const (
	// loaders is how many players are played at once. Each waits for one request at a time.
	loaders = 64
	// countedPlayers is about how many have a read counted at each age.
	countedPlayers = 1000
)

// Backfill brings the stores to just short of an age, and opens a window there.
func (w *Workload) Backfill(ctx context.Context, age int, operations int64, step progress.Steps) error {
	if err := w.CloseWindow(ctx); err != nil { // whose writes are the last age's
		return err
	}
	w.age = age
	return w.Feed.Backfill(ctx, age, operations, step)
}

// load plays a week at a time, with a flush between.
func (w *Workload) load(
	ctx context.Context, to workload.Backend, from, until units.Time, advance progress.Advance,
) error {
	ends := w.SliceEnds(max(from, w.Start), until)
	w.loadEnd, w.heldAt = until, w.HeldAt(until)
	advance = progress.ShareOf(int64(len(ends)*len(to.Stored)*w.Players()), w.Players(), advance)
	for _, end := range ends {
		for _, stored := range to.Stored {
			v := w.variants[stored]
			v.lags, v.timedFor = w.LagsBefore(until, v.period), 0
			err := workload.EachHistory(ctx, loaders, w.source, end,
				func(ctx context.Context, _, player int, history []traffic.Delivery) error {
					defer advance(1)
					return w.playCounting(ctx, v, player, history, min(from, w.heldAt(player)),
						min(end, w.heldAt(player)),
						true)
				})
			if err == nil {
				err = w.removeExpired(ctx, v, end)
			}
			if err != nil {
				return fmt.Errorf("loading %s: %w", v.Name, err)
			}
		}
		from = end
		if to.Database != nil {
			if err := to.Database.Commit(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// playCounting stops on the way to count a read, at the player's own point in the variant's last period.
func (w *Workload) playCounting(
	ctx context.Context, v *variant, player int, history []traffic.Delivery, from, to units.Time, loading bool,
) error {
	at := w.loadEnd.Add(-1 - v.lags.Of(player))
	if w.isKept && w.age == len(w.AgeEnds)-1 { // whose window is never closed
		at = min(at, w.heldAt(player)-1)
	}
	sampleOrder := float64(xxh3.HashString(w.source.Name(player))>>32) / (1 << 32)
	if !loading && to == w.AgeEnds[w.age] && at >= w.heldAt(player) { // which timed writes may have passed
		at = max(at, from)
	}
	if sampleOrder*float64(w.share.Population()) < countedPlayers && at >= from && at < to && len(history) > 0 &&
		history[0].At < at {
		var usage meter.Usage
		if err := w.play(ctx, v, player, history, from, at, loading); err != nil {
			return err
		}
		if _, err := w.read(ctx, v, player, at, &usage, loading); err != nil {
			return err
		}
		v.count(&v.reads[w.age], usage)
		from = at
	}
	return w.play(ctx, v, player, history, from, to, loading)
}
