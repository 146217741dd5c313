package fault

import (
	"context"
	"maps"
	"slices"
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
	// A second copy of a job starts this long after the first, so that it comes upon work that is half done.
	copyLag = 5 * time.Millisecond
)

// job runs a design's, as a scheduler would, for the players on a work list. Whoever it fails stays on the list.
type job struct {
	*workload.Job // nil for a design that has none
	stage         *Stage
	target        *workload.Target

	mu       sync.Mutex
	listed   map[int][]units.Time // the runs that have work for each player
	failures atomic.Int64
	// sent and landed count the attempts at writes that have begun, and ended.
	sent, landed atomic.Int64
}

func newJob(s *Stage, target *workload.Target) *job {
	return &job{Job: target.Job, target: target, stage: s, listed: map[int][]units.Time{}}
}

func (j *job) enlist(d *traffic.Addressed) {
	if j.Job != nil {
		j.list(d.Player, j.Due(d, j.stage.now()))
	}
}

func (j *job) list(player int, due units.Time) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !slices.Contains(j.listed[player], due) {
		j.listed[player] = append(j.listed[player], due)
	}
}

func (j *job) take(now units.Time) (players []int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, player := range slices.Sorted(maps.Keys(j.listed)) {
		before := len(j.listed[player])
		j.listed[player] = slices.DeleteFunc(j.listed[player], func(due units.Time) bool { return due <= now })
		if len(j.listed[player]) < before {
			players = append(players, player)
		}
	}
	return players
}

// run starts each run on time, even if the last is still going, and returns when all have ended.
func (j *job) run(ctx context.Context) {
	if j.Job == nil {
		return
	}
	var runs sync.WaitGroup
	defer runs.Wait()
	deliveries := j.stage.Script.deliveries
	for now := deliveries[0].At.Next(j.Period); now <= deliveries[len(deliveries)-1].At; now = now.Next(j.Period) {
		if j.stage.until(ctx, j.stage.Script.reaches(now)) != nil {
			return
		}
		j.letWritesLand(ctx)
		players := j.take(now)
		crashes := j.stage.active.crashes.Load() > 0
		runs.Go(func() { j.visitAll(ctx, players, now, crashes) })
		if j.stage.active.doubles.Load() > 0 {
			runs.Go(func() {
				time.Sleep(copyLag)
				j.visitAll(ctx, players, now, false)
			})
		}
	}
}

// letWritesLand waits for those in flight, unless a fault is under way. The traffic's clock runs so fast that a healthy
// write would be minutes late by it.
func (j *job) letWritesLand(ctx context.Context) {
	const longest = 100 * time.Millisecond
	for began, sent := time.Now(), j.sent.Load(); j.landed.Load() < sent && j.stage.active.all.Load() == 0 &&
		time.Since(began) < longest; {
		_ = store.Pause(ctx, time.Millisecond) // which is short enough to outlast an interrupt
	}
}

// visitAll is one run. One that crashes does so half-way, with requests in flight.
func (j *job) visitAll(ctx context.Context, players []int, now units.Time, crashes bool) {
	ctx, crash := context.WithCancel(ctx)
	defer crash()
	var visits errgroup.Group
	visits.SetLimit(visitsAtOnce)
	for i, player := range players {
		if crashes && i == len(players)/2 {
			crash()
		}
		visits.Go(func() error {
			limited, cancel := context.WithTimeout(ctx, attemptTimeout)
			defer cancel()
			if ctx.Err() != nil || j.target.RecordedVisit(limited, player, now) != nil {
				j.failures.Add(1)
				j.list(player, now)
			}
			return nil
		})
	}
	_ = visits.Wait() // none fails
}
