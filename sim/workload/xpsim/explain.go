package xpsim

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"grind/reports/result"
	"grind/service/xp"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/units"
)

// The search for further causes looks at so many wrong players, and replays so many of their mistakes.
const maxExplained, maxInquiries = 200, 6

// examples explains wrong answers, one for each cause that it finds.
func (w *Workload) examples(ctx context.Context, v *variant, suspects []suspect) (found []result.Example, err error) {
	d, inquiries := newWorkerScratch(0), 0
	known := func(cause result.Cause) bool {
		return slices.ContainsFunc(found, func(e result.Example) bool { return e.Cause == cause })
	}
	for _, s := range suspects[:min(len(suspects), maxExplained)] {
		if err := d.fetch(w.source, s.Player, units.Forever); err != nil {
			return found, err
		}
		for _, mistake := range s.Answer {
			if known(likelyCause(d.history, mistake.Mini)) {
				continue
			}
			example, err := w.inquire(ctx, d, v, s.Player, mistake)
			if err != nil {
				return found, err
			}
			if !known(example.Cause) {
				found = append(found, example)
			}
			// Only a design without a ledger has two ways to go wrong: redelivery and drift.
			mayHaveAnother := example.Cause == result.Redelivery || example.Cause == result.Drift
			inquiries++
			if inquiries == maxInquiries || !mayHaveAnother {
				return found, nil
			}
		}
	}
	return found, nil
}

// likelyCause guesses between redelivery and drift without a replay.
func likelyCause(history []traffic.Delivery, mini string) result.Cause {
	if slices.ContainsFunc(history, func(d traffic.Delivery) bool { return d.Repeat && d.Mini == mini }) {
		return result.Redelivery
	}
	return result.Drift
}

// inquire replays shorter and shorter parts of the scratch history, to find a delivery before which the mini was
// right and after which it was wrong.
func (w *Workload) inquire(
	ctx context.Context, scratch *workerScratch, v *variant, player int, mistake oracle.Mistake,
) (_ result.Example, err error) {
	racesForReal := v.racesForReal()
	if racesForReal {
		v = v.withoutRaces()
	}
	example := result.Example{
		Cause: result.StoreFault, Player: w.source.Name(player), Mini: mistake.Mini, Expected: mistake.Expected,
		Actual: mistake.Actual,
	}
	excessAfter := func(deliveries int, until units.Time) int64 {
		scratch.playback.start(v, scratch.blank(), scratch.history[:deliveries])
		answer, readErr := scratch.playback.readAt(ctx, until)
		err = cmp.Or(err, readErr)
		return answer.Of(mistake.Mini) - oracle.Truth(scratch.history[:deliveries])[mistake.Mini]
	}
	wrongAfter := func(deliveries int) bool {
		return deliveries > 0 && excessAfter(deliveries, scratch.history[deliveries-1].At+1) != 0
	}
	simulatedExcess := excessAfter(len(scratch.history), units.Forever)
	if simulatedExcess != mistake.Actual-mistake.Expected {
		if len(w.scenario.Faults) > 0 { // which no simulation can repeat
			example.Cause = result.Missed
			if mistake.Actual > mistake.Expected {
				example.Cause = result.Retried
			}
		} else if racesForReal {
			stored, readErr := scratch.account.Rollup(ctx)
			if v.roller == nil && stored.Cut != xp.NoRollup().Cut { // so each write stores a sum that it has read
				w.blameRealRace(&example, scratch.history, player, mistake.Expected+simulatedExcess-mistake.Actual)
			}
			err = cmp.Or(err, readErr)
		}
		return example, err
	}

	// Look back from the end, because some designs recover from their earlier mistakes.
	right := len(scratch.history) - 1
	wrong := len(scratch.history)
	for step := 2; wrongAfter(right); step *= 2 {
		right, wrong = max(right-step, 0), right
	}
	wrong = right + 1 + sort.Search(wrong-right-1, func(i int) bool { return wrongAfter(right + 1 + i) })

	culprit := scratch.history[wrong-1]
	excess := excessAfter(wrong, culprit.At+1)
	stored, readErr := scratch.account.Rollup(ctx)
	rivals := traffic.Between(scratch.history[:wrong], culprit.At, units.Forever)
	overwritten := slices.IndexFunc(rivals, func(r traffic.Delivery) bool { return r.Mini == mistake.Mini })
	switch _, keepsLevels := v.design.(xp.Migrator); {
	case culprit.Repeat && excess == culprit.Amount:
		example.Cause = result.Redelivery
	case v.roller != nil && culprit.Time < stored.Cut:
		example.Cause = result.BehindCut
		example.Cut = stored.Cut
		example.JobAt = stored.Cut.Add(v.settings.Grace)
	case v.races && len(rivals) > 1 && overwritten >= 0 && stored.Cut != xp.NoRollup().Cut:
		example.Cause = result.Race
		culprit = rivals[overwritten]
	case keepsLevels:
		example.Cause = result.Drift
	default:
		example.Cause = result.Unexplained
	}
	example.EventID = w.source.EventName(player, culprit.ID)
	example.Amount = culprit.Amount
	example.OccurredAt = culprit.Time
	example.DeliveredAt = culprit.At
	return example, cmp.Or(err, readErr)
}
