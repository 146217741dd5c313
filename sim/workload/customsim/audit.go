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

// auditedAt is the end of the traffic, or just after a player's last delivery or job if that is later.
func (w *Workload) auditedAt(v *variant, history []traffic.Delivery) units.Time {
	moments := append(v.jobsDue(history), w.End-1)
	if len(history) > 0 {
		moments = append(moments, history[len(history)-1].At)
	}
	return slices.Max(moments)
}

// truth is what the audit must find. It takes the event of each delivery.
func (w *Workload) truth(v *variant, history []traffic.Delivery, events []*custom.Event) oracle.Own {
	arrivals := make([]units.Time, len(history))
	for i := range history {
		arrivals[i] = history[i].At
	}
	return oracle.OwnTruthAt(w.auditedAt(v, history), v.design.Expect, w.source.Fields, events, arrivals)
}

func (w *Workload) beginAudits() {
	for _, v := range w.variants {
		v.audit = &findings{}
	}
}

// Audit waits for the slowest variant to settle, and then reads every player.
func (w *Workload) Audit(ctx context.Context, advance progress.Advance) error {
	var settle units.Duration
	for _, v := range w.variants {
		settle = max(settle, v.Settle)
	}
	w.beginAudits()
	if err := pause(ctx, settle); err != nil {
		return err
	}
	return workload.EachHistory(ctx, w.Callers(), w.source, units.Forever,
		func(ctx context.Context, _, player int, history []traffic.Delivery) error {
			defer advance(1)
			events := w.events(history)
			var witness custom.Witness
			for _, v := range w.variants {
				truth := w.truth(v, history, events)
				answer, err := w.read(custom.WithWitness(ctx, &witness), v, player, truth.Now, new(meter.Usage), false)
				if err != nil {
					return fmt.Errorf("auditing %s: reading player %s: %w", v.Name, w.source.Name(player), err)
				}
				mistakes := truth.Judge(answer)
				if len(mistakes) == 0 {
					v.audit.AddRight()
					continue
				}
				wrong := wrongAnswer{mistakes, evidenceOf(v, truth, answer, &witness)}
				v.audit.AddSuspect(player, wrong, countMistakes(answer.Op, mistakes))
			}
			return nil
		})
}
