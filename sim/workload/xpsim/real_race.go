package xpsim

import (
	"grind/reports/result"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// racesForReal reports whether racing deliveries really overlap, as they do on a service. No simulation can tell how
// such a race has ended.
func (v *variant) racesForReal() bool {
	return v.races && v.backend != nil && v.backend.Service != nil
}

// withoutRaces returns the same design for a simulation in which deliveries take turns.
func (v *variant) withoutRaces() *variant {
	return &variant{
		kind: v.kind, settings: v.settings, design: v.design, requests: v.requests, roller: v.roller,
		changeAt: v.changeAt, changedDesign: v.changedDesign,
	}
}

// blameRealRace makes races the cause of an example, if the grants that raced can account for the XP that is missing.
// It names a grant only if that one is all that is missing.
func (w *Workload) blameRealRace(example *result.Example, history []traffic.Delivery, player int, missing int64) {
	var raced int64
	for moment := range workload.Moments(history) {
		for _, d := range moment {
			if len(moment) == 1 || d.Mini != example.Mini {
				continue
			}
			raced += d.Amount
			if d.Amount == missing {
				example.EventID = w.source.EventName(player, d.ID)
				example.Amount = d.Amount
				example.OccurredAt = d.Time
				example.DeliveredAt = d.At
			}
		}
	}
	if missing > 0 && missing <= raced {
		example.Cause = result.Race
	}
}
