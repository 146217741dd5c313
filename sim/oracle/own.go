package oracle

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"grind/service/custom"
	"grind/units"
)

// Own is the truth about one player under a user's expect: a fold of their events, each counted once. It does its own
// arithmetic, so that a fault in the folding of a design's rows cannot cancel out.
type Own struct {
	*custom.Expect
	// Events is those of each group, in the order in which they first arrived.
	Events map[string][]Valued
	// Now is when the answer is read. It matters only with a window.
	Now units.Time

	fields []custom.Field
}

// Valued is an event with the value that is folded, and each time at which it was delivered.
type Valued struct {
	*custom.Event
	Value    custom.Value
	Arrivals []units.Time
}

// OwnTruth is for events that are delivered as they happen, and read just after the last.
func OwnTruth(expect *custom.Expect, fields []custom.Field, delivered []*custom.Event) Own {
	arrivals := make([]units.Time, len(delivered))
	now := units.Beginning
	for i, e := range delivered {
		arrivals[i], now = e.Time, max(now, e.Time)
	}
	return OwnTruthAt(now, expect, fields, delivered, arrivals)
}

// OwnTruthAt takes every delivery in order, with the time of each, and the fields that each has values for.
func OwnTruthAt(
	now units.Time, expect *custom.Expect, fields []custom.Field, delivered []*custom.Event, arrivals []units.Time,
) Own {
	type place struct {
		key   string
		index int
	}
	truth := Own{Expect: expect, Events: map[string][]Valued{}, Now: now, fields: fields}
	places := make(map[uuid.UUID]place, len(delivered))
	for i, e := range delivered {
		if first, isRepeat := places[e.ID]; isRepeat {
			known := &truth.Events[first.key][first.index]
			known.Arrivals = append(known.Arrivals, arrivals[i])
			continue
		}
		key := truth.groupOf(e)
		places[e.ID] = place{key, len(truth.Events[key])}
		truth.Events[key] = append(truth.Events[key], truth.valued(e, arrivals[i:i+1:i+1]))
	}
	return truth
}

func (truth Own) valueOf(e *custom.Event, wanted custom.Field) custom.Value {
	return e.Values[slices.IndexFunc(truth.fields, func(f custom.Field) bool {
		return f.Name == wanted.Name
	})].Canonical()
}

func (truth Own) groupOf(e *custom.Event) (key string) {
	for i, field := range truth.By {
		if i > 0 {
			key += "\x00"
		}
		key += truth.valueOf(e, field).String()
	}
	return key
}

func (truth Own) valued(e *custom.Event, arrivals []units.Time) Valued {
	if truth.Op == custom.Count {
		return Valued{e, custom.IntOf(1), arrivals}
	}
	return Valued{e, truth.valueOf(e, truth.Of), arrivals}
}

// AddNew takes in the first delivery of an event.
func (truth Own) AddNew(e *custom.Event, arrival units.Time) {
	key := truth.groupOf(e)
	truth.Events[key] = append(truth.Events[key], truth.valued(e, []units.Time{arrival}))
}

// AddRepeat takes in another delivery of an event, which changes nothing but when the event may expire.
func (truth Own) AddRepeat(e *custom.Event, arrival units.Time) {
	if truth.Within == 0 {
		return
	}
	key := truth.groupOf(e)
	events := slices.Clone(truth.Events[key]) // which clones may share
	if i := slices.IndexFunc(events, func(known Valued) bool { return known.ID == e.ID }); i >= 0 {
		events[i].Arrivals = append(slices.Clip(events[i].Arrivals), arrival)
		truth.Events[key] = events
	}
}

// Clone returns a copy that can be added to.
func (truth Own) Clone() Own {
	truth.Events = maps.Clone(truth.Events)
	for key, events := range truth.Events {
		truth.Events[key] = slices.Clip(events)
	}
	return truth
}

// OwnMistake is a group whose answer is wrong. A value is Null where there is no such group, but a sum or a count is
// then 0.
type OwnMistake struct {
	// Key is as the answer spells it, for a group that has no events.
	// That may be a secret, which must be found as it was sent.
	Key              string
	Expected, Actual custom.Value
	// The expected value is of so many Events, and the actual one of so many Rows.
	Events, Rows int
}

// Judge returns the groups that an answer has wrong, by key.
func (truth Own) Judge(answer *custom.Fold) (mistakes []OwnMistake) {
	keys := slices.AppendSeq(answer.Keys(), maps.Keys(truth.Events))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		events := truth.Events[key]
		expected := truth.tallyOf(events, truth.Counts)
		m := OwnMistake{Key: key, Expected: expected.Value(), Actual: truth.NewTally().Value(), Events: expected.events}
		if group := answer.Group(key); group != nil {
			m.Actual, m.Rows = group.Value, group.Rows
			if events == nil {
				m.Key = spelling(group.By)
			}
		}
		if !expected.Gives(m.Actual, m.Rows) && !truth.fitsWindow(events, m) {
			mistakes = append(mistakes, m)
		}
	}
	return mistakes
}

func spelling(by []custom.Value) string {
	names := make([]string, len(by))
	for i, value := range by {
		names[i] = value.String()
	}
	return strings.Join(names, "\x00")
}

func (truth Own) tallyOf(events []Valued, counts func(Valued) bool) *Tally {
	tally := truth.NewTally()
	for _, e := range events {
		if counts(e) {
			tally.Add(e)
		}
	}
	return tally
}
