package customsim

import (
	"maps"
	"slices"

	"github.com/google/uuid"

	"grind/reports/result"
	"grind/units"
)

// mostAltered bounds the batches whose every combination is tried. With more, one would often fit by chance.
const mostAltered = 8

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
		for range len(e.Arrivals) - acknowledged[e.ID] {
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
// Of too many batches to combine, it tries all together and each alone.
func (q *inquiry) tryAltering(cause result.Cause, detail string, batches [][]int, usual func(i int) int, by int) {
	try := func(isAltered func(batch int) bool) {
		change := make([]int, len(q.events))
		for n, batch := range batches {
			for i := 0; i < len(batch) && isAltered(n); i++ {
				change[batch[i]] += by
			}
		}
		q.tryCounting(cause, detail, func(i int) int { return usual(i) + change[i] })
	}
	if len(batches) <= mostAltered {
		for chosen := 1; chosen < 1<<len(batches) && !q.has(cause) && chosen*len(q.events) <= mostSteps; chosen++ {
			try(func(batch int) bool { return chosen>>batch&1 == 1 })
		}
		return
	}
	try(func(int) bool { return true })
	for alone := 0; alone < len(batches) && !q.has(cause) && alone*len(q.events) <= mostSteps; alone++ {
		try(func(batch int) bool { return batch == alone })
	}
}
