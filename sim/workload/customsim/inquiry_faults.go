package customsim

import (
	"maps"
	"slices"

	"github.com/google/uuid"

	"grind/reports/result"
	"grind/units"
)

// mostAltered bounds the parts of an answer that are tried in pairs. With more, some pair would fit by chance.
const mostAltered = 12

// tryFaults looks for a cause in what the injected faults did to the player's writes and visits.
func (q *inquiry) tryFaults(v *variant) {
	acknowledged := map[uuid.UUID]int{}
	firstAcknowledged := map[uuid.UUID]units.Time{}
	for _, a := range v.played.attempts[q.Player] {
		if a.isAcknowledged {
			acknowledged[a.ID]++
			if acknowledged[a.ID] == 1 {
				firstAcknowledged[a.ID] = a.ended
			}
		}
	}

	// An attempt that had no answer may have landed, or not.
	var unanswered [][]int
	for i, e := range q.events {
		if len(e.Arrivals) > acknowledged[e.ID] {
			unanswered = append(unanswered, []int{i})
		}
	}
	timesAcknowledged := func(i int) int { return acknowledged[q.events[i].ID] }
	q.tryCounting(result.Redelivery, "", timesAcknowledged)
	q.tryAltering(result.Redelivery, "", unanswered, timesAcknowledged, +1)

	if v.period == 0 {
		return
	}
	q.tryWithout(result.BehindCut, "", func(i int) bool {
		e := q.events[i]
		return firstAcknowledged[e.ID] >= v.dueAt(e.Time, e.Time)
	})
	once := func(int) int { return 1 }
	disturbed := q.disturbedBatches(v)
	q.tryAltering(result.UnsafeJob, "counted twice", disturbed, once, +1)
	q.tryAltering(result.UnsafeJob, "lost", disturbed, once, -1)
}

// disturbedBatches returns, for each visit that was cut short or made twice, the events that were new to it.
func (q *inquiry) disturbedBatches(v *variant) [][]int {
	visits := v.played.visits[q.Player]
	byVisit := map[int][]int{}
	for i, e := range q.events {
		due := v.dueAt(e.Time, e.Arrivals[0])
		first := slices.IndexFunc(visits, func(made visit) bool { return made.at >= due })
		if first >= 0 && visits[first].isDisturbed {
			byVisit[first] = append(byVisit[first], i)
		}
	}
	var batches [][]int
	for _, first := range slices.Sorted(maps.Keys(byVisit)) {
		batches = append(batches, byVisit[first])
	}
	return batches
}

// tryAltering notes a cause if the answer comes of counting some batches of events once more, or once less, than usual.
// It tries all the batches, each alone, and each pair.
func (q *inquiry) tryAltering(cause result.Cause, detail string, batches [][]int, usual func(i int) int, by int) {
	try := func(altered []int) {
		if q.has(cause) {
			return
		}
		q.tryCounting(cause, detail, func(i int) int {
			if slices.Contains(altered, i) {
				return usual(i) + by
			}
			return usual(i)
		})
	}
	if len(batches) == 0 {
		return
	}
	try(slices.Concat(batches...))
	if len(batches) > mostAltered {
		return
	}
	for i, batch := range batches {
		try(batch)
		for _, other := range batches[:i] {
			try(slices.Concat(batch, other))
		}
	}
}
