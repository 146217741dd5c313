package customsim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"grind/input"
	"grind/service/custom"
	"grind/service/meter"
	"grind/service/redelivery"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// Simulate has nothing to simulate. It looks the traffic over, has each server look at the statements with the
// traffic's extremes, and tries each design once, so that whatever a server would refuse is refused before any load.
func (w *Workload) Simulate(ctx context.Context, advance progress.Advance) error {
	if err := w.survey(ctx, advance); err != nil {
		return err
	}
	var refusals []error
	for _, v := range w.variants {
		calls := make([]custom.Call, len(w.samples))
		for i := range calls {
			calls[i] = *w.trialCall(v, "trial", w.samples[i])
		}
		err := v.design.Prepare(ctx, v.engine, calls)
		if err == nil && !w.isExternal {
			_, err = w.try(ctx, v, "trial", 1)
		}
		if err == nil && w.Scenario.Saturation != nil {
			err = v.admitsGuests(ctx, &calls[0])
		}
		refusals = append(refusals, err)
	}
	return errors.Join(refusals...)
}

// survey finds when each account began, and some events to try the designs with: a usual one, and then one with the
// least of every field and one with the most.
func (w *Workload) survey(ctx context.Context, advance progress.Advance) error {
	var mu sync.Mutex
	var least, most *custom.Event
	w.arrivals, w.since = workload.NewArrivals(w.graces()...), make([]units.Time, w.Players())
	total := 0.0
	expect := w.variants[0].design.Expect
	isAudited := false
	err := workload.EachHistory(ctx, workload.Workers(), w.source, units.Forever,
		func(_ context.Context, _, player int, history []traffic.Delivery) error {
			defer advance(1)
			events := w.events(history)
			mu.Lock()
			defer mu.Unlock()
			w.arrivals.Add(history)
			w.noteRepeats(history)
			w.since[player] = w.End - 1
			for _, e := range events {
				isAudited = isAudited || expect.Within == 0 || w.End.Sub(e.Time) <= expect.Within
				w.since[player] = min(w.since[player], e.Time)
				if least == nil {
					least = &custom.Event{ID: e.ID, Time: w.Start, Values: slices.Clone(e.Values)}
					most = &custom.Event{ID: e.ID, Time: w.End - 1, Values: slices.Clone(e.Values)}
				}
				for i, value := range e.Values {
					if value.Above(most.Values[i]) {
						most.Values[i] = value
					} else if least.Values[i].Above(value) {
						least.Values[i] = value
					}
					if expect.Op == custom.Sum && w.source.Fields[i].Name == expect.Of.Name {
						total += math.Abs(value.Number())
					}
				}
			}
			return nil
		})
	switch {
	case err != nil:
		return err
	case least == nil:
		return input.Errorf("the traffic has no events: play more players or weeks")
	case !isAudited && !w.isShared():
		return input.Errorf("no event happens in the last %s of the traffic, "+
			"so under expect.within every answer should be empty and "+
			"the audit would show nothing: play more players", expect.Within)
	case total > 1e18:
		return input.Errorf("the values of %s add up to more than 10^18", expect.Of.Name)
	}
	w.samples = []*custom.Event{w.usualEvent(), least, most}
	return nil
}

// noteRepeats is for traffic that will be sent in no order.
func (w *Workload) noteRepeats(history []traffic.Delivery) {
	if len(w.Scenario.Faults) == 0 && !w.isExternal {
		return
	}
	for i := range history {
		if history[i].Repeat {
			w.repeated[history[i].ID] = true
		}
	}
}

func (w *Workload) graces() (all []units.Duration) {
	for _, v := range w.variants {
		all = append(all, v.design.Grace)
	}
	return all
}

func (w *Workload) events(history []traffic.Delivery) []*custom.Event {
	events := make([]*custom.Event, len(history))
	for i := range history {
		events[i] = w.source.Event(&history[i].Event)
	}
	return events
}

// usualEvent is the first that has no number at 0, which could be doubled unseen; or else the last.
func (w *Workload) usualEvent() (usual *custom.Event) {
	for player := range w.Players() {
		history, _ := w.source.History(player, units.Forever, nil) // which has just been read
		for _, usual = range w.events(history) {
			if !slices.Contains(usual.Values, custom.IntOf(0)) && !slices.Contains(usual.Values, custom.FloatOf(0)) {
				return usual
			}
		}
		if usual != nil && player > 100 {
			break
		}
	}
	return usual
}

// trialCall is a delivery to a player who is not in the traffic, with an id of its own.
func (w *Workload) trialCall(v *variant, name string, e *custom.Event) *custom.Call {
	player, event := cmp.Or(v.prefix, w.prefix)+name, *e
	if w.share.First > 0 { // each worker has its own
		player += fmt.Sprint(w.share.First)
	}
	scramble(&event, player)
	return &custom.Call{Player: player, Since: e.Time, Now: e.Time, Event: &event}
}

// try delivers the usual event so many times to a new player, runs their job, and returns what they then read.
func (w *Workload) try(ctx context.Context, v *variant, name string, deliveries int) (*custom.Fold, error) {
	var usage meter.Usage
	var err error
	call := w.trialCall(v, name, w.samples[0])
	var answer *custom.Fold
	for n := 0; n < deliveries && err == nil; n++ {
		call.Repeat = n > 0
		err = v.sendWrite(ctx, call, &usage)
		call.Now = call.Now.Add(units.Second)
	}
	call.Event, call.Repeat = nil, false
	if err == nil && v.period > 0 {
		due := call.Now.Add(v.design.Grace).Next(v.period)
		// A read that is judged must come while its event still counts.
		if within := v.design.Expect.Within; name == "trial" || within == 0 ||
			due.Sub(w.samples[0].Time) < within-units.Second {
			call.Now = due
			err = v.sendJob(ctx, call, &usage)
		}
	}
	if err == nil && name != "trial" {
		err = pause(ctx, v.Settle)
	}
	if err == nil {
		answer, err = v.sendRead(ctx, call, &usage)
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return answer, err
	case errors.As(err, new(*redelivery.Transient)), // the store is failing, or a service may just not be there
		v.Store.IsService() && !input.IsBad(err) && usage.BytesRead == 0:
		return nil, fmt.Errorf("trying %s on %s: %w", v.Name, v.Store, err)
	}
	return nil, input.Errorf("%w", err)
}

// admitsGuests refuses a search whose guests, who repeat real events under other names and ids, could take real rows'
// places.
func (v *variant) admitsGuests(ctx context.Context, call *custom.Call) error {
	for _, step := range v.design.Steps() {
		facts, err := v.design.Inspect(ctx, step, call)
		if err != nil {
			return err
		}
		for _, write := range facts.Writes {
			keys := keyStats{params: step.Params}
			if write.Overwrites && !write.Fresh && !keys.uses(slices.Concat(write.Partition, write.Key),
				func(p custom.Param) bool { return p.IsPlayer() || p.IsEventID() }) {
				return step.Errorf("the key of %s has neither the player nor the event's id, "+
					"so a search's extra writes would overwrite real rows", write.Table)
			}
		}
	}
	return nil
}
