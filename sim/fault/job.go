package fault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"grind/service/store"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

const (
	visitsAtOnce = 8
	// The second copy of a visit starts at one of a few lags after the first, to come upon work at any stage.
	copyLags, copyLagStep = 4, 1500 * time.Microsecond
)

// scheduler runs a design's job for the players on its work list. A player whose visit fails stays on the list.
type scheduler struct {
	job    *workload.Job // nil for a design that has none
	target *workload.Target
	stage  *Stage
	work   workload.WorkList
	// lastRun is the traffic's time at the latest run.
	lastRun units.Time

	// acknowledged has a flag for each write. landed is how many, from the first, are known to be set.
	acknowledged []atomic.Bool
	landed       int
	// visiting has the players whom a run is still busy with.
	visiting sync.Map
	// crashes counts the visits that were to crash, and failures those that did not finish.
	crashes, failures atomic.Int64
}

func newScheduler(s *Stage, target *workload.Target) *scheduler {
	return &scheduler{
		job: target.Job, target: target, stage: s, lastRun: s.Script.deliveries[0].At,
		acknowledged: make([]atomic.Bool, len(s.Script.deliveries)),
	}
}

func (s *scheduler) enlist(d *traffic.Addressed) {
	if s.job != nil {
		s.work.Add(d.Player, s.job.Due(d, s.stage.now()))
	}
}

// plannedRun is a run whose time has come, with the faults that were under way then.
type plannedRun struct {
	at                 units.Time
	crashes, isDoubled bool
}

// run starts each run once it is due, even if the last is still going, and returns when all have ended.
func (s *scheduler) run(ctx context.Context) {
	if s.job == nil {
		return
	}
	script := s.stage.Script
	planned := make(chan plannedRun, script.end().Sub(s.lastRun)/s.job.Period+1)
	go s.plan(ctx, s.lastRun.Next(s.job.Period), planned)
	var runs sync.WaitGroup
	defer runs.Wait()
	for run := range planned {
		s.letWritesLand(ctx, script.writesBefore(run.at))
		s.lastRun = run.at
		players := s.takeFreePlayers(run.at)
		runs.Go(func() { s.visitAll(ctx, players, run) })
	}
}

func (s *scheduler) plan(ctx context.Context, first units.Time, planned chan<- plannedRun) {
	defer close(planned)
	script, active := s.stage.Script, &s.stage.active
	for at := first; at <= script.end(); at = at.Next(s.job.Period) {
		if s.stage.until(ctx, script.reaches(at)) != nil {
			return
		}
		planned <- plannedRun{at: at, crashes: active.crashes.Load() > 0, isDoubled: active.doubles.Load() > 0}
	}
}

// letWritesLand waits until the first so many are acknowledged, unless a fault may be holding them up. The traffic's
// clock runs so fast that a healthy write would be minutes late by it, and one on a busy machine days late.
func (s *scheduler) letWritesLand(ctx context.Context, writes int) {
	for ; s.landed < writes; s.landed++ {
		for !s.acknowledged[s.landed].Load() {
			if s.stage.active.slowing.Load() > 0 || store.Pause(ctx, time.Millisecond) != nil {
				return
			}
		}
	}
}

// takeFreePlayers leaves for a later run any player whom an earlier one has not finished with. Runs overlap only
// because a period passes in seconds, and that must not do to a design what double-job does.
func (s *scheduler) takeFreePlayers(now units.Time) (free []int) {
	for _, player := range s.work.Take(now) {
		if _, isBusy := s.visiting.LoadOrStore(player, true); isBusy {
			s.work.Add(player, now)
		} else {
			free = append(free, player)
		}
	}
	return free
}

// visitAll is one run. One that crashes does so half-way: the visits in flight stop between two requests, and the rest
// never begin.
func (s *scheduler) visitAll(ctx context.Context, players []int, run plannedRun) {
	var visits errgroup.Group
	visits.SetLimit(visitsAtOnce)
	begunByCrash := (len(players) + 1) / 2
	for i, player := range players {
		before := workload.Open
		switch {
		case run.crashes && i >= begunByCrash:
			before = crashAfter(0)
		case run.crashes && i >= begunByCrash-visitsAtOnce:
			before = crashAfter(s.nextCrashPoint())
		}
		visits.Go(func() error {
			defer s.visiting.Delete(player)
			var second sync.WaitGroup
			defer second.Wait()
			if run.isDoubled {
				second.Go(func() {
					time.Sleep(copyLagStep * time.Duration(i%copyLags))
					s.visit(ctx, player, run.at, workload.Open)
				})
			}
			s.visit(ctx, player, run.at, before)
			return nil
		})
	}
	_ = visits.Wait() // none fails
}

// nextCrashPoint is after how many requests a visit crashes. It goes by a count and not by time, so that crashes come
// between any two steps however fast the machine is. Most jobs have few steps, so the early points come most often.
func (s *scheduler) nextCrashPoint() int {
	points := [...]int{1, 2, 3, 4, 5, 3, 2, 6, 4, 7, 3, 8, 5, 12}
	return points[s.crashes.Add(1)%int64(len(points))]
}

var errCrashed = errors.New("the job has crashed")

func crashAfter(requests int) workload.Gate {
	return func() error {
		if requests == 0 {
			return errCrashed
		}
		requests--
		return nil
	}
}

func (s *scheduler) visit(ctx context.Context, player int, now units.Time, before workload.Gate) {
	limited, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	if ctx.Err() != nil || s.target.RecordedVisit(limited, player, now, before) != nil {
		s.failures.Add(1)
		s.work.Add(player, now)
	}
}

// finish follows the last acknowledgement. It makes the runs that still have work, as a run without faults does before
// its audit, since a design may show an event only once its job has seen it.
func (s *scheduler) finish(ctx context.Context) error {
	for due := s.work.Earliest(); due != units.Forever; due = s.work.Earliest() {
		s.lastRun = max(due, s.lastRun.Next(s.job.Period))
		players := s.work.Take(s.lastRun)
		err := workload.OneByOne(ctx, visitsAtOnce, len(players), func(ctx context.Context, _, i int) error {
			return s.stage.persist(ctx, func(ctx context.Context) error {
				err := s.target.RecordedVisit(ctx, players[i], s.lastRun, workload.Open)
				if err != nil {
					s.failures.Add(1)
				}
				return err
			})
		})
		if err != nil || ctx.Err() != nil {
			return fmt.Errorf("the job still fails: %w", cmp.Or(err, context.Cause(ctx)))
		}
	}
	return nil
}
