package customsim

import (
	"context"
	"fmt"
	"math"
	"slices"

	"grind/service/custom"
	"grind/service/meter"
	"grind/service/store"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

type findings = workload.Findings[auditCounters, wrongAnswer]

type wrongAnswer struct {
	Mistakes []oracle.OwnMistake
	Evidence evidence
}

type auditCounters struct {
	GroupsWrong int64
	Lost, Extra float64 // of a sum or a count
}

// Plus implements workload.Counters.
func (c auditCounters) Plus(other auditCounters) auditCounters {
	return auditCounters{c.GroupsWrong + other.GroupsWrong, c.Lost + other.Lost, c.Extra + other.Extra}
}

// addsUp reports whether a wrong answer of this fold is too low or too high by some amount.
func addsUp(op custom.Op) bool { return op == custom.Sum || op == custom.Count }

func countMistakes(op custom.Op, mistakes []oracle.OwnMistake) auditCounters {
	counters := auditCounters{GroupsWrong: int64(len(mistakes))}
	if addsUp(op) {
		for _, m := range mistakes {
			off := difference(m.Actual, m.Expected)
			counters.Lost += max(-off, 0)
			counters.Extra += max(off, 0)
		}
	}
	return counters
}

// difference is exact for whole numbers that are close, however large.
// It is 0 beside a value that is not a finite number.
func difference(a, b custom.Value) float64 {
	if a.Kind == custom.Int && b.Kind == custom.Int && (a.Int < 0) == (b.Int < 0) {
		return float64(a.Int - b.Int)
	}
	if off := a.Number() - b.Number(); !math.IsNaN(off) && !math.IsInf(off, 0) {
		return off
	}
	return 0
}

func pause(ctx context.Context, d units.Duration) error {
	if d == 0 {
		return nil
	}
	return store.Pause(ctx, d.Std())
}

func (w *Workload) beginAudits() {
	for _, v := range w.variants {
		v.audit = &findings{}
		v.unjudged.Store(0)
	}
}

// truthAt is what a read at some time must find, after some deliveries.
func (w *Workload) truthAt(v *variant, history []traffic.Delivery, now units.Time) oracle.Own {
	arrivals := make([]units.Time, len(history))
	for i := range history {
		arrivals[i] = history[i].At
	}
	return oracle.OwnTruthAt(now, v.design.Expect, w.source.Fields, w.events(history), arrivals)
}

// auditTruth is what the audit must find. It reads at the end of the traffic, or just after the player's last delivery
// or job if that is later. A player whom a kept dataset holds back is read where they have stopped.
func (w *Workload) auditTruth(v *variant, player int, history []traffic.Delivery) oracle.Own {
	now := w.End - 1
	if len(history) > 0 {
		now = max(now, history[len(history)-1].At)
	}
	if v.played != nil {
		return w.truthAt(v, v.played.history(player), max(now, v.played.lastMoment(player)))
	}
	now = slices.Max(append(v.Job.Runs(player, history), now))
	until := w.AuditedTo(player)
	return w.truthAt(v, traffic.Before(history, until), min(now, until-1))
}

// awaitSettling waits for the slowest variant.
func (w *Workload) awaitSettling(ctx context.Context) error {
	var settle units.Duration
	for _, v := range w.variants {
		settle = max(settle, v.Settle)
	}
	return pause(ctx, settle)
}

// Audit reads every player, once the stores have settled.
func (w *Workload) Audit(ctx context.Context, advance progress.Advance) error {
	w.beginAudits()
	if err := w.awaitSettling(ctx); err != nil {
		return err
	}
	return workload.EachHistory(ctx, w.Callers(), w.source, units.Forever,
		func(ctx context.Context, _, player int, history []traffic.Delivery) error {
			defer advance(1)
			for _, v := range w.variants {
				wrong, err := w.auditPlayer(ctx, v, player, history)
				switch {
				case err != nil:
					return err
				case wrong == nil:
					v.audit.AddRight()
				default:
					v.audit.AddSuspect(player, *wrong, countMistakes(v.design.Expect.Op, wrong.Mistakes))
				}
			}
			return nil
		})
}

// auditPlayer returns nil if the player's answer is right.
func (w *Workload) auditPlayer(
	ctx context.Context, v *variant, player int, history []traffic.Delivery,
) (*wrongAnswer, error) {
	var witness custom.Witness
	truth := w.auditTruth(v, player, history)
	answer, err := w.read(custom.WithWitness(ctx, &witness), v, player, truth.Now, new(meter.Usage), false)
	if err != nil {
		return nil, fmt.Errorf("auditing %s: reading player %s: %w", v.Name, w.source.Name(player), err)
	}
	mistakes := truth.Judge(answer)
	if v.played != nil {
		var unjudged int
		mistakes, unjudged = excuseDoubt(truth, answer, mistakes)
		v.unjudged.Add(int64(unjudged))
	}
	if len(mistakes) == 0 {
		return nil, nil
	}
	return &wrongAnswer{mistakes, evidenceOf(v, truth, answer, &witness)}, nil
}
