package sim

import (
	"math"
	"slices"
	"sort"
	"time"

	"grind/scenarios/config"
	"grind/units"
)

const (
	// roundLength is short, so that a change in the machine's speed hits all variants alike.
	roundLength = 250 * units.Millisecond
	// Workers make enough rounds for an interval, and few enough for their result to fit in a ConfigMap.
	fewestSharedRounds, mostSharedRounds = 4, 100
	// rampSteps is how many straight pieces stand for the curve of a ramp's running total.
	rampSteps = 1000
)

// schedule says when each timed operation of an age is due. Every variant plays the same one.
type schedule struct {
	rounds []scheduledRound
	// knots are points on the running total of operations, which is a straight line between them.
	knots []knot
}

// scheduledRound is a stretch of the schedule after which a variant's turn may end.
type scheduledRound struct {
	first, size int64 // of its operations, for all the workers together
	rate        float64
	from, to    time.Duration
}

type knot struct {
	at         time.Duration
	operations float64
}

// operationsDueBy is the running total, which need not be whole.
func operationsDueBy(m config.Measure, at units.Duration) float64 {
	if at == 0 {
		return 0
	}
	return float64(int64(m.Rate)*int64(at)) * m.Mean(0, at, m.Duration) / float64(units.Second)
}

// timedOperations is how many each variant is offered at each age.
func timedOperations(m config.Measure) int64 { return max(int64(operationsDueBy(m, m.Duration)), 1) }

// newSchedule makes longer rounds if it is shared among workers, who meet for each.
func newSchedule(m config.Measure, shared bool) *schedule {
	s := &schedule{knots: knotsOf(m)}
	operations := timedOperations(m)
	// A round needs room for a write among its reads.
	rounds := max(min(int64((m.Duration+roundLength-1)/roundLength), int64(m.WritesAmong(int(operations)))), 1)
	if shared {
		rounds = min(rounds, max(int64(m.Duration/units.Second), fewestSharedRounds), mostSharedRounds)
	}
	var first int64
	for n := range rounds {
		next, rate := (n+1)*operations/rounds, float64(m.Rate)
		if m.Ramp != nil || m.Spikes != nil { // rounds are then of equal length, and not of equal size
			from := m.Duration * units.Duration(n) / units.Duration(rounds)
			to := m.Duration * units.Duration(n+1) / units.Duration(rounds)
			next = int64(operationsDueBy(m, to))
			rate = float64(next-first) / (to - from).Std().Seconds()
		}
		if next > first {
			s.rounds = append(s.rounds, scheduledRound{
				first: first, size: next - first, rate: rate, from: s.due(first), to: s.due(next),
			})
			first = next
		}
	}
	return s
}

func knotsOf(m config.Measure) []knot {
	times := []units.Duration{0, m.Duration}
	for _, spike := range m.Spikes {
		times = append(times, spike.At, min(spike.At+spike.Lasts, m.Duration))
	}
	if m.Ramp != nil {
		for step := range units.Duration(rampSteps) {
			times = append(times, m.Duration*step/rampSteps)
		}
	}
	slices.Sort(times)
	var knots []knot
	for _, at := range slices.Compact(times) {
		knots = append(knots, knot{at: at.Std(), operations: operationsDueBy(m, at)})
	}
	return knots
}

// due is the moment at which the running total reaches an operation's number.
func (s *schedule) due(op int64) time.Duration {
	i := sort.Search(len(s.knots), func(i int) bool { return s.knots[i].operations > float64(op) })
	if i == len(s.knots) {
		return s.knots[i-1].at
	}
	before, after := s.knots[i-1], s.knots[i]
	along := (float64(op) - before.operations) / (after.operations - before.operations)
	return before.at + time.Duration(math.Round(along*float64(after.at-before.at)))
}

// reach returns the first round that begins some time, or some operations, after the start of another.
// It is at least the next one.
func (s *schedule) reach(from int, length time.Duration, operations int64) int {
	start, next := s.rounds[from], from+1
	for next < len(s.rounds) && s.rounds[next].from < start.from+length &&
		s.rounds[next].first < start.first+operations {
		next++
	}
	return next
}
