package sim

import (
	"context"
	"time"

	"grind/reports/result"
	"grind/scenarios/config"
	"grind/sim/load"
	"grind/sim/progress"
)

// operations is how many each variant is offered at each age.
func (r *run) operations() int64 { return timedOperations(r.scenario.Measure) }

// measure times the stored variants at one age.
func (r *run) measure(ctx context.Context, age int, advance progress.Advance) error {
	if err := r.warmUp(ctx); err != nil {
		return err
	}
	takeTurns := func() error { return r.takeTurns(ctx, age, advance) }
	if err := r.checkAnswers(ctx, takeTurns, r.keepAtAge(age)); err != nil {
		return err
	}
	// Last, because it reads the same players and would have warmed the cache for them.
	return gather(ctx, r.member, "examined", true, func([]bool) error { return r.examine(ctx, age) })
}

// timingRecord turns one variant's rounds at an age into its figures.
type timingRecord struct {
	figures *result.Age
	pooled  *load.Tally
}

func newTimingRecord(figures *result.Age, m config.Measure) *timingRecord {
	figures.Load = &result.Load{Offered: float64(m.Rate) * m.Mean(0, m.Duration, m.Duration)}
	return &timingRecord{figures: figures, pooled: load.NewTally()}
}

func timingsOf(figures *result.Age) map[load.Kind]*result.Timing {
	return map[load.Kind]*result.Timing{load.Read: &figures.Read.Timing, load.Write: &figures.Write.Timing}
}

func (t *timingRecord) addRound(round scheduledRound, tally *load.Tally) {
	t.pooled.Merge(tally)
	for kind, timing := range timingsOf(t.figures) {
		latency := tally.Kinds[kind].Latency
		if latency.TotalCount() > 0 {
			timing.Rounds = append(timing.Rounds, result.Round{
				At: new(round.from.Round(time.Millisecond).Seconds()), Offered: round.rate, Count: latency.TotalCount(),
				P50: result.Millis(latency, 50), P99: result.Millis(latency, 99),
			})
		}
	}
}

func (t *timingRecord) summarise() { summarise(t.figures, t.pooled) }

func summarise(figures *result.Age, tally *load.Tally) {
	for kind, timing := range timingsOf(figures) {
		t := tally.Kinds[kind]
		timing.Count = t.Count
		timing.Errors = t.Errors
		timing.Timeouts = t.Timeouts
		timing.Latency = result.LatencyOf(t.Latency)
		timing.Service = result.LatencyOf(t.Service)
		timing.Failures = result.LatencyOf(t.Failures)
		if t.FirstError != nil {
			timing.FirstError = t.FirstError.Error()
		}
	}
	pace := figures.Load
	pace.Achieved = tally.Achieved()
	pace.Seconds = tally.Elapsed().Seconds()
	pace.Unsent = tally.Unsent
	pace.SendLateness = result.LatencyOf(tally.Lateness)
	pace.Behind = string(tally.Behind())
	pace.WorkersNeeded = tally.WorkersNeeded()
	for _, stall := range tally.Stalls() {
		pace.Stalls = append(pace.Stalls, result.Stall{At: stall.At.Seconds(), Seconds: stall.Lasts.Seconds()})
	}
}
