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

// judged is what one player shows, and what is wrong with that.
type judged struct {
	profile  profile.Profile
	lists    []shownList // those that have items
	examples []result.Example
	counters auditCounters
}

type shownList struct {
	profile.List
	items []profile.Item
}

// judge reads a player's counters and each of their lists.
func judge(
	ctx context.Context, from profile.Service, layout profile.Layout, player string, truth oracle.Profile,
) (j judged, err error) {
	if j.profile, err = from.Profile(ctx, player); err != nil {
		return j, err
	}
	for _, m := range truth.JudgeCounters(j.profile) {
		j.counters.CountersWrong++
		j.examples = append(j.examples, result.Example{
			Cause: result.WrongCounter, Player: player, Subject: m.Mini, Expected: m.Expected, Actual: m.Actual,
		})
	}
	for _, list := range truth.Lists {
		items, err := from.Items(ctx, list)
		if err != nil {
			return j, err
		}
		if len(items) > 0 {
			j.lists = append(j.lists, shownList{list, items})
		}
		missing, extra := truth.JudgeList(list, items)
		j.counters.ItemsMissing += int64(len(missing))
		j.counters.ItemsExtra += int64(extra)
		if len(missing)+extra > 0 {
			j.examples = append(j.examples, listExample(layout, shownList{list, items}, missing, extra))
		}
	}
	return j, nil
}

func listExample(layout profile.Layout, shown shownList, missing []*profile.Item, extra int) result.Example {
	e := result.Example{
		Cause: result.WrongList, Player: shown.Player, Subject: subjectOf(shown.List),
		Expected: int64(len(shown.items) + len(missing) - extra), Actual: int64(len(shown.items)),
	}
	if len(missing) == 0 {
		return e
	}
	e.EventID = missing[0].ID.String()
	e.OccurredAt = missing[0].At
	if layout.Kind().OneDocument && shown.DocumentBytes(append(shown.items, *missing[0])) > profile.MaxDocumentBytes {
		e.Cause = result.DocumentFull
	}
	return e
}

// check adds one player to an audit.
func check(
	ctx context.Context, found *findings, from profile.Service, layout profile.Layout, player string,
	truth oracle.Profile,
) error {
	j, err := judge(ctx, from, layout, player, truth)
	if err == nil {
		found.Add(1, int64(min(len(j.examples), 1)), j.counters, j.examples...)
	}
	return err
}

func (w *Workload) beginAudits() {
	for _, v := range w.stored {
		v.measured = &findings{}
	}
}

// Audit reads every player from the real stores: from the primary, and past any cache.
func (w *Workload) Audit(ctx context.Context, advance progress.Advance) error {
	w.beginAudits()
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
