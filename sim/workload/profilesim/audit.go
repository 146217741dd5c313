package profilesim

import (
	"context"
	"fmt"

	"grind/reports/result"
	"grind/service/profile"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

type findings = workload.Findings[auditCounters, workload.NoAnswer]

type auditCounters result.ProfileAudit

// Plus implements workload.Counters.
func (c auditCounters) Plus(other auditCounters) auditCounters {
	c.CountersWrong += other.CountersWrong
	c.ItemsMissing += other.ItemsMissing
	c.ItemsExtra += other.ItemsExtra
	return c
}

// truthOf adds to a player's lists one of each kind that must be empty, if there is any. Reading all of those could
// take a thousand requests for each player.
func (w *Workload) truthOf(p *played) oracle.Profile {
	truth := oracle.ProfileAfter(p.actions)
	for _, kind := range []profile.ListKind{profile.Encounters, profile.Magazine} {
		for _, name := range w.source.ListNames(kind) {
			if list := (profile.List{Kind: kind, Player: p.name, Name: name}); truth.IsEmpty(list) {
				truth.Lists = append(truth.Lists, list)
				break
			}
		}
	}
	return truth
}

// check reads a player's counters and each of their lists.
func check(
	ctx context.Context, found *findings, from profile.Service, layout profile.Layout, player string,
	truth oracle.Profile,
) error {
	counters, err := from.Profile(ctx, player)
	if err != nil {
		return err
	}
	var examples []result.Example
	var missingItems, extraItems int
	mistakes := truth.JudgeCounters(counters)
	for _, m := range mistakes {
		examples = append(examples, result.Example{
			Cause: result.WrongCounter, Player: player, Subject: m.Mini, Expected: m.Expected, Actual: m.Actual,
		})
	}
	for _, list := range truth.Lists {
		items, err := from.Items(ctx, list)
		if err != nil {
			return err
		}
		missing, extra := truth.JudgeList(list, items)
		missingItems += len(missing)
		extraItems += extra
		if len(missing)+extra == 0 {
			continue
		}
		e := result.Example{
			Cause: result.WrongList, Player: player, Subject: subjectOf(list),
			Expected: int64(len(items) + len(missing) - extra), Actual: int64(len(items)),
		}
		if len(missing) > 0 {
			e.EventID = missing[0].ID.String()
			e.OccurredAt = missing[0].At
			if layout.Kind().OneDocument && list.DocumentBytes(append(items, *missing[0])) > profile.MaxDocumentBytes {
				e.Cause = result.DocumentFull
			}
		}
		examples = append(examples, e)
	}

	found.Add(1, int64(min(len(examples), 1)), auditCounters{
		CountersWrong: int64(len(mistakes)), ItemsMissing: int64(missingItems), ItemsExtra: int64(extraItems),
	}, examples...)
	return nil
}

// Audit reads every player from the real stores: from the primary, and past any cache.
func (w *Workload) Audit(ctx context.Context, advance progress.Advance) error {
	for _, v := range w.stored {
		v.measured = &findings{}
	}
	return w.eachPlayer(ctx, w.Callers(), units.Forever, advance, func(ctx context.Context, _ int, p *played) error {
		p.actions = p.actions[:len(traffic.Before(p.history, w.AuditedTo(p.player)))]
		truth := w.truthOf(p)
		for _, v := range w.stored {
			if err := check(ctx, v.measured, v.primary, v.layout, p.name, truth); err != nil {
				return fmt.Errorf("auditing %s: reading player %s: %w", v.Name, p.name, err)
			}
		}
		return nil
	})
}
