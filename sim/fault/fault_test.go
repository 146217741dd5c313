package fault

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios/config"
	"grind/service/redelivery"
	"grind/service/store"
	"grind/sim/answers"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// weekOfTraffic takes about half a second to play.
func weekOfTraffic(t *testing.T, seed uint64) (*Script, units.Time) {
	settings := traffic.Defaults()
	settings.Players = 12
	settings.Weeks = 1
	settings.PerWeek = 20
	settings.Delivery.Late = 0.1
	source := traffic.NewGenerator(settings, seed)
	script, err := NewScript(t.Context(), source, 1, 1000)
	must(t, err)
	start, _ := source.Span()
	return script, start
}

// idleTarget acknowledges everything at once.
func idleTarget() *workload.Target {
	return &workload.Target{
		Write: func(context.Context, *traffic.Addressed, func() units.Time) error { return nil },
		Read:  func(context.Context, *traffic.Addressed, int) (answers.Answer, error) { return nil, nil },
	}
}

func throughout(kind config.FaultKind, by units.Duration) config.Fault {
	return config.Fault{Do: kind, At: new(units.Duration(0)), Lasts: 600 * units.Millisecond, By: by}
}

func play(t *testing.T, seed uint64, target *workload.Target, faults ...config.Fault) (*Stage, error) {
	script, start := weekOfTraffic(t, seed)
	stage := &Stage{Script: script, Start: start, Faults: faults, Variants: []Variant{{Target: target}}}
	_, err := stage.Play(t.Context(), func(int64) {})
	return stage, err
}

func TestTheTrafficsClockReachesEachDeliveryWhenItIsDue(t *testing.T) {
	for seed := range uint64(5) {
		script, _ := weekOfTraffic(t, seed)
		for i, d := range script.deliveries {
			due := script.due(i * script.perWrite)
			if script.timeAt(due) != d.At || script.reaches(d.At) > due || script.reaches(d.At+1) <= due {
				t.Fatalf("seed %d: delivery %d, at %s, is due after %s, when the clock says %s", seed, i, d.At, due,
					script.timeAt(due))
			}
		}
		if script.timeAt(time.Hour) != script.end() {
			t.Errorf("seed %d: the clock runs on to %s", seed, script.timeAt(time.Hour))
		}
	}
}

func TestAWriteThatFailsIsSentAgainAsARepeat(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	attempts := map[uuid.UUID]int{}
	target := idleTarget()
	target.Write = func(ctx context.Context, d *traffic.Addressed, _ func() units.Time) error {
		mu.Lock()
		defer mu.Unlock()
		attempts[d.ID]++
		if redelivery.IsRepeat(ctx) != (attempts[d.ID] > 1) {
			t.Errorf("attempt %d is marked as a repeat: %t", attempts[d.ID], redelivery.IsRepeat(ctx))
		}
		if d.Player == 0 && attempts[d.ID] < 3 {
			return errors.New("no answer")
		}
		return nil
	}
	stage, err := play(t, 1, target)
	must(t, err)
	var redeliveries int64
	for _, n := range attempts {
		redeliveries += int64(n - 1)
	}
	if fared := stage.Variants[0].Fared; redeliveries == 0 || fared.Redeliveries != redeliveries ||
		target.Entries.Load() != int64(len(stage.Script.deliveries)) {
		t.Errorf("%d redeliveries of %d were counted, and %d entries of %d", fared.Redeliveries, redeliveries,
			target.Entries.Load(), len(stage.Script.deliveries))
	}
}

func TestAWriteThatAHealthyStoreRefusesEndsThePlay(t *testing.T) {
	t.Parallel()
	target := idleTarget()
	target.Write = func(context.Context, *traffic.Addressed, func() units.Time) error {
		return input.Errorf("the service answers POST with 400")
	}
	if _, err := play(t, 1, target); !input.IsBad(err) || !strings.Contains(err.Error(), "with 400") {
		t.Errorf("the play ended with %v", err)
	}
}

