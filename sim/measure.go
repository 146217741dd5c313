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
	roundLength      = 250 * units.Millisecond
	warmUpReads      = 50
	operationTimeout = 10 * time.Second
	patience         = time.Second
)

// operations is how many each variant is offered at each age.
func (r *run) operations() int64 {
	m := r.scenario.Measure
	return max(int64(m.Rate)*int64(m.Duration)/int64(units.Second), 1)
}

// measure times the stored variants at one age. They take turns, and a different one goes first in each round.
func (r *run) measure(ctx context.Context, age int, advance progress.Advance) error {
	m := r.scenario.Measure
	config := load.Config{Rate: float64(m.Rate), Workers: int(m.Workers), Timeout: operationTimeout, Patience: patience}
	pooled := make([]*load.Tally, len(r.stored))
	for i, v := range r.stored {
		pooled[i] = load.NewTally()
		v.Ages[age].Load = &result.Load{Offered: config.Rate}
		defer func() { summarise(&v.Ages[age], pooled[i]) }()
		r.prepare(ctx, i, &v.Ages[age])
	}

	operations := r.operations()
	// A round needs room for a write among its reads.
	rounds := max(min(int64((m.Duration+roundLength-1)/roundLength), operations/int64(1+m.ReadsPerWrite)), 1)
	for n := range rounds {
		size := (n+1)*operations/rounds - n*operations/rounds
		round, err := r.workload.NextRound(int(size))
		if err != nil {
			return err
		}
		for place := range r.stored {
			i := (place + int(n)) % len(r.stored)
			turn, tally, figures := round(i), load.NewTally(), &r.stored[i].Ages[age]
			runtime.GC() // no variant pays for another's garbage
			load.Run(ctx, r.Clock, config, turn, tally)
			pooled[i].Merge(tally)
			addRound(&figures.Read.Timing, tally.Kinds[load.Read])
			addRound(&figures.Write.Timing, tally.Kinds[load.Write])
			untimed, err := turn.Finish(ctx)
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
			figures.Load.UntimedWrites += untimed
			advance(size)
		}
	}

	// Last, because it reads the same players and would have warmed the cache for them.
	for i, v := range r.stored {
		files, err := r.workload.FilesPerRead(ctx, i)
		if err != nil {
			return err
		}
		v.Ages[age].Read.FilesPerRead = files
	}
	return nil
}

// prepare notes what a variant's timing will run against, and opens its files with a few untimed reads.
func (r *run) prepare(ctx context.Context, stored int, figures *result.Age) {
	size := r.store.DiskBytes(stored)
	figures.Storage = &result.Storage{DiskBytes: size, ShareOfRAM: result.Ratio(size, r.result.Hardware.MemoryBytes), Flushed: true}
	warmUp := r.workload.WarmUp(warmUpReads)(stored)
	for op := 0; op < warmUp.Len() && ctx.Err() == nil; op++ {
		_ = warmUp.Do(ctx, op) // failures are for the timed rounds to count
	}
}

func addRound(timing *result.Timing, t load.Timings) {
	if count := t.Latency.TotalCount(); count > 0 {
		timing.Rounds = append(timing.Rounds, result.Round{Count: count, P50: result.Millis(t.Latency, 50), P99: result.Millis(t.Latency, 99)})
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
