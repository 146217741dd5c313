package fault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios/config"
	"grind/service/redelivery"
	"grind/service/store"
	"grind/sim/load"
	"grind/sim/progress"
	"grind/sim/workload"
	"grind/units"
)

const (
	// A game's backend would not wait longer for its database.
	attemptTimeout = 2 * time.Second
	// Whatever is still failing this long after the last fault has ended is not going to heal.
	healingTime = 3 * time.Minute

	redeliverers, redeliveryPause, redeliveryTimeout = 16, 250 * time.Millisecond, 10 * time.Second
	// mostRefusals is how often a healthy store may call a request invalid before the play ends.
	mostRefusals = 3
	// headStart is for every variant to make its workers.
	headStart = 250 * time.Millisecond
	// readsTrail is how many deliveries back a read is about, so that it is of something that has been written.
	readsTrail = 20
)

// Stage is one cluster, and all that is to happen on it.
type Stage struct {
	Script *Script
	Faults []config.Fault
	// Start is that of the traffic, from which the faults count.
	Start    units.Time
	Variants []Variant
	Target   Target

	began  time.Time
	active activeFaults
}

// Variant is one that plays. Play fills in the rest.
type Variant struct {
	*workload.Target
	Tally *load.Tally
	Fared *result.UnderFaults
}

// Play returns once every fault is over, the cluster has healed, and every write has been acknowledged. It advances by
// each operation of each variant.
func (s *Stage) Play(ctx context.Context, advance progress.Advance) ([]result.Fault, error) {
	group, playing := errgroup.WithContext(ctx)
	playing, giveUp := context.WithCancelCause(playing)
	defer giveUp(nil)
	s.began = time.Now().Add(headStart)
	players := make([]*player, len(s.Variants))
	done := make([]result.Fault, len(s.Faults))
	for i := range players {
		players[i] = newPlayer(s, &s.Variants[i], advance)
		group.Go(func() error { return players[i].play(playing) })
	}
	group.Go(func() error {
		err := s.injectAll(playing, done)
		time.AfterFunc(max(s.Script.Lasts()-s.elapsed(), 0)+healingTime, func() {
			giveUp(errors.New("the cluster has not healed"))
		})
		return err
	})
	err := group.Wait()
	done = slices.DeleteFunc(done, func(f result.Fault) bool { return f.Kind == "" })
	slices.SortStableFunc(done, func(a, b result.Fault) int { return cmp.Compare(a.Began, b.Began) })
	for _, p := range players {
		p.Fared = p.timeline(done)
	}
	return done, err
}

func (s *Stage) elapsed() time.Duration { return time.Since(s.began) }

// until waits for a while after the start.
func (s *Stage) until(ctx context.Context, offset time.Duration) error {
	return store.Pause(ctx, offset-s.elapsed())
}

// now is the time by the clock of a writer, which a skew holds back.
func (s *Stage) now() units.Time {
	return s.Script.timeAt(s.elapsed()).Add(-units.Duration(s.active.skew.Load()))
}

// player plays one variant. It is that one's load.Plan.
type player struct {
	*Variant
	stage     *Stage
	advance   progress.Advance
	scheduler *scheduler

	outcomes     []outcome
	unanswered   chan int
	redeliveries atomic.Int64
}

// outcome is of an operation's first attempt.
type outcome struct {
	latency time.Duration
	made    bool
	failed  bool
}

func newPlayer(s *Stage, v *Variant, advance progress.Advance) *player {
	v.Tally = load.NewTally()
	writes := len(s.Script.deliveries)
	return &player{
		Variant: v, stage: s, advance: advance, scheduler: newScheduler(s, v.Target),
		outcomes: make([]outcome, s.Script.Len()), unanswered: make(chan int, writes),
	}
}

func (p *player) play(ctx context.Context) error {
	clock, err := load.NewWallClock()
	if err != nil {
		return err
	}
	defer clock.Close()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var helpers errgroup.Group
	helpers.Go(func() error { p.scheduler.run(ctx); return nil })
	for range redeliverers {
		helpers.Go(func() error {
			err := p.redeliver(ctx)
			if err != nil {
				giveUp(err)
			}
			return err
		})
	}
	// No operation waits for an earlier one, even if each takes all the time that it is given.
	rate := p.stage.Script.rate
	config := load.Config{
		Rate: rate, Workers: int(min(1.1*rate*attemptTimeout.Seconds(), 1<<14)) + 1, Timeout: attemptTimeout,
		Patience: attemptTimeout, Start: p.stage.began,
	}
	load.Run(ctx, clock.Relaxed(0), config, p, p.Tally)
	if ctx.Err() != nil { // the rest were never due
		p.outcomes = p.outcomes[:min(max(int(p.stage.elapsed().Seconds()*rate), 0), len(p.outcomes))]
	}
	for write := 0; write < len(p.stage.Script.deliveries) && ctx.Err() == nil; write++ {
		if !p.outcomes[write*p.stage.Script.perWrite].made {
			p.unanswered <- write
		}
	}
	close(p.unanswered)
	if err := cmp.Or(helpers.Wait(), context.Cause(ctx)); err != nil {
		return err
	}
	if err := p.scheduler.finish(ctx); err != nil {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	return nil
}

func (p *player) Len() int { return p.stage.Script.Len() }

// Describe leaves a player's operations in no order, as a network that is failing does.
func (p *player) Describe(op int) (load.Kind, int) {
	if op%p.stage.Script.perWrite == 0 {
		return load.Write, load.AnyOrder
	}
	return load.Read, load.AnyOrder
}

func (p *player) Do(ctx context.Context, op int) (err error) {
	script := p.stage.Script
	if write := op / script.perWrite; op%script.perWrite > 0 {
		err = p.RecordedRead(ctx, &script.deliveries[max(write-readsTrail, 0)], op-write)
	} else {
		err = p.deliver(ctx, write)
		if err != nil {
			p.unanswered <- write
		}
	}
	if !errors.Is(ctx.Err(), context.Canceled) { // an interrupt is not the target's failure
		p.outcomes[op] = outcome{p.stage.elapsed() - script.due(op), true, err != nil}
	}
	p.advance(1)
	if err != nil && p.Backend.IsTimeout(err) {
		return fmt.Errorf("%w: %w", load.ErrTimeout, err)
	}
	return err
}

func (p *player) deliver(ctx context.Context, write int) error {
	d := &p.stage.Script.deliveries[write]
	err := p.RecordedWrite(ctx, d, p.stage.now)
	p.scheduler.enlist(d) // even after a failure, which may have landed
	p.scheduler.acknowledged[write].Store(err == nil)
	return err
}

func (p *player) redeliver(ctx context.Context) error {
	for write := range p.unanswered {
		err := p.stage.persist(redelivery.AsRepeat(ctx), func(ctx context.Context) error {
			p.redeliveries.Add(1)
			return p.deliver(ctx, write)
		})
		if err != nil {
			return fmt.Errorf("%s: a write still fails: %w", p.Name, err)
		}
	}
	return nil
}

// persist makes attempts until one succeeds, the play is given up, or the store keeps refusing the request itself.
func (s *Stage) persist(ctx context.Context, attempt func(context.Context) error) error {
	for refusals := 0; ctx.Err() == nil; {
		limited, cancel := context.WithTimeout(ctx, redeliveryTimeout)
		err := attempt(limited)
		cancel()
		if input.IsBad(err) && s.active.slowing.Load() == 0 {
			refusals++
		}
		if err == nil || refusals == mostRefusals {
			return err
		}
		if store.Pause(ctx, redeliveryPause) != nil {
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		}
	}
	return nil // whoever ended the play says why
}
