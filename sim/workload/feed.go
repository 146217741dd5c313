package workload

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"

	"grind/reports/result"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/units"
)

// Feed takes a domain through its real stores. It loads them to just short of each age, times
// the deliveries that come next, and then makes the rest of that age's one by one.
type Feed struct {
	Timeline
	Scenario *config.Scenario
	Source   traffic.Source
	// Targets are the variants that are not on the memory store.
	Targets []*FeedTarget
	// Periods are those of any jobs. With some, Load must leave each player where HeldAt says.
	Periods []units.Duration
	// Load writes the deliveries with from <= At < to, commits them, and sets each target's Rows. It counts every
	// player once. A target that has CatchUp counts its own Entries.
	Load func(ctx context.Context, to Backend, from, until units.Time, advance progress.Advance) error

	backends []Backend
	loadedTo units.Time
	window   *window
	// isKept is set if the rows outlive the run, so that the last window is never closed.
	isKept bool
}

// FeedTarget is a target with what a Feed needs to load it and to time it.
type FeedTarget struct {
	Target
	// DeliverMoment handles a player's deliveries of one millisecond, which may race.
	DeliverMoment func(ctx context.Context, player int, moment []traffic.Delivery) error
	// CatchUp is set by a domain with jobs. It makes a player's deliveries and runs their jobs, with from <= time < to.
	CatchUp func(ctx context.Context, player int, from, to units.Time) error
	// ReadsBack is as in a Turn.
	ReadsBack bool
	// Rehearses has a round's reads made once before they are timed, to warm a cache.
	Rehearses bool
	// Begin, if it is set, comes before each timed turn, and what it returns comes after it.
	Begin func(ctx context.Context) (end func() error)
}

// NewFeed has a target for each stored variant, which the domain completes when it is attached.
func NewFeed(s *config.Scenario, source traffic.Source) *Feed {
	f := &Feed{Timeline: NewTimeline(s, source), Scenario: s, Source: source, loadedTo: units.Beginning}
	for _, v := range s.Variants {
		if v.Store != store.Memory {
			f.Targets = append(f.Targets, newFeedTarget(v))
		}
	}
	return f
}

func newFeedTarget(v config.Variant) *FeedTarget {
	t := &FeedTarget{Target: Target{Variant: v}}
	t.Write = func(ctx context.Context, d *traffic.Addressed, _ func() units.Time) error {
		return t.DeliverMoment(ctx, d.Player, []traffic.Delivery{d.Delivery})
	}
	return t
}

// Target returns a stored variant's target.
func (f *Feed) Target(stored int) *Target { return &f.Targets[stored].Target }

// Join gives some targets their backend, and returns them.
func (f *Feed) Join(p Backend) []*FeedTarget {
	f.backends = append(f.backends, p)
	for slot, t := range f.On(p) {
		t.Backend, t.Slot = p, slot
	}
	return f.On(p)
}

// On returns a backend's targets.
func (f *Feed) On(p Backend) (targets []*FeedTarget) {
	for _, stored := range p.Stored {
		targets = append(targets, f.Targets[stored])
	}
	return targets
}

// TargetOf returns a variant's target, or nil for one on the memory store.
func (f *Feed) TargetOf(name string) (stored int, _ *FeedTarget) {
	stored = slices.IndexFunc(f.Targets, func(t *FeedTarget) bool { return t.Name == name })
	if stored < 0 {
		return stored, nil
	}
	return stored, f.Targets[stored]
}

// Players is the total of the steps that count players as they go.
func (f *Feed) Players() int { return f.Source.Players() }

// Callers is how many to give work that waits for the stores.
func (f *Feed) Callers() int {
	return Callers(slices.ContainsFunc(f.Targets, func(t *FeedTarget) bool { return t.Store.IsServer() }))
}

// countedReads is about how many deliveries have their reads counted at each age, on an ordinary day.
const countedReads = 400

