package boardsim

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	"grind/reports/result"
	"grind/service/leaderboard"
	"grind/service/meter"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// The log of submissions is the same under every design. It is counted, loaded and audited player by player.

// logCosts is what the log costs at one age.
type logCosts struct{ Plays, Submission, Writes workload.Costs }

func (c *logCosts) merge(other logCosts) {
	c.Plays.Merge(other.Plays)
	c.Submission.Merge(other.Submission)
	c.Writes.Merge(other.Writes)
}

// submissions takes a player who is numbered among all the traffic's.
func (w *Workload) submissions(player int, deliveries []traffic.Delivery) []leaderboard.Submission {
	all := make([]leaderboard.Submission, len(deliveries))
	for i := range deliveries {
		all[i] = w.source.Submission(player, &deliveries[i].Event)
	}
	return all
}

// countLog needs no store: a delivery writes its submission twice, and a read returns whole submissions.
func (w *Workload) countLog(ages []logCosts, player int, history []traffic.Delivery) {
	all := w.submissions(player, history)
	for age, end := range w.AgeEnds {
		costs := &ages[age]
		soFar := traffic.Before(history, end)
		var lastPlays meter.Usage // the same for each of the player's reads
		for i := range soFar {
			size := all[i].Size()
			costs.Writes.Wrote(size)
			costs.Writes.Wrote(size)
			if !w.IsCounted(soFar[i].ID, soFar[i].At, age) {
				continue
			}
			costs.Submission.Note(meter.Usage{RoundTrips: 1, RowsRead: 1, BytesRead: int64(size)}, 0)
			if lastPlays.RoundTrips == 0 {
				lastPlays.RoundTrips = 1
				for _, s := range oracle.LastPlays(w.submissions(player, soFar)) {
					lastPlays.Read(1, s.Size())
				}
			}
			costs.Plays.Note(lastPlays, 0)
		}
	}
}

// loadLog writes this worker's players' submissions, and returns how many of theirs the log then has.
func (w *Workload) loadLog(
	ctx context.Context, to workload.Backend, from, until units.Time, advance progress.Advance,
) (int64, error) {
	var entries atomic.Int64
	err := inBatches(ctx, to, func(batches []leaderboard.Batch) error {
		return workload.EachHistory(ctx, len(batches), w.Source, until,
			func(_ context.Context, worker, player int, history []traffic.Delivery) (err error) {
				advance(1)
				entries.Add(workload.Distinct(history))
				for _, d := range traffic.Between(history, from, until) {
					if !d.Repeat { // which would only overwrite itself
						stored := leaderboard.Stored(w.source.Submission(w.amongAll(player), &d.Event))
						err = errors.Join(err, batches[worker].AddSubmission(stored))
					}
				}
				return err
			})
	})
	return entries.Load(), err
}

// auditLog reads the last plays of each of this worker's players, and one of their submissions.
func (w *Workload) auditLog(ctx context.Context, advance progress.Advance) error {
	return workload.EachHistory(ctx, w.Callers(), w.Source, units.Forever,
		func(ctx context.Context, _, player int, history []traffic.Delivery) error {
			defer advance(1)
			history = traffic.Before(history, w.AuditedTo(player))
			player = w.amongAll(player)
			plays := oracle.LastPlays(w.submissions(player, history))
			for _, v := range w.stored {
				if err := w.checkLog(ctx, v, w.names[player], plays); err != nil {
					return fmt.Errorf("auditing %s: reading the plays of %s: %w", v.Name, w.names[player], err)
				}
			}
			return nil
		})
}

func (w *Workload) checkLog(ctx context.Context, v *variant, player string, want []leaderboard.Submission) error {
	same := func(x, y leaderboard.Submission) bool { return reflect.DeepEqual(&x, &y) }
	plays, err := v.service.Plays(ctx, player)
	if err != nil {
		return err
	}
	right := slices.EqualFunc(plays, want, same)
	if len(want) > 0 {
		oldest, _, err := v.service.Submission(ctx, want[len(want)-1].ID)
		if err != nil {
			return err
		}
		right = right && same(oldest, want[len(want)-1])
	}
	if !right {
		w.noteWrong(v.measured, auditCounters{LogsWrong: 1}, result.Example{
			Cause: result.WrongLog, Player: player, Expected: int64(len(want)), Actual: int64(len(plays)),
		})
	}
	v.measured.Found.Add(1, 0, auditCounters{})
	return nil
}
