// Package customsim is the workload for designs of the user's own. grind cannot know what their statements do, so
// nothing is simulated and nothing is loaded in bulk: every delivery and every job goes through the design's own steps,
// on its real store, and costs are counted as they come back.
package customsim

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"grind/scenarios/config"
	"grind/service/custom"
	"grind/service/store"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// Workload is one scenario over one source of traffic.
type Workload struct {
	*workload.Feed
	source   *traffic.Own
	share    traffic.Share // of all the players
	prefix   string
	variants []*variant
	age      int        // the number of the age that is being loaded or timed
	loadEnd  units.Time // just short of that age
	heldAt   func(player int) units.Time
	// isExternal is set if another tool sends the traffic, and isKept if the rows are being loaded to be kept.
	isExternal, isKept bool

	// What Simulate finds.
	// repeated has the events that are delivered more than once, if deliveries keep no order.
	repeated map[uuid.UUID]bool
	arrivals *workload.Arrivals
	since    []units.Time // when each player's account began
	samples  []*custom.Event
}

type variant struct {
	*workload.FeedTarget
	design *custom.Design
	engine custom.Engine
	period units.Duration // of its job, or 0
	lags   workload.Lags  // of its counted reads, before the load's end
	// prefix keeps its players and events apart from any other variant's or run's on a service.
	prefix string
	// lifetimes are those of its rows that expire, as custom.Expirer gives them.
	lifetimes []units.Duration

	mu     sync.Mutex
	reads  []workload.Costs // by age
	writes []workload.Costs // the same, from the start
	job    workload.Costs
	audit  *findings
	// timedFor is how far into the open window its timed writes have come.
	timedFor units.Duration
	// clock is how far its writes and job have come, when no window is open.
	clock units.Time

	// played is nil unless there are faults. unjudged counts the answers that they have left in too much doubt.
	played   *playLog
	unjudged atomic.Int64
}

// New prepares a resolved scenario. Nothing is played yet. The prefix must be unique to the run.
func New(s *config.Scenario, source traffic.Source, prefix string) (*Workload, error) {
	own := traffic.NewOwn(source, s.Traffic, s.Seed)
	w := &Workload{Feed: workload.NewFeed(s, own), source: own, share: traffic.AsShare(source), prefix: prefix}
	w.Load = w.load
	w.repeated = map[uuid.UUID]bool{}
	for _, t := range w.Targets {
		design, err := s.OwnDesign(t.Variant)
		if err != nil {
			return nil, err
		}
		design.Start = w.Start
		design.End = w.End.Add(s.Traffic.Delivery.Max + design.Grace)
		v := &variant{
			FeedTarget: t, design: design, reads: make([]workload.Costs, len(w.AgeEnds)),
			writes: make([]workload.Costs, len(w.AgeEnds)),
		}
		if t.Period != nil {
			v.period = *t.Period
			w.Periods = append(w.Periods, *t.Period)
			design.End = design.End.Add(v.period)
		}
		if len(s.Faults) > 0 {
			v.played = newPlayLog()
		}
		w.bind(v)
		w.variants = append(w.variants, v)
	}
	return w, nil
}

// StoreSpec says what a stored variant asks of its store.
func (w *Workload) StoreSpec(stored int) store.Variant {
	return store.Holding(w.variants[stored].design)
}

// Attach gives some stored variants their store.
func (w *Workload) Attach(p workload.Backend) {
	for slot := range w.Join(p) {
		v := w.variants[p.Stored[slot]]
		v.engine = p.Web
		v.prefix = fmt.Sprint(w.prefix, p.Stored[slot]+1, "_")
		if w.isExternal { // and so the only variant
			v.prefix = w.prefix
		}
		if p.Web == nil {
			v.engine = p.Database.(custom.Database).Own(slot)
			v.prefix = "" // the scenario has been checked
		}
		if expirer, is := v.engine.(custom.Expirer); is {
			v.lifetimes = expirer.Lifetimes()
		}
	}
}

func (w *Workload) call(v *variant, player int, now units.Time) *custom.Call {
	call := &custom.Call{Player: v.prefix + w.source.Name(player), Since: now, Now: now}
	if player >= 0 { // and not a guest
		call.Since = w.since[player]
	}
	return call
}

// play makes a player's deliveries and runs their jobs, with from <= time < to. At one moment the job comes first.
func (w *Workload) play(
	ctx context.Context, v *variant, player int, history []traffic.Delivery, from, to units.Time, loading bool,
) error {
	jobs := slices.DeleteFunc(v.Job.Runs(player, history), func(due units.Time) bool { return due < from || due >= to })
	for _, due := range append(jobs, to) {
		for moment := range workload.Moments(traffic.Between(history, from, due)) {
			if err := w.deliver(ctx, v, player, moment, loading); err != nil {
				return err
			}
			v.Entries.Add(workload.Distinct(moment))
		}
		from = due
		if due < to {
			call := w.call(v, player, due)
			call.Loading = loading
			if err := v.runJob(ctx, call); err != nil {
				return err
			}
		}
	}
	return nil
}

// Examine returns what the store says that some reads of the open window cost it, and how many they were.
func (w *Workload) Examine(ctx context.Context, stored int) (cost store.ReadCost, reads int64, err error) {
	v := w.variants[stored]
	cost, err = v.Backend.Database.(custom.Database).ExamineOwn(ctx, v.Slot, func(ctx context.Context) (err error) {
		reads, err = w.ReadSome(func(about *traffic.Addressed, n int) error {
			_, err := v.Read(ctx, about, n)
			return err
		})
		return err
	})
	return cost, reads, err
}