func TestASkewHoldsTheWritersClockBack(t *testing.T) {
	t.Parallel()
	for by, isSkewed := range map[units.Duration]bool{0: false, 10 * units.Week: true} {
		var behind sync.Map
		target := idleTarget()
		target.Write = func(_ context.Context, d *traffic.Addressed, clock func() units.Time) error {
			behind.Store(clock() < d.At, true)
			return nil
		}
		_, err := play(t, 1, target, throughout(config.Skew, by))
		must(t, err)
		if _, saw := behind.Load(true); saw != isSkewed {
			t.Errorf("with a skew of %s, a writer's clock was behind: %t", by, saw)
		}
	}
}

// dailyJob takes longer over a visit than a day takes to play.
type dailyJob struct {
	mu                    sync.Mutex
	waiting               map[int][]units.Time // when each write that no visit has dealt with was made
	visiting              map[int]int
	overlaps, interrupted int
}

func (j *dailyJob) write(_ context.Context, d *traffic.Addressed, clock func() units.Time) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waiting[d.Player] = append(j.waiting[d.Player], clock())
	return nil
}

func (j *dailyJob) visit(ctx context.Context, player int, now units.Time, before workload.Gate) error {
	j.mu.Lock()
	j.overlaps += j.visiting[player]
	j.visiting[player]++
	j.mu.Unlock()
	err := cmp.Or(before(), store.Pause(ctx, 100*time.Millisecond), before(), before(), before())
	j.mu.Lock()
	defer j.mu.Unlock()
	j.visiting[player]--
	if err != nil {
		j.interrupted++
		return err
	}
	var later []units.Time
	for _, at := range j.waiting[player] {
		if at >= now {
			later = append(later, at)
		}
	}
	j.waiting[player] = later
	return nil
}

func TestAJobGetsToEveryWriteAndIsDisturbedOnlyByItsOwnFaults(t *testing.T) {
	for seed, kind := range []config.FaultKind{config.Skew, config.CrashJob, config.DoubleJob} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			job := &dailyJob{waiting: map[int][]units.Time{}, visiting: map[int]int{}}
			target := idleTarget()
			target.Write = job.write
			target.Job = &workload.Job{
				Period: units.Day, Visit: job.visit,
				Due: func(_ *traffic.Addressed, now units.Time) units.Time { return now.Next(units.Day) },
			}
			stage, err := play(t, uint64(seed), target, throughout(kind, 0))
			must(t, err)
			for player, waiting := range job.waiting {
				if len(waiting) > 0 {
					t.Errorf("no visit dealt with the writes of player %d at %s", player, waiting)
				}
			}
			failed := stage.Variants[0].Fared.JobVisitsFailed
			if (job.overlaps > 0) != (kind == config.DoubleJob) || (job.interrupted > 0) != (kind == config.CrashJob) ||
				failed < int64(job.interrupted) {
				t.Errorf("%d visits overlapped, %d were interrupted and %d counted as failed", job.overlaps,
					job.interrupted, failed)
			}
		})
	}
}

func TestRecoveryEndsWithTheFirstCalmSecond(t *testing.T) {
	const rate = 100
	script := &Script{deliveries: make([]traffic.Addressed, 5*rate), perWrite: 1, rate: rate}
	p := newPlayer(&Stage{Script: script}, &Variant{Target: idleTarget()}, nil)
	for op := range p.outcomes {
		p.outcomes[op] = outcome{latency: time.Millisecond, made: true, failed: op == 120 || op == 450}
	}
	p.outcomes[199].latency = time.Second
	fared := p.timeline([]result.Fault{{Ended: 1}, {Ended: 2.5}, {Ended: 4}})
	if r := fared.Recoveries; *r[0] != 1 || *r[1] != 0 || r[2] != nil || fared.LongestRecovery != nil {
		t.Errorf("the recoveries are %v, %v and %v", *r[0], *r[1], r[2])
	}
	if second := fared.Timeline[1]; second.Operations != rate || second.Errors != 1 {
		t.Errorf("the second second has %+v", second)
	}
}
