package oracle

import (
	"slices"

	"grind/service/custom"
	"grind/units"
)

// ExpirySlack is how far from the edge of a window an event may go either way. CQL counts a TTL in whole seconds.
const ExpirySlack = units.Second

// Counts reports whether an event happened within the window, if there is one.
func (truth Own) Counts(e Valued) bool { return truth.Within == 0 || e.Time > truth.edge() }

func (truth Own) edge() units.Time { return truth.Now.Add(-truth.Within) }

// LifeStart gives the moment from which a store counts an event's lifetime.
type LifeStart func(Valued) units.Time

// LifeStarts returns each sound way to count a lifetime. They differ only for an event that came late, or came again.
func LifeStarts(lifetime units.Duration) []LifeStart {
	lastArrival := func(e Valued) units.Time { return e.Arrivals[len(e.Arrivals)-1] }
	return []LifeStart{
		func(e Valued) units.Time { return e.Time },
		func(e Valued) units.Time { return e.Arrivals[0] },
		lastArrival,
		// A redelivery is written only if the row has expired.
		func(e Valued) units.Time {
			written := e.Arrivals[0]
			for _, again := range e.Arrivals[1:] {
				if again.Sub(written) >= lifetime {
					written = again
				}
			}
			return written
		},
		// A write is given the life that its event has left, but at least a second.
		func(e Valued) units.Time { return max(e.Time, lastArrival(e).Add(units.Second-lifetime)) },
	}
}

// fitsWindow reports whether an answer is right by one of those.
func (truth Own) fitsWindow(events []Valued, m OwnMistake) bool {
	if truth.Within == 0 {
		return false
	}
	earliest := truth.edge().Add(-ExpirySlack)
	latest := truth.edge().Add(ExpirySlack)
	if truth.Op == custom.Max || truth.Op == custom.Latest {
		return truth.fitsOneEvent(events, m, earliest, latest)
	}
	for _, start := range LifeStarts(truth.Within) {
		edges := []units.Time{earliest}
		for _, e := range events {
			if at := start(e); at > earliest && at <= latest {
				edges = append(edges, at)
			}
		}
		slices.Sort(edges)
		for _, edge := range slices.Compact(edges) {
			if truth.tallyOf(events, func(e Valued) bool { return start(e) > edge }).Gives(m.Actual, m.Rows) {
				return true
			}
		}
	}
	return false
}

// fitsOneEvent is for the folds that pick one event. That may be any which could still be alive, unless one that must
// count beats it.
func (truth Own) fitsOneEvent(events []Valued, m OwnMistake, earliest, latest units.Time) bool {
	certain := truth.tallyOf(events, func(e Valued) bool { return e.Time > latest })
	return certain.Gives(m.Actual, m.Rows) || slices.ContainsFunc(events, func(e Valued) bool {
		if e.Time > latest || max(e.Time, slices.Max(e.Arrivals)) <= earliest {
			return false
		}
		with := certain.Clone()
		with.Add(e)
		return with.Gives(m.Actual, m.Rows)
	})
}
