package sim

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"grind/reports/result"
	"grind/sim/load"
	"grind/sim/progress"
	"grind/units"
)

const (
	// roundLength is short, so that a change in the machine's speed hits all variants alike.
	roundLength = 250 * units.Millisecond
	// Workers make enough for an interval, and few enough for their result to fit in a ConfigMap.
	fewestSharedRounds, mostSharedRounds = 4, 100

	operationTimeout = 10 * time.Second
	patience         = time.Second
)

// operations is how many each variant is offered at each age.
func (r *run) operations() int64 { return max(r.operationsBy(r.scenario.Measure.Duration), 1) }

// operationsBy is how many of them are due in the first part of the timing.
func (r *run) operationsBy(part units.Duration) int64 {
	m := r.scenario.Measure
	if part == 0 {
		return 0
	}
	return int64(float64(int64(m.Rate)*int64(part)) * m.Mean(0, part, m.Duration) / float64(units.Second))
}

// measure times the stored variants at one age. They take turns, and a different one goes first in each round.
func (r *run) measure(ctx context.Context, age int, advance progress.Advance) error {
	m := r.scenario.Measure
	config := load.Config{Rate: float64(m.Rate), Workers: int(m.Workers), Timeout: operationTimeout, Patience: patience}
	pooled := make([]*load.Tally, len(r.stored))
	for i, v := range r.stored {
		pooled[i] = load.NewTally()
		v.Ages[age].Load = &result.Load{Offered: config.Rate * m.Mean(0, m.Duration, m.Duration)}
		defer func() { summarise(&v.Ages[age], pooled[i]) }()
	}
	if err := r.warmUp(ctx); err != nil {
		return err
	}

	operations := r.operations()
	// A round needs room for a write among its reads.
	rounds := max(min(int64((m.Duration+roundLength-1)/roundLength), int64(m.WritesAmong(int(operations)))), 1)
	if r.team != nil { // about a second each, beside which a meeting is short
		rounds = min(rounds, max(int64(m.Duration/units.Second), fewestSharedRounds), mostSharedRounds)
	}
	for n := range rounds {
		size := (n+1)*operations/rounds - n*operations/rounds
		if m.Ramp != nil || m.Spikes != nil { // each round has the mean rate of its part of the timing
			from, to := m.Duration*units.Duration(n)/units.Duration(rounds), m.Duration*units.Duration(n+1)/units.Duration(rounds)
			if size = r.operationsBy(to) - r.operationsBy(from); size <= 0 {
				continue
			}
			config.Rate = float64(size) / (to - from).Std().Seconds()
		}
		writes := int64(m.WritesAmong(int(size)))
		round, err := r.workload.NextRound(ctx, int(r.portion(size, n)), int(r.portion(writes, n)))
		if err != nil {
			return err
		}
		for place := range r.stored {
			i := (place + int(n)) % len(r.stored)
			turn := round(i)
			if r.around != nil {
				turn = r.around(r.stored[i].Name, turn)
			}
			err := r.takeTurn(ctx, config, turn, func(tally *load.Tally, untimed int64) {
				figures := &r.stored[i].Ages[age]
				r.Progress.Live.Timed(r.stored[i].Name, config.Rate, tally)
				pooled[i].Merge(tally)
				addRound(&figures.Read.Timing, tally.Kinds[load.Read], config.Rate)
				addRound(&figures.Write.Timing, tally.Kinds[load.Write], config.Rate)
				figures.Load.UntimedWrites += untimed
			})
			if err != nil {
				return err
			}
			advance(size)
		}
	}

	// Last, because it reads the same players and would have warmed the cache for them.
	return gather(ctx, r.member, "examined", true, func([]bool) error { return r.examine(ctx, age) })
}

// played is one worker's part of a turn.
type played struct {
	Tally   *load.Tally
	Untimed int64
}

// takeTurn has all the workers play a turn at once. It gives note, on the leader, what they did together, even if that was cut short.
func (r *run) takeTurn(ctx context.Context, config load.Config, turn load.Turn, note func(_ *load.Tally, untimed int64)) (err error) {
	mine := played{Tally: load.NewTally()}
	runtime.GC() // no variant pays for another's garbage
	if err := turn.Begin(ctx); err != nil {
		return err
	}
	if err = r.meet(ctx, "turn"); err == nil {
		load.Run(ctx, r.Clock, r.pace(config), turn, mine.Tally)
	}
	var unfinished error
	mine.Untimed, unfinished = turn.Finish(ctx)
	if err = cmp.Or(ctx.Err(), err, unfinished); err != nil && r.team != nil {
		return err
	}
	return cmp.Or(err, gather(ctx, r.member, "played", mine, func(all []played) error {
		tallies, untimed := make([]*load.Tally, len(all)), int64(0)
		for i, p := range all {
			tallies[i], untimed = p.Tally, untimed+p.Untimed
		}
		note(r.joinTallies(tallies), untimed)
		return nil
	}))
}

func addRound(timing *result.Timing, t load.Timings, rate float64) {
	if count := t.Latency.TotalCount(); count > 0 {
		timing.Rounds = append(timing.Rounds, result.Round{Offered: rate, Count: count, P50: result.Millis(t.Latency, 50), P99: result.Millis(t.Latency, 99)})
	}
}

func summarise(figures *result.Age, tally *load.Tally) {
	for kind, timing := range map[load.Kind]*result.Timing{load.Read: &figures.Read.Timing, load.Write: &figures.Write.Timing} {
		t := tally.Kinds[kind]
		timing.Count, timing.Errors, timing.Timeouts = t.Count, t.Errors, t.Timeouts
		timing.Latency, timing.Service, timing.Failures = result.LatencyOf(t.Latency), result.LatencyOf(t.Service), result.LatencyOf(t.Failures)
		if t.FirstError != nil {
			timing.FirstError = t.FirstError.Error()
		}
	}
	pace := figures.Load
	pace.Achieved, pace.Seconds, pace.Unsent = tally.Achieved(), tally.Elapsed.Seconds(), tally.Unsent
	pace.SendLateness, pace.Behind = result.LatencyOf(tally.Lateness), string(tally.Behind())
}
