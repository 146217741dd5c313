package customsim

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"grind/input"
	"grind/service/custom"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// bookmark also has the costs that were counted while loading, which no later run can count.
type bookmark struct {
	workload.WindowBookmark
	Variants []keptCosts `json:"variants"`
}

type keptCosts struct {
	Reads      workload.Costs `json:"reads"`
	Writes     workload.Costs `json:"writes"`
	Job        workload.Costs `json:"job"`
	TimedForMS int64          `json:"timed_for_ms"`
}

// Reserve implements workload.Keeper.
func (w *Workload) Reserve(operations int64) (int64, error) {
	for _, v := range w.variants {
		// A store that leaves expiry to grind can be told any time. One that does it itself goes by the real date too.
		if _, isSwept := v.engine.(custom.Sweeper); len(v.lifetimes) > 0 && !isSwept {
			return 0, input.Errorf("--keep: the rows of %s have a TTL, which %s counts from the day of the load, "+
				"so a run on a later day would find other rows alive", v.Name, v.Store)
		}
	}
	w.isKept = true
	return w.Feed.Reserve(operations)
}

// Bookmark implements workload.Keeper.
func (w *Workload) Bookmark(ctx context.Context) (json.RawMessage, error) {
	if err := w.finishPlayersInDoubt(ctx); err != nil {
		return nil, err
	}
	window, err := w.MarkWindow(ctx)
	if err != nil {
		return nil, err
	}
	mark := bookmark{WindowBookmark: window}
	for _, v := range w.variants {
		mark.Variants = append(mark.Variants, keptCosts{
			Reads: v.reads[w.age], Writes: workload.Total(v.writes...), Job: v.job, TimedForMS: int64(v.timedFor),
		})
	}
	return json.Marshal(mark)
}

// finishPlayersInDoubt plays to their end the players whose answers are wrong while a job still has work for them. A
// design need be right only once its job has run, so the audit could not blame it for those answers as they stand.
func (w *Workload) finishPlayersInDoubt(ctx context.Context) error {
	if len(w.Periods) == 0 {
		return nil
	}
	if err := w.awaitSettling(ctx); err != nil {
		return err
	}
	var mu sync.Mutex
	var inDoubt []int
	err := workload.EachHistory(ctx, w.Callers(), w.source, units.Forever,
		func(ctx context.Context, _, player int, history []traffic.Delivery) error {
			writtenTo := w.WrittenTo(player)
			for _, v := range w.variants {
				runs := v.Job.Runs(player, traffic.Before(history, writtenTo))
				if len(runs) == 0 || runs[len(runs)-1] < writtenTo {
					continue
				}
				wrong, err := w.auditPlayer(ctx, v, player, history)
				if err != nil {
					return err
				}
				if wrong != nil {
					mu.Lock()
					inDoubt = append(inDoubt, player)
					mu.Unlock()
					break
				}
			}
			return nil
		})
	if err != nil {
		return err
	}
	slices.Sort(inDoubt)
	return w.FinishPlayers(ctx, inDoubt)
}

// Resume implements workload.Keeper.
func (w *Workload) Resume(ctx context.Context, text json.RawMessage) error {
	var mark bookmark
	if json.Unmarshal(text, &mark) != nil || len(mark.Variants) != len(w.variants) {
		return workload.ErrDamagedBookmark
	}
	if err := w.Feed.Resume(ctx, text); err != nil {
		return err
	}
	w.age = len(w.AgeEnds) - 1
	// Every read that is to be counted has been.
	w.loadEnd, w.heldAt = w.Start, w.WindowStart
	for i, v := range w.variants {
		kept := mark.Variants[i]
		v.reads[w.age] = kept.Reads
		v.writes[w.age] = kept.Writes
		v.job = kept.Job
		v.timedFor = units.Duration(kept.TimedForMS)
	}
	return nil
}
