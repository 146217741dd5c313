package customsim

import (
	"cmp"
	"maps"
	"slices"

	"grind/reports/result"
	"grind/service/custom"
	"grind/sim/oracle"
	"grind/sim/workload"
	"grind/units"
)

// inquiry is one wrong answer, with what happened to the events of its group.
type inquiry struct {
	oracle.OwnMistake
	*wrongAnswer
	Player int
	truth  oracle.Own
	// events are those that should count. With a window, the truth also has older ones.
	events  []oracle.Valued
	matches map[result.Cause]result.Example
}

func newInquiry(s *workload.Suspect[wrongAnswer], truth oracle.Own, mistake oracle.OwnMistake) *inquiry {
	events := slices.DeleteFunc(slices.Clone(truth.Events[mistake.Key]),
		func(e oracle.Valued) bool { return !truth.Counts(e) })
	return &inquiry{
		OwnMistake: mistake, wrongAnswer: &s.Answer, Player: s.Player,
		truth: truth, events: events, matches: map[result.Cause]result.Example{},
	}
}

func lastArrival(e oracle.Valued) units.Time { return e.Arrivals[len(e.Arrivals)-1] }

// tally folds the events, each so many times.
func (q *inquiry) tally(times func(i int) int) *oracle.Tally {
	tally := q.truth.NewTally()
	for i, e := range q.events {
		for range times(i) {
			tally.Add(e)
		}
	}
	return tally
}

func (q *inquiry) isActual(tally *oracle.Tally) bool { return tally.Gives(q.Actual, q.Rows) }

func (q *inquiry) has(cause result.Cause) bool { return q.matches[cause].Cause != "" }

// match notes a cause that touches so many events, of which e is one.
func (q *inquiry) match(cause result.Cause, e oracle.Valued, events int, detail string) {
	if !q.has(cause) {
		q.matches[cause] = result.Example{
			Cause: cause, EventID: e.ID.String(), OccurredAt: e.Time, DeliveredAt: lastArrival(e),
			Value:  e.Value.String(),
			Events: int64(events), Detail: detail,
		}
	}
}

// tryCounting notes a cause if counting each event so many times gives the answer.
func (q *inquiry) tryCounting(cause result.Cause, detail string, times func(i int) int) {
	first, touched := -1, 0
	for i := len(q.events) - 1; i >= 0; i-- {
		if times(i) != 1 {
			first = i
			touched++
		}
	}
	if touched > 0 && q.isActual(q.tally(times)) {
		q.match(cause, q.events[first], touched, detail)
	}
}

// tryWithout notes a cause if leaving out the events that it would lose gives the answer.
func (q *inquiry) tryWithout(cause result.Cause, detail string, isLost func(i int) bool) {
	q.tryCounting(cause, detail, func(i int) int {
		if isLost(i) {
			return 0
		}
		return 1
	})
}

// investigate tries each cause that the design can have. page is how many rows its answers seem to be cut off at, or 0.
func (q *inquiry) investigate(v *variant, page int) {
	q.tryReply(page)
	q.tryCounting(result.Redelivery, "", func(i int) int { return len(q.events[i].Arrivals) })
	if q.truth.Op == custom.Latest && len(q.events) > 0 {
		last := slices.MaxFunc(q.events, func(a, b oracle.Valued) int {
			return cmp.Compare(lastArrival(a), lastArrival(b))
		})
		alone := q.truth.NewTally()
		alone.Add(last)
		if q.isActual(alone) {
			q.match(result.LastArrival, last, 1, "")
		}
	}
	q.tryCollisions()
	if v.played != nil {
		q.tryFaults(v)
	}
	if v.period > 0 {
		q.tryWithout(result.BehindCut, "", func(i int) bool {
			return q.events[i].Arrivals[0] >= v.dueAt(q.events[i].Time, q.events[i].Time)
		})
	}
	for _, kind := range v.design.Buckets() {
		q.tryBuckets(kind)
	}
	q.tryExpiry(v.lifetimes)
	q.tryEnds()
	q.tryOneLost()
	if q.truth.Op == custom.Sum && q.tally(func(int) int { return 1 }).GivesIn32Bits(q.Actual, q.Rows) {
		q.matches[result.Rounding] = result.Example{Cause: result.Rounding}
	}
}

