package xpsim

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"grind/service/xp"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/workload"
	"grind/units"
)

// maxSuspects is how many wrong players are kept to draw examples from: those with the lowest numbers.
const maxSuspects = 200

type audit struct {
	Checked, Wrong, Lost, Extra int64
	Suspects                    []suspect
}

type suspect struct {
	Player   int
	Mistakes []oracle.Mistake
}

func pairs(totals xp.Totals) iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for _, total := range totals {
			if !yield(total.Mini, total.XP) {
				return
			}
		}
	}
}

// check takes players in rising order.
func (a *audit) check(player int, truth oracle.XP, answer xp.Totals) {
	a.Checked++
	mistakes := truth.Judge(pairs(answer))
	if len(mistakes) == 0 {
		return
	}
	a.Wrong++
	for _, m := range mistakes {
		a.Lost += max(m.Expected-m.Actual, 0)
		a.Extra += max(m.Actual-m.Expected, 0)
	}
	if len(a.Suspects) < maxSuspects {
		a.Suspects = append(a.Suspects, suspect{player, mistakes})
	}
}

func (a *audit) merge(other audit) {
	a.Checked += other.Checked
	a.Wrong += other.Wrong
	a.Lost += other.Lost
	a.Extra += other.Extra
	a.Suspects = append(a.Suspects, other.Suspects...)
	slices.SortFunc(a.Suspects, func(x, y suspect) int { return x.Player - y.Player })
	a.Suspects = a.Suspects[:min(len(a.Suspects), maxSuspects)]
}

// Audit reads every player from the real stores, and checks each answer.
func (w *Workload) Audit(ctx context.Context, advance progress.Advance) error {
	parts := make([][]audit,
		workload.Callers(slices.ContainsFunc(w.backends, func(b *attachment) bool { return b.isServer })))
	for i := range parts {
		parts[i] = make([]audit, len(w.stored))
	}
	err := inParallel(ctx, len(parts), w.Players(), func(ctx context.Context, d *desk, player int) error {
		defer advance(1)
		if err := d.fetch(w.source, player, units.Forever); err != nil {
			return err
		}
		truth := oracle.Truth(d.history)
		name := w.source.Name(player)
		for i, v := range w.stored {
			answer, err := v.read(ctx, name, w.position(player))
			if stoppedAt, held := w.heldAt[player]; held && err == nil {
				answer, err = playOut(ctx, d, v, stoppedAt, answer)
			}
			if err != nil {
				return fmt.Errorf("auditing %s: reading player %s: %w", v.Name, name, err)
			}
			parts[d.index][i].check(player, truth, answer)
		}
		return nil
	})
	w.storeAudits = make([]audit, len(w.stored))
	for _, part := range parts {
		for i := range part {
			w.storeAudits[i].merge(part[i])
		}
	}
	return err
}
