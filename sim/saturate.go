package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"grind/reports/result"
	"grind/scenarios/config"
	"grind/sim/load"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
)

const (
	// A trial starts with no backlog, so a rate 1/33 too high takes 33 goals to fall one behind.
	goalsATrial  = 33
	longTrial    = 3 // steps
	mostInFlight = 4096
	// A trial that needs longer than these has missed its goal anyway.
	trialTimeout, trialPatience = 10 * time.Second, time.Second
	// usualTrials is only for the progress shown.
	usualTrials = 30
	// guestWritesAWorker keeps the workers' guests apart.
	guestWritesAWorker = 1 << 40
)

func trialLength(s config.Saturation) time.Duration {
	return max(s.Step, goalsATrial*s.Goal.Under).Std()
}

// saturate finds the highest rate that each stored variant holds at the open window, one variant at a time.
func (r *run) saturate(ctx context.Context) error {
	// a kept dataset has earlier runs' guests
	guests, err := traffic.NewGuests(r.source, uint64(r.result.StartedAt.UnixNano()))
	if err != nil {
		return err
	}
	subjects, err := r.workload.SaturationReads(ctx)
	if err != nil || len(subjects) == 0 {
		return err
	}
	searchAll := func() error { return r.searchEach(ctx, subjects, guests) }
	return r.checkAnswers(ctx, searchAll, func(stored int, found *result.Answers) {
		r.stored[stored].Saturation.Answers = found
	})
}

func (r *run) searchEach(ctx context.Context, subjects []traffic.Addressed, guests *traffic.Guests) (err error) {
	for i := 0; i < len(r.stored) && err == nil; i++ {
		err = r.Progress.Step("Saturating "+r.stored[i].Name, usualTrials, func(advance progress.Advance) (err error) {
			s := &search{
				run: r, Saturation: *r.scenario.Saturation, variant: r.stored[i], guests: guests, advance: advance,
			}
			s.writes = r.index * guestWritesAWorker
			s.backend = r.backends[slices.IndexFunc(r.backends, func(b *backend) bool {
				return slices.Contains(b.stored, i)
			})]
			s.target, s.subjects = r.workload.Target(i), subjects
			s.variant.Saturation, err = s.find(ctx)
			return err
		})
	}
	return err
}

// search looks for the highest rate of one variant.
type search struct {
	*run
	config.Saturation
	variant  *result.Variant
	backend  *backend
	target   *workload.Target
	subjects []traffic.Addressed // what its reads are about
	guests   *traffic.Guests
	advance  progress.Advance

	reads, writes int // so far
}

func (s *search) find(ctx context.Context) (*result.Saturation, error) {
	found := &result.Saturation{Percentile: s.Goal.Percentile, GoalMillis: float64(s.Goal.Under)}
	step := trialLength(s.Saturation)
	mixed := s.scenario.Measure.WritesAmong
	rate, err := load.Search(float64(s.scenario.Measure.Rate), float64(s.MaxRate),
		func(rate float64, long bool) (load.Outcome, error) {
			lasts := step
			if long {
				lasts *= longTrial
			}
			t, err := s.try(ctx, rate, lasts, mixed)
			found.Trials = append(found.Trials, t)
			switch {
			case t.Held:
				return load.Held, err
			case t.Achieved < 0.9*t.Offered:
				return load.Overwhelmed, err
			}
			return load.Missed, err
		})
	if err != nil {
		return nil, err
	}
	found.Rate = rate
	found.LimitedBy = s.limit(rate, found.Trials)
	if rate == 0 {
		return found, nil
	}

	last := found.Trials[len(found.Trials)-1]
	found.GeneratorMicros = micros(&last.GeneratorCores, last)
	found.ServerMicros = micros(last.ServerCores, last)
	if last.ServerCores == nil {
		return found, nil
	}
	if found.ServerMicrosPerRead, err = s.costAlone(ctx, last, step, func(int) int { return 0 }); err == nil {
		found.ServerMicrosPerWrite, err = s.costAlone(ctx, last, step, func(operations int) int { return operations })
	}
	return found, err
}

// costAlone is the server's CPU for one kind of operation. A server with time to spare spins, which would be billed to
// that, so the rate is raised until it is about as busy as it was at the limit.
func (s *search) costAlone(
	ctx context.Context, limit result.Trial, step time.Duration, writesAmong func(int) int,
) (*float64, error) {
	const attempts = 4
	for rate, n := 0.75*limit.Offered, 1; ; n++ {
		t, err := s.try(ctx, rate, step, writesAmong)
		if err != nil || t.ServerCores == nil {
			return nil, err
		}
		spare := *limit.ServerCores / *t.ServerCores
		if n == attempts || spare < 1.1 || t.Achieved < 0.9*rate || rate >= float64(s.MaxRate) {
			return micros(t.ServerCores, t), nil
		}
		rate = min(rate*min(spare*spare, 4), float64(s.MaxRate))
	}
}

// micros is the CPU time of one operation that succeeded.
func micros(cores *float64, t result.Trial) *float64 {
	if cores == nil || t.Achieved == 0 {
		return nil
	}
	return new(*cores / t.Achieved * 1e6)
}

