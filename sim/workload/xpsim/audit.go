package xpsim

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"grind/reports/result"
	"grind/service/xp"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/workload"
	"grind/units"
)

type findings = workload.Findings[auditCounters, []oracle.Mistake]

type suspect = workload.Suspect[[]oracle.Mistake]

type auditCounters result.XPAudit

// Plus implements workload.Counters.
func (c auditCounters) Plus(other auditCounters) auditCounters {
	return auditCounters{XPLost: c.XPLost + other.XPLost, XPExtra: c.XPExtra + other.XPExtra}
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

// check compares one player's answer with the truth.
func check(found *findings, player int, truth oracle.XP, answer xp.Totals) {
	mistakes := truth.Judge(pairs(answer))
	if len(mistakes) == 0 {
		found.AddRight()
		return
	}
	var counters auditCounters
	for _, m := range mistakes {
		counters.XPLost += max(m.Expected-m.Actual, 0)
		counters.XPExtra += max(m.Actual-m.Expected, 0)
	}
	found.AddSuspect(player, mistakes, counters)
}

// Audit reads every player from the real stores, and checks each answer.
func (w *Workload) Audit(ctx context.Context, advance progress.Advance) error {
	callers := workload.Callers(slices.ContainsFunc(w.backends, func(b *attachment) bool { return b.isServer }))
	w.storeAudits = make([]findings, len(w.stored))
	return inParallel(ctx, callers, w.Players(), func(ctx context.Context, scratch *workerScratch, player int) error {
		defer advance(1)
		if err := scratch.fetch(w.source, player, units.Forever); err != nil {
			return err
		}
		truth := oracle.Truth(scratch.history)
		name := w.source.Name(player)
		for i, v := range w.stored {
			answer, err := v.read(ctx, name, w.position(player))
			if stoppedAt, held := w.heldAt[player]; held && err == nil {
				answer, err = playOut(ctx, scratch, v, stoppedAt, answer)
			}
			if err != nil {
				return fmt.Errorf("auditing %s: reading player %s: %w", v.Name, name, err)
			}
			check(&w.storeAudits[i], player, truth, answer)
		}
		return nil
	})
}
