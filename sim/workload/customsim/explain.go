package customsim

import (
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"grind/reports/result"
	"grind/service/custom"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/units"
)

// grind cannot see inside a user's design, so it explains a wrong answer by finding a fault that would give exactly that
// answer. One such match may be chance, so it goes by the faults that match the most answers.

const mostExplained, mostExamples = 200, 3

// inquiry is one wrong answer, with what happened to the events of its group.
type inquiry struct {
	oracle.OwnMistake
	player     int
	truth      oracle.Own
	events     []oracle.Valued
	deliveries map[uuid.UUID][]units.Time
	matches    map[result.Cause]result.Example
}

// gives reports whether the answer would be the actual one if each event counted so many times.
func (q *inquiry) gives(times func(i int) int) bool {
	fold := (&custom.Expect{Op: q.truth.Op, Of: q.truth.Of}).NewFold()
	for i, e := range q.events {
		for range times(i) {
			_ = fold.Add([]custom.Value{e.Value, custom.TimeOf(e.Time)}) // it has been folded before
		}
	}
	if group := fold.Group(""); group != nil {
		return q.truth.Same(q.Key, group.Value, q.Actual)
	}
	return q.Actual.Kind == custom.Null || q.Actual == custom.IntOf(0)
}

func (q *inquiry) match(cause result.Cause, e oracle.Valued, others int, detail string) {
	if _, has := q.matches[cause]; !has {
		arrivals := q.deliveries[e.ID]
		q.matches[cause] = result.Example{
			Cause: cause, EventID: e.ID.String(), OccurredAt: e.Time, DeliveredAt: arrivals[len(arrivals)-1], Value: e.Value.String(), Events: int64(others), Detail: detail,
		}
	}
}

// tryWithout notes a cause if leaving out the events that it would lose gives the answer.
func (q *inquiry) tryWithout(cause result.Cause, detail string, isLost func(i int) bool) {
	first, lost := -1, 0
	times := make([]int, len(q.events))
	for i := range q.events {
		if times[i] = 1; isLost(i) {
			if times[i], lost = 0, lost+1; first < 0 {
				first = i
			}
		}
	}
	if lost > 0 && q.gives(func(i int) int { return times[i] }) {
		q.match(cause, q.events[first], lost, detail)
	}
}

func (q *inquiry) investigate(v *variant, end units.Time) {
	repeated := slices.DeleteFunc(slices.Clone(q.events), func(e oracle.Valued) bool { return len(q.deliveries[e.ID]) == 1 })
	if len(repeated) > 0 && q.gives(func(i int) int { return len(q.deliveries[q.events[i].ID]) }) {
		q.match(result.Redelivery, repeated[0], len(repeated), "")
	}
	if q.truth.Op == custom.Latest && len(q.events) > 0 {
		last := slices.MaxFunc(q.events, func(a, b oracle.Valued) int {
			return int(slices.Max(q.deliveries[a.ID]) - slices.Max(q.deliveries[b.ID]))
		})
		if q.truth.Same(q.Key, last.Value, q.Actual) {
			q.match(result.LastArrival, last, 1, "")
		}
	}
	q.tryCollisions()
	if v.period > 0 {
		q.tryWithout(result.BehindCut, "", func(i int) bool {
			return q.deliveries[q.events[i].ID][0] >= q.events[i].Time.Add(v.design.Grace).Next(v.period)
		})
	}
	q.tryBuckets(end)
	for i := 0; i < len(q.events) && len(q.events) <= 10_000; i++ {
		if q.truth.Op != custom.Sum || q.truth.Same(q.Key, q.Actual.Plus(q.events[i].Value), q.Expected) {
			q.tryWithout(result.LostWrite, "", func(j int) bool { return j == i })
		}
		if _, found := q.matches[result.LostWrite]; found {
			break
		}
	}
}

// tryCollisions supposes that of the events in one millisecond only the last to arrive is kept, or only the first.
func (q *inquiry) tryCollisions() {
	first, last := map[units.Time]int{}, map[units.Time]int{}
	for i, e := range slices.Backward(q.events) {
		first[e.Time] = i
	}
	for i, e := range q.events {
		if kept, has := last[e.Time]; !has || slices.Max(q.deliveries[e.ID]) >= slices.Max(q.deliveries[q.events[kept].ID]) {
			last[e.Time] = i
		}
	}
	for _, kept := range []map[units.Time]int{last, first} {
		q.tryWithout(result.Collision, "", func(i int) bool { return kept[q.events[i].Time] != i })
	}
}