// try offers a rate for a while. writesAmong gives the mix.
func (s *search) try(
	ctx context.Context, rate float64, lasts time.Duration, writesAmong func(operations int) int,
) (result.Trial, error) {
	defer s.advance(1)
	operations := int(math.Ceil(rate * lasts.Seconds() / float64(s.workers())))
	firstRead := s.reads
	firstWrite := s.writes
	turn := workload.Turn{
		Target: s.target, Operations: operations, Writes: writesAmong(operations),
		Subject: func(step workload.Step) (*traffic.Addressed, int) {
			if step.Kind == load.Read {
				return workload.GoRound(s.subjects, firstRead+step.Index)
			}
			return new(s.guests.Delivery(firstWrite + step.Index)), 0
		},
	}.Ready()
	s.reads = s.reads + operations - turn.Writes
	s.writes += turn.Writes

	// With this many workers, operations that meet the goal never wait for one.
	goal := s.Goal.Under.Std()
	clock := s.Clock
	tally := load.NewTally()
	inFlight := max(min(int(2*rate*goal.Seconds())/s.workers(), mostInFlight), int(s.scenario.Measure.Workers))
	if wall, is := clock.(*load.WallClock); is {
		clock = wall.Relaxed(min(goal/100, time.Millisecond))
	}
	runtime.GC()
	if err := s.waitForTeam(ctx, "trial"); err != nil {
		return result.Trial{}, err
	}
	before, beforeErr := s.cpu(ctx)
	began := load.Run(ctx, clock, s.pace(load.Config{
		Rate: rate, Workers: inFlight, Timeout: trialTimeout, Patience: trialPatience,
	}), turn, tally)
	after, afterErr := s.cpu(ctx)
	if err := cmp.Or(ctx.Err(), beforeErr, afterErr); err != nil {
		return result.Trial{}, err
	}

	type tried struct {
		Tally      *load.Tally
		CPUSeconds float64
		Began      time.Time
	}
	return pool(ctx, s.member, "tried", tried{tally, after.generator - before.generator, began},
		func(all []tried) (result.Trial, error) {
			tallies, used := make([]*load.Tally, len(all)), 0.0
			var starts []time.Time
			for i, worker := range all {
				starts = append(starts, worker.Began)
				tallies[i], used = worker.Tally, used+worker.CPUSeconds
			}
			s.noteStarts(starts, lasts)
			together := joinTallies(tallies)
			s.Progress.Live.Timed(s.variant.Name, rate, together)
			t := s.judge(rate, together)
			t.GeneratorCores = used / t.Seconds
			if after.server > before.server {
				t.ServerCores = new((after.server - before.server) / t.Seconds)
			}
			return t, nil
		})
}

// judge holds reads and writes each to the goal, so that the commoner kind cannot hide the other.
func (s *search) judge(rate float64, tally *load.Tally) result.Trial {
	t := result.Trial{
		Offered: rate, Achieved: tally.Achieved(), Seconds: tally.Elapsed().Seconds(), Unsent: tally.Unsent,
		SentLate: result.Millis(tally.Lateness, s.Goal.Percentile),
	}
	for _, kind := range tally.Kinds {
		t.P50 = max(t.P50, result.Millis(kind.Latency, 50))
		t.AtGoal = max(t.AtGoal, result.Millis(kind.Latency, s.Goal.Percentile))
		t.Errors += kind.Errors
		if kind.FirstError != nil {
			t.FirstError = kind.FirstError.Error()
		}
	}
	t.Held = t.Errors == 0 && t.Unsent == 0 && t.AtGoal < float64(s.Goal.Under)
	return t
}

// limit says what gave way, by the nearest trial that failed.
func (s *search) limit(rate float64, trials []result.Trial) result.Limit {
	failed := slices.DeleteFunc(slices.Clone(trials), func(t result.Trial) bool { return t.Held || t.Offered < rate })
	if len(failed) == 0 || rate >= float64(s.MaxRate) {
		return result.ByMaxRate
	}
	t := slices.MinFunc(failed, func(a, b result.Trial) int { return cmp.Compare(a.Offered, b.Offered) })
	const busy = 0.75
	switch cores := float64(runtime.GOMAXPROCS(0) * s.workers()); {
	case !s.backend.address.IsServer():
		return result.ByProcess
	case t.Errors > 0:
		return result.ByTarget
	case t.GeneratorCores >= busy*cores,
		t.ServerCores == nil && t.SentLate >= float64(s.Goal.Under)/2,
		t.ServerCores != nil && t.GeneratorCores > *t.ServerCores && t.GeneratorCores+*t.ServerCores >= busy*cores:
		return result.ByGenerator
	}
	return result.ByTarget
}

// cpuSeconds is what has been used so far. The server's is 0 unless it is in grind's own containers.
type cpuSeconds struct{ generator, server float64 }

func (s *search) cpu(ctx context.Context) (used cpuSeconds, err error) {
	if cluster := s.backend.cluster(); cluster != nil {
		used.server, err = cluster.CPUSeconds(ctx)
	}
	own, ownErr := (&process.Process{Pid: int32(os.Getpid())}).TimesWithContext(ctx)
	if err = errors.Join(err, ownErr); err != nil {
		return used, fmt.Errorf("reading the CPU time used: %w", err)
	}
	used.generator = own.User + own.System
	return used, nil
}