// tryReply looks at the answer as a whole.
func (q *inquiry) tryReply(page int) {
	if q.Evidence.IsEmpty {
		q.matches[result.EmptyAnswer] = result.Example{Cause: result.EmptyAnswer, Detail: q.Evidence.Reply}
	}
	if q.Evidence.LacksCount && q.Rows == 1 {
		q.matches[result.NoCount] = result.Example{Cause: result.NoCount, Detail: q.Evidence.Reply}
	}
	if page > 0 && q.Evidence.Rows == page && q.couldBeCutOff() {
		q.matches[result.CutOff] = result.Example{Cause: result.CutOff, Events: int64(page)}
	}
}

// couldBeCutOff reports whether the answer has fewer rows than it should, and nothing wrong in those that it has.
func (s *wrongAnswer) couldBeCutOff() bool {
	return !slices.ContainsFunc(s.Mistakes, func(m oracle.OwnMistake) bool {
		return m.Rows >= m.Events || m.Rows > 0 && !s.Evidence.ListsEvents
	})
}

// tryCollisions supposes that of the events in one millisecond only the last to arrive is kept, or only the first.
func (q *inquiry) tryCollisions() {
	first := map[units.Time]int{}
	last := map[units.Time]int{}
	for i, e := range slices.Backward(q.events) {
		first[e.Time] = i
	}
	for i, e := range q.events {
		if kept, has := last[e.Time]; !has || lastArrival(e) >= lastArrival(q.events[kept]) {
			last[e.Time] = i
		}
	}
	for _, kept := range []map[units.Time]int{last, first} {
		q.tryWithout(result.Collision, "", func(i int) bool { return kept[q.events[i].Time] != i })
	}
}

// mostSteps bounds a search that folds the events once for each guess.
const mostSteps = 200_000

// tryBuckets supposes that a read stops short of the older buckets, or passes over one.
func (q *inquiry) tryBuckets(kind custom.Kind) {
	buckets := map[int64]bool{custom.BucketOf(kind, q.truth.Now).Int: true}
	of := make([]int64, len(q.events))
	for i, e := range q.events {
		of[i] = custom.BucketOf(kind, e.Time).Int
		buckets[of[i]] = true
	}
	for _, start := range slices.Sorted(maps.Keys(buckets)) {
		if q.has(result.MissedBucket) || len(buckets)*len(q.events) > mostSteps {
			return
		}
		name := custom.Value{Kind: kind, Int: start}.String()
		q.tryWithout(result.MissedBucket, "before "+name, func(i int) bool { return of[i] < start })
		q.tryWithout(result.MissedBucket, "of "+name, func(i int) bool { return of[i] == start })
	}
}

// keeping returns how many of some events, from the first, give the answer, or -1.
// It takes only a number that fits accepts.
func (q *inquiry) keeping(events []oracle.Valued, fits func(kept int) bool) int {
	tally := q.truth.NewTally()
	for kept := 0; kept <= len(events); kept++ {
		if kept > 0 {
			tally.Add(events[kept-1])
		}
		if fits(kept) && q.isActual(tally) {
			return kept
		}
	}
	return -1
}

func newestFirst(events []oracle.Valued, start oracle.LifeStart) []oracle.Valued {
	return slices.SortedStableFunc(slices.Values(events), func(a, b oracle.Valued) int {
		return cmp.Compare(start(b), start(a))
	})
}

// tryEnds supposes that the answer lacks the oldest events, or the last to arrive. Any count that is too low would fit
// either, and any highest or latest value that is wrong would often fit.
func (q *inquiry) tryEnds() {
	if q.truth.Op != custom.Sum {
		return
	}
	some := func(kept int) bool { return kept > 0 && kept < len(q.events) }
	if kept := q.keeping(q.events, some); kept >= 0 {
		q.match(result.MissingNewest, q.events[kept], len(q.events)-kept, "")
	}
	byTime := newestFirst(q.events, func(e oracle.Valued) units.Time { return e.Time })
	if kept := q.keeping(byTime, some); kept >= 0 {
		q.match(result.MissingOldest, byTime[kept], len(q.events)-kept, "")
	}
}

func (q *inquiry) tryOneLost() {
	// For a sum, only an event of about the size that is missing is worth folding the others for.
	missing, guesses := difference(q.Expected, q.Actual), 0
	for i := 0; i < len(q.events) && guesses*len(q.events) <= 10*mostSteps && !q.has(result.LostWrite); i++ {
		if value := q.events[i].Value.Number(); q.truth.Op != custom.Sum || value/missing > 0.9 && value/missing < 1.1 {
			guesses++
			q.tryWithout(result.LostWrite, "", func(j int) bool { return j == i })
		}
	}
}