// tryBuckets supposes that a read stops short of the older buckets, or passes over one.
func (q *inquiry) tryBuckets(end units.Time) {
	for _, kind := range []custom.Kind{custom.Month, custom.Week, custom.Day} {
		buckets, of := map[int64]bool{custom.BucketOf(kind, end-1).Int: true}, make([]int64, len(q.events))
		for i, e := range q.events {
			of[i] = custom.BucketOf(kind, e.Time).Int
			buckets[of[i]] = true
		}
		for _, start := range slices.Sorted(maps.Keys(buckets)) {
			if _, found := q.matches[result.MissedBucket]; found || len(buckets)*len(q.events) > 200_000 {
				return
			}
			name := custom.Value{Kind: kind, Int: start}.String()
			q.tryWithout(result.MissedBucket, "before "+name, func(i int) bool { return of[i] < start })
			q.tryWithout(result.MissedBucket, "of "+name, func(i int) bool { return of[i] == start })
		}
	}
}

func (w *Workload) inquiries(v *variant) (all []*inquiry, _ error) {
	for _, s := range v.audit.suspects {
		history, err := w.source.History(s.Player, units.Forever, nil)
		if err != nil || len(all) >= mostExplained {
			return all, err
		}
		truth, deliveries := w.truth(history), arrivalsOf(history)
		for _, mistake := range s.Mistakes[:min(len(s.Mistakes), mostExplained)] {
			q := &inquiry{mistake, s.Player, truth, truth.Events[mistake.Key], deliveries, map[result.Cause]result.Example{}}
			q.investigate(v, w.End)
			all = append(all, q)
		}
	}
	return all, nil
}

func arrivalsOf(history []traffic.Delivery) map[uuid.UUID][]units.Time {
	arrivals := make(map[uuid.UUID][]units.Time, len(history))
	for _, d := range history {
		arrivals[d.ID] = append(arrivals[d.ID], d.At)
	}
	return arrivals
}

// examples returns one for each of the causes that explain the most. A tie goes to the one that is less often chance.
func (w *Workload) examples(v *variant) (examples []result.Example, _ error) {
	open, err := w.inquiries(v)
	total := len(open)
	for len(open) > 0 && len(examples) < mostExamples {
		cause, most := result.Unexplained, 0
		for _, candidate := range []result.Cause{result.Redelivery, result.LastArrival, result.Collision, result.BehindCut, result.LostWrite, result.MissedBucket} {
			if n := len(slices.DeleteFunc(slices.Clone(open), func(q *inquiry) bool { return q.matches[candidate].Cause == "" })); n > most {
				cause, most = candidate, n
			}
		}
		if most*10 < total { // a few matches among many answers are chance
			cause, most = result.Unexplained, len(open)
		}
		if len(examples) > 0 && most*10 < total {
			break
		}
		explained := func(q *inquiry) bool { return cause == result.Unexplained || q.matches[cause].Cause != "" }
		q := open[slices.IndexFunc(open, explained)]
		e := q.matches[cause]
		e.Cause, e.Player, e.Subject = cause, w.source.Name(q.player), v.design.Expect.Describe(q.Key)
		e.Own = &result.OwnAnswer{Expected: brief(q.Expected.String()), Actual: brief(v.design.Redact(q.Actual.String())), Alike: int64(most), LookedAt: int64(total)}
		if id, parseErr := uuid.Parse(e.EventID); parseErr == nil {
			sent := custom.Event{ID: id}
			if scramble(&sent, v.prefix); v.prefix == "" {
				e.EventID = w.source.EventName(q.player, id)
			} else { // as the service knows it
				e.EventID = sent.ID.String()
			}
			e.Value = brief(e.Value)
		}
		examples, open = append(examples, e), slices.DeleteFunc(open, explained)
	}
	return examples, err
}

func brief(text string) string {
	if len(text) > 80 {
		return fmt.Sprintf("%.60s…", text)
	}
	return text
}
