package answers

import (
	"context"
	"errors"
	"fmt"
	"math"

	"grind/reports/result"
	"grind/units"
)

// Judge ends the recording, and returns what it finds of each variant. It holds one unit in memory at a time.
func (r *Recorder) Judge(ctx context.Context, referee Referee) ([]result.Answers, error) {
	r.spool.finish()
	j := &judge{Recorder: r, referee: referee, found: make([]result.Answers, len(r.lags))}
	for range r.lags {
		j.firstWrong = append(j.firstWrong, math.MaxInt64)
	}
	err := r.eachSorted(ctx, referee, func(next *record) error { return j.take(ctx, next) })
	if err = errors.Join(err, r.spool.remove()); err != nil {
		return nil, fmt.Errorf("checking the timed answers: %w", err)
	}
	return j.found, nil
}

// judge goes through the sorted records.
type judge struct {
	*Recorder
	referee Referee
	found   []result.Answers
	// firstWrong is the tick at which each variant's example began.
	firstWrong []int64
	unit       unitState
}

// unitState is what the judge holds of the unit whose records are passing.
type unitState struct {
	number Unit
	// changes is the writes and the visits of jobs, by variant.
	changes map[int][]*record
	// loaded is the truth from before the recording. Only a unit that is read needs one.
	loaded Truth
	// history is that of the variant whose reads are passing.
	history *history
}

func (j *judge) take(ctx context.Context, next *record) (err error) {
	u := &j.unit
	if u.changes == nil || u.number != next.unit {
		*u = unitState{number: next.unit, changes: map[int][]*record{}}
	}
	if next.action != read {
		u.changes[next.Variant] = append(u.changes[next.Variant], next)
		return nil
	}
	if u.loaded == nil {
		if u.loaded, err = j.referee.TruthBefore(ctx, u.number, j.loadedTo()); err != nil {
			return err
		}
	}
	if u.history == nil || u.history.variant != next.Variant {
		u.history = newHistory(next.Variant, u.loaded, u.changes[next.Variant], j.lags[next.Variant])
	}
	j.count(next, u.history.judge(next))
	return nil
}

// loadedTo says where each player stood when the recording began. Their recorded writes run on from there.
func (j *judge) loadedTo() func(player int) units.Time {
	firstRecorded := map[int]units.Time{}
	for _, changes := range j.unit.changes {
		for _, c := range changes {
			if earlier, known := firstRecorded[c.About.Player]; c.action == write && (!known || c.About.At < earlier) {
				firstRecorded[c.About.Player] = c.About.At
			}
		}
	}
	return func(player int) units.Time {
		if first, wrote := firstRecorded[player]; wrote {
			return min(first, j.referee.WrittenTo(player))
		}
		return j.referee.WrittenTo(player)
	}
}

func (j *judge) count(r *record, judged outcome) {
	found := &j.found[r.Variant]
	found.AnswersChecked++
	switch judged {
	case rightAnswer:
	case staleAnswer:
		found.StaleAnswers++
	case wrongDuringWrite:
		found.WrongDuringWrites++
	case unjudgedAnswer:
		found.UnjudgedAnswers++
	case wrongAnswer:
		found.WrongAnswers++
		if r.began < j.firstWrong[r.Variant] {
			j.firstWrong[r.Variant] = r.began
			found.FirstWrongAnswer = j.unit.history.acknowledged.truth.Explain(&r.Read)
		}
	}
}
