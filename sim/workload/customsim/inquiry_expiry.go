package customsim

import (
	"slices"

	"grind/reports/result"
	"grind/service/custom"
	"grind/sim/oracle"
	"grind/units"
)

// tryExpiry supposes that rows expire which should not, or that events count for longer than a window. A lifetime of 0
// is one that each row brings with it.
func (q *inquiry) tryExpiry(lifetimes []units.Duration) {
	for _, lifetime := range lifetimes {
		q.tryLifetime(lifetime)
		q.tryLifetimesInFields(lifetime)
		q.tryReceipts(lifetime)
	}
	if q.truth.Within > 0 {
		q.tryOutliving()
	}
}

func describeLifetime(lifetime units.Duration) string {
	if lifetime == 0 {
		return ""
	}
	return lifetime.String()
}

// tryLifetime supposes that the oldest events have gone. Where many share a row, whose life each write renews, not all
// that are older than the lifetime need have.
func (q *inquiry) tryLifetime(lifetime units.Duration) {
	edge := q.truth.Now.Add(oracle.ExpirySlack - lifetime)
	for _, start := range oracle.LifeStarts(lifetime) {
		events := newestFirst(q.truth.Events[q.Key], start)
		kept := q.keeping(events, func(kept int) bool {
			if kept == len(events) || start(events[kept]) > edge || !q.truth.Counts(events[kept]) {
				return false
			}
			if q.truth.Op != custom.Count || kept == 0 || lifetime == 0 {
				return true
			}
			// Any count that is too low would fit, so it must end at the edge, or at a pause in which a row could
			// expire.
			oldest := start(events[kept-1])
			return oldest > edge.Add(-2*oracle.ExpirySlack) ||
				oldest.Sub(start(events[kept])) >= lifetime-oracle.ExpirySlack
		})
		if kept >= 0 {
			lost := slices.DeleteFunc(events[kept:], func(e oracle.Valued) bool { return !q.truth.Counts(e) })
			q.match(result.Expired, lost[0], len(lost), describeLifetime(lifetime))
			return
		}
	}
}

// tryLifetimesInFields supposes that a field of each event is its TTL in seconds, or the date from which its lifetime
// runs.
func (q *inquiry) tryLifetimesInFields(lifetime units.Duration) {
	for field := 0; len(q.events) > 0 && field < len(q.events[0].Values); field++ {
		q.tryWithout(result.Expired, "", func(i int) bool {
			value := q.events[i].Values[field]
			if value.Kind == custom.Time {
				return units.Time(value.Int).Add(lifetime) <= q.truth.Now
			}
			isTTL := lifetime == 0 && value.Kind == custom.Int && value.Int > 0
			return isTTL && value.Int <= int64(q.truth.Now.Sub(lastArrival(q.events[i]))/units.Second)
		})
	}
}

// tryReceipts supposes that a redelivery is known for one only while a row lasts, which it does not renew.
func (q *inquiry) tryReceipts(lifetime units.Duration) {
	guesses := []units.Duration{lifetime}
	if lifetime == 0 {
		guesses = nil
		for _, e := range q.events {
			if len(e.Arrivals) > 1 && len(guesses)*len(q.events) < mostSteps {
				guesses = append(guesses, lastArrival(e).Sub(e.Arrivals[0]))
			}
		}
	}
	for _, guess := range guesses {
		q.tryCounting(result.ExpiredReceipt, describeLifetime(lifetime), func(i int) int {
			times, written := 1, q.events[i].Arrivals[0]
			for _, again := range q.events[i].Arrivals[1:] {
				if again.Sub(written) >= guess {
					times, written = times+1, again
				}
			}
			return times
		})
	}
}

// tryOutliving supposes that events from before the window still count.
func (q *inquiry) tryOutliving() {
	for _, start := range oracle.LifeStarts(q.truth.Within) {
		events := newestFirst(q.truth.Events[q.Key], start)
		kept := q.keeping(events, func(kept int) bool { return kept > len(q.events) })
		if kept >= 0 {
			old := slices.DeleteFunc(events[:kept], q.truth.Counts)
			q.match(result.Outlived, old[len(old)-1], len(old), "")
			return
		}
	}
}
