package sim

import (
	"context"
	"errors"
	"time"

	"grind/reports/result"
	"grind/service/store"
	"grind/sim/answers"
)

// checkAnswers records the operations that play times, and then gives keep what it finds of each stored variant.
// On a team, only the leader's keep is called, with the findings of all.
func (r *run) checkAnswers(ctx context.Context, play func() error, keep func(stored int, found *result.Answers)) error {
	lags := r.lags()
	if err := store.Pause(ctx, longestSettle(lags)); err != nil { // so that every answer must show what was loaded
		return err
	}
	recorder := answers.NewRecorder(r.Scratch, r.Clock.Now, lags)
	for i := range r.stored {
		r.workload.Target(i).Log = recorder.Log(i)
	}
	err := play()
	for i := range r.stored {
		r.workload.Target(i).Log = answers.Log{}
	}
	if err != nil {
		return errors.Join(err, recorder.Discard())
	}
	mine, err := recorder.Judge(ctx, r.workload.Referee())
	if err != nil {
		return err
	}
	return gather(ctx, r.member, "answers", mine, func(all [][]result.Answers) error {
		for stored := range r.stored {
			var total result.Answers
			for _, worker := range all {
				total.Merge(worker[stored])
			}
			keep(stored, &total)
		}
		return nil
	})
}

// lags says for how long each stored variant's reads may soundly miss a write, by its design or by its store's options.
func (r *run) lags() (lags []time.Duration) {
	underFaults := len(r.scenario.Faults) > 0
	for i := range r.stored {
		t := r.workload.Target(i)
		lags = append(lags, t.Lag)
		// A variant that says how long it needs to settle is held to that.
		if db := t.Backend.Database; t.Lag == 0 && db != nil && db.Describe(t.Slot).Freshness.ReadsMayLag(underFaults) {
			lags[i] = answers.AnyLag
		}
	}
	return lags
}

func longestSettle(lags []time.Duration) (longest time.Duration) {
	for _, lag := range lags {
		if lag != answers.AnyLag {
			longest = max(longest, lag)
		}
	}
	return longest
}

// keepAtAge returns a keep for checkAnswers.
func (r *run) keepAtAge(age int) func(int, *result.Answers) {
	return func(stored int, found *result.Answers) { r.stored[stored].Ages[age].Read.Answers = found }
}
