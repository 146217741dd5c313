package profilesim

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"grind/scenarios/config"
	"grind/service/profile"
	"grind/service/store/memcached"
	"grind/sim/answers"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// timing is what a variant's timed turns at one age show beside latency.
type timing struct {
	open, building          atomic.Bool // a turn is being timed; an index is being built
	operations, duringBuild atomic.Int64

	mu   sync.Mutex
	seen []sighting // in the open turn

	readBacks, stale int64
	hits, misses     int64
	builds           int64
	buildTime        time.Duration
}

// sighting is what a player saw straight after a write.
type sighting struct {
	written *traffic.Addressed
	changes int64 // that their profile showed
	items   []profile.Item
}

func (t *timing) operated() {
	if t.open.Load() {
		t.operations.Add(1)
		if t.building.Load() {
			t.duringBuild.Add(1)
		}
	}
}

// noteSighting only keeps it, to be judged when nothing is being timed.
func (t *timing) noteSighting(seen sighting) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seen = append(t.seen, seen)
}

// indexBuilder is a store that can build an index while it serves.
type indexBuilder interface {
	BuildIndex(ctx context.Context, variant int) error
	DropIndex(ctx context.Context, variant int) error
}

// watch puts any cache in front of a variant, and has its turns look for stale reads and build any index.
func (w *Workload) watch(v *variant, t *workload.FeedTarget) {
	var cache *memcached.Profiles
	if v.Cache == config.Memcached {
		cache = t.Backend.Cache.InFrontOf(v.service, v.Name)
		v.service = cache
	}
	if cache != nil || v.ReadFrom == config.Secondary {
		t.Lag = answers.AnyLag
	}
	t.ReadsBack = true
	t.Read = func(ctx context.Context, about *traffic.Addressed, n int) (answers.Answer, error) {
		timed := v.timings[w.age]
		timed.operated()
		found, err := w.read(ctx, v.service, about, n)
		if err == nil && n == workload.ReadBack && !about.Repeat && timed.open.Load() {
			timed.noteSighting(sighting{about, found.counters.Changes, found.items})
		}
		return found, err
	}
	t.Rehearses = cache != nil // so that it is warm, as it is for a player in the middle of a session
	t.Begin = func(ctx context.Context) func() error {
		timed := v.timings[w.age]
		stopBuilding := func() error { return nil }
		if cache != nil {
			cache.Hits.Store(0)
			cache.Misses.Store(0)
		}
		if v.BuildIndex {
			stopBuilding = w.keepBuilding(ctx, t.Backend.Database.(indexBuilder), t.Slot, timed)
		}
		timed.open.Store(true)
		return func() error {
			timed.open.Store(false)
			if cache != nil {
				timed.hits += cache.Hits.Load()
				timed.misses += cache.Misses.Load()
			}
			return errors.Join(stopBuilding(), w.judge(v, timed))
		}
	}
}

// keepBuilding builds an index and drops it, over and over.
// Stopping waits for the last, which no other variant then feels.
func (w *Workload) keepBuilding(
	ctx context.Context, builder indexBuilder, slot int, timed *timing,
) (stop func() error) {
	var stopped atomic.Bool
	ended := make(chan error)
	go func() {
		var err error
		for err == nil && !stopped.Load() {
			began := w.clock.Now()
			timed.building.Store(true)
			err = builder.BuildIndex(ctx, slot)
			timed.building.Store(false)
			if err == nil {
				timed.builds++
				timed.buildTime += w.clock.Now().Sub(began)
				err = builder.DropIndex(ctx, slot)
			}
		}
		ended <- err
	}()
	return func() error {
		stopped.Store(true)
		return <-ended
	}
}

func (w *Workload) judge(v *variant, timed *timing) error {
	changed := map[int][]traffic.Delivery{} // each player's first deliveries of changes
	for _, seen := range timed.seen {
		d := seen.written
		a := w.source.Action(w.source.Name(d.Player), &d.Event)
		fresh := slices.ContainsFunc(seen.items, func(item profile.Item) bool { return item.ID == d.ID })
		if a.IsChange() {
			if changed[d.Player] == nil {
				history, err := w.source.History(d.Player, w.AgeEnds[w.age], nil)
				if err != nil {
					return err
				}
				name := w.source.Name(d.Player)
				changed[d.Player] = slices.DeleteFunc(history, func(d traffic.Delivery) bool {
					return d.Repeat || !new(w.source.Action(name, &d.Event)).IsChange()
				})
			}
			fresh = seen.changes >= int64(len(traffic.Before(changed[d.Player], d.At+1)))
		} else if !fresh && v.layout.Kind().OneDocument &&
			a.List.DocumentBytes(append(seen.items, a.Item)) > profile.MaxDocumentBytes {
			continue // it was refused
		}
		timed.readBacks++
		if !fresh {
			timed.stale++
		}
	}
	timed.seen = nil
	return nil
}
