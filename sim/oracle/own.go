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
	valueOf := func(e *custom.Event, wanted custom.Field) custom.Value {
		return e.Values[slices.IndexFunc(fields, func(f custom.Field) bool {
			return f.Name == wanted.Name
		})].Canonical()
	}
	type place struct {
		key   string
		index int
	}
	truth := Own{Expect: expect, Events: map[string][]Valued{}, Now: now}
	places := make(map[uuid.UUID]place, len(delivered))
	names := make([]string, len(expect.By))
	for i, e := range delivered {
		if first, isRepeat := places[e.ID]; isRepeat {
			known := &truth.Events[first.key][first.index]
			known.Arrivals = append(known.Arrivals, arrivals[i])
			continue
		}
		for j, field := range expect.By {
			names[j] = valueOf(e, field).String()
		}
		key := strings.Join(names, "\x00")
		value := custom.IntOf(1)
		if expect.Op != custom.Count {
			value = valueOf(e, expect.Of)
		}
		places[e.ID] = place{key, len(truth.Events[key])}
		truth.Events[key] = append(truth.Events[key], Valued{e, value, arrivals[i : i+1 : i+1]})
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
