// Package profilesim is the profile workload: it joins what players do in a social game, the profile designs and the
// oracle. Players do not affect each other, so everything here works one player at a time.
package profilesim

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"grind/scenarios/config"
	"grind/service/profile"
	"grind/service/store"
	"grind/sim/load"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// Workload is one scenario.
type Workload struct {
	*workload.Feed
	source   *source
	clock    load.Clock
	variants []*variant
	stored   []*variant
	// simulated goes by design, since variants that differ in how they read hold the same documents.
	simulated map[profile.Layout]*simStats
	arrivals  *workload.Arrivals
	age       int // that is being timed
}

type variant struct {
	config.Variant
	layout profile.Layout
	// service is what a player calls, and primary what is really stored. Both are nil on the memory store.
	service, primary profile.Service
	timings          []*timing // by age
	measured         *findings
}

// New prepares a workload. Nothing is played yet. The setup's clock times the building of indexes.
func New(setup workload.Setup) (*Workload, error) {
	source, err := newSource(setup)
	if err != nil {
		return nil, err
	}
	w := &Workload{
		Feed: workload.NewFeed(setup.Scenario, source.Source), source: source, clock: setup.Clock,
		simulated: map[profile.Layout]*simStats{},
	}
	w.Load = w.load
	for _, spec := range setup.Scenario.Variants {
		spec.BuildIndex = spec.BuildIndex && setup.Worker == 0 // the workers share one index
		v := &variant{Variant: spec, layout: profile.Layout(spec.Design)}
		for range w.AgeEnds {
			v.timings = append(v.timings, &timing{})
		}
		w.simulated[v.layout] = &simStats{Ages: make([]ageStats, len(w.AgeEnds))}
		w.variants = append(w.variants, v)
		if spec.Store != store.Memory {
			w.stored = append(w.stored, v)
		}
	}
	return w, nil
}

// StoreSpec says what a stored variant asks of its store.
func (w *Workload) StoreSpec(stored int) store.Variant {
	return store.Holding(w.stored[stored].layout)
}

// Need counts on compaction holding much of the data twice.
func (w *Workload) Need(embedded int) workload.Need {
	each := 60 + w.source.imageBytes
	deliveries := w.source.Size()
	return workload.Need{
		MemoryBytes: w.source.heaviestPlayer * int64(min(w.Callers(), w.Players())),
		DiskBytes:   deliveries * each * int64(embedded) * 3 / 2,
		Time:        time.Duration(deliveries * int64(embedded) * (1500 + 10*each)),
	}
}

// Attach gives some stored variants their store.
func (w *Workload) Attach(p workload.Backend) {
	for slot, t := range w.Join(p) {
		v := w.stored[p.Stored[slot]]
		if p.Service != nil {
			v.service = p.Service.Profiles()
			v.primary = p.Service.Profiles()
		} else {
			documents := p.Database.(profile.Database) // the scenario has been checked
			v.service = profile.NewService(v.layout, documents.Profiles(slot, v.ReadFrom == config.Secondary))
			v.primary = profile.NewService(v.layout, documents.Profiles(slot, false))
		}
		w.watch(v, t)
		// Each request is atomic, so only those that really overlap can race.
		races := p.Service != nil && w.Scenario.Traffic.Races > 0
		t.DeliverMoment = func(ctx context.Context, player int, moment []traffic.Delivery) error {
			v.timings[w.age].operated()
			return workload.Send(moment, races, func(d traffic.Delivery) error {
				_, err := act(ctx, v.service, w.source.Name(player),
					new(w.source.Action(w.source.Name(player), &d.Event)))
				return err
			})
		}
	}
}

// Backfill brings the real stores to just short of an age, and opens a window there.
func (w *Workload) Backfill(ctx context.Context, age int, operations int64, step progress.Steps) error {
	w.age = age
	return w.Feed.Backfill(ctx, age, operations, step)
}

// Resume implements workload.Keeper.
func (w *Workload) Resume(ctx context.Context, bookmark json.RawMessage) error {
	w.age = len(w.AgeEnds) - 1
	return w.Feed.Resume(ctx, bookmark)
}

// act makes one delivery. The refusal of a full document is an answer, after which the item is never sent again.
func act(ctx context.Context, s profile.Service, player string, a *traffic.Action) (refused bool, err error) {
	if a.IsChange() {
		return false, s.Change(ctx, player, a.Change)
	}
	if err = s.Append(ctx, a.List, a.Item); errors.Is(err, profile.ErrTooLarge) {
		return true, nil
	}
	return false, err
}

// The kinds of read, of which a run makes equal numbers, beside each player's read of what they have just written.
const (
	readProfile = iota
	readEncounters
	readMagazine
	kindsOfRead
)

// Examine returns what the store says that some reads of the open window cost it, and how many they were.
func (w *Workload) Examine(ctx context.Context, stored int) (cost store.ReadCost, reads int64, err error) {
	t := w.Targets[stored]
	cost, err = t.Backend.Database.(profile.Database).ExamineProfiles(ctx, t.Slot,
		func(documents profile.Store) (err error) {
			examined := profile.NewService(w.stored[stored].layout, documents)
			reads, err = w.ReadSome(func(about *traffic.Addressed, n int) error {
				_, err := w.read(ctx, examined, about, n)
				return err
			})
			return err
		})
	return cost, reads, err
}
