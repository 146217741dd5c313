package customsim

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"grind/reports/result"
	"grind/service/custom"
	"grind/service/meter"
	"grind/service/store"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// mostNamed is how many wrong players are named, and kept to draw examples from: those with the lowest numbers.
const mostNamed = 1000

type audit struct {
	mu sync.Mutex
	result.OwnAudit
	checked, wrong int64
	suspects       []suspect
}

type suspect struct {
	Player   int
	Mistakes []oracle.OwnMistake
	Evidence evidence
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

func (a *audit) note(player int, op custom.Op, mistakes []oracle.OwnMistake, seen evidence) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.checked++
	if len(mistakes) == 0 {
		return
	}
	a.wrong++
	a.GroupsWrong += int64(len(mistakes))
	for i := 0; i < len(mistakes) && (op == custom.Sum || op == custom.Count); i++ {
		off := difference(mistakes[i].Actual, mistakes[i].Expected)
		*a.Lost = *a.Lost + max(-off, 0)
		*a.Extra = *a.Extra + max(off, 0)
	}
	at, _ := slices.BinarySearchFunc(a.suspects, player, func(s suspect, player int) int { return s.Player - player })
	a.suspects = slices.Insert(a.suspects, at, suspect{player, mistakes, seen})
	a.suspects = a.suspects[:min(len(a.suspects), mostNamed)]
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
		v.audit = (&audit{})
		if v.design.Expect.Op == custom.Sum || v.design.Expect.Op == custom.Count {
			v.audit.Lost, v.audit.Extra = new(0.0), new(0.0)
		}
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
				mistakes, seen := truth.Judge(answer), evidence{}
				if len(mistakes) > 0 {
					seen = evidenceOf(v, truth, answer, &witness)
				}
				v.audit.note(player, answer.Op, mistakes, seen)
			}
			return nil
		})
}