// IsCounted picks the deliveries whose reads are counted at an age: a sample of its last day's, so that the reads go
// where the traffic does.
func (f *Feed) IsCounted(id [16]byte, at units.Time, age int) bool {
	if end := f.AgeEnds[age]; at >= end || at < end.Add(-units.Day) {
		return false
	}
	whole := traffic.AsShare(f.Source).Source // so that workers count the reads that one process would
	aDay := float64(whole.Size()) * float64(units.Day) / float64(f.End.Sub(f.Start))
	return float64(wellMixed(id))/(1<<32) < countedReads/aDay
}

// wellMixed returns bits of an id that are evenly spread. A generated id, which is of version 8, begins with some. One
// from a file may begin with a time or a counter.
func wellMixed(id uuid.UUID) uint32 {
	if id.Version() == 8 {
		return binary.BigEndian.Uint32(id[:])
	}
	return uint32(xxh3.Hash(id[:]))
}

// Backfill brings the real stores to just short of an age, and opens a window with the writes for so many operations.
func (f *Feed) Backfill(ctx context.Context, age int, operations int64, step progress.Steps) error {
	if err := f.CloseWindow(ctx); err != nil {
		return err
	}
	win, err := f.openWindow(ctx, f.AgeEnds[age], operations)
	for i := 0; i < len(f.backends) && err == nil; i++ {
		err = step(i, func(advance progress.Advance) error {
			p := f.backends[i]
			if p.Service != nil {
				return f.deliverBetween(ctx, f.On(p), f.loadedTo, win.from, advance)
			}
			if err := f.Load(ctx, p, f.loadedTo, win.from, advance); err != nil {
				return err
			}
			for _, t := range f.On(p) {
				if t.CatchUp == nil {
					t.Entries.Add(win.loaded)
				}
			}
			if p.Database == nil {
				return nil
			}
			return p.Database.Settle(ctx)
		})
	}
	if err == nil {
		f.window, f.loadedTo = win, f.AgeEnds[age]
	}
	return err
}

// Drain delivers what the last window left, and the messages that arrive after the end.
func (f *Feed) Drain(ctx context.Context) error {
	if err := f.CloseWindow(ctx); err != nil {
		return err
	}
	return f.deliverBetween(ctx, f.Targets, f.loadedTo, units.Forever, func(int64) {})
}

func (f *Feed) deliverBetween(
	ctx context.Context, targets []*FeedTarget, from, to units.Time, advance progress.Advance,
) error {
	return EachHistory(ctx, f.Callers(), f.Source, to,
		func(ctx context.Context, _, player int, history []traffic.Delivery) error {
			defer advance(1)
			return f.deliver(ctx, targets, player, traffic.Between(history, from, to), from, to)
		})
}

// deliver makes the deliveries that a player has in a stretch of time.
func (f *Feed) deliver(
	ctx context.Context, targets []*FeedTarget, player int, deliveries []traffic.Delivery, from, to units.Time,
) error {
	for _, t := range targets {
		if t.CatchUp != nil {
			if err := t.CatchUp(ctx, player, from, to); err != nil {
				return fmt.Errorf("%s: playing %s: %w", t.Name, f.Source.Name(player), err)
			}
			continue
		}
		for moment := range Moments(deliveries) {
			if err := t.DeliverMoment(ctx, player, moment); err != nil {
				return fmt.Errorf("%s: delivering to %s: %w", t.Name, f.Source.Name(player), err)
			}
			t.Entries.Add(Distinct(moment))
		}
	}
	return nil
}

// ReportLoaded says what was really written for a variant.
func (f *Feed) ReportLoaded(r *result.Result, out *result.Variant) {
	if _, t := f.TargetOf(out.Name); t == nil {
		out.Loaded.Players = r.Traffic.Players
		out.Loaded.Entries = r.Traffic.Entries
	} else if entries := t.Entries.Load(); entries > 0 {
		out.Loaded.Players = int64(f.Players())
		out.Loaded.Entries = entries
		if held := r.Traffic.Entries - entries; f.isKept && held > 0 && t == f.Targets[0] {
			r.Notes = append(r.Notes, fmt.Sprintf("the kept dataset holds back %d of the traffic's %d events for "+
				"later runs to write, so the audit is of the rest.", held, r.Traffic.Entries))
		}
	}
}
