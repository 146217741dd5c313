package customsim

import (
	"context"
	"errors"

	"grind/service/meter"
	"grind/service/redelivery"
	"grind/sim/answers"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// bind completes a variant's target. Its requests go to whichever engine the design is later prepared on.
func (w *Workload) bind(v *variant) {
	v.Lag = v.Settle.Std()
	v.Write = func(ctx context.Context, d *traffic.Addressed, clock func() units.Time) error {
		return w.writeAt(ctx, v, d, clock)
	}
	v.Read = func(ctx context.Context, about *traffic.Addressed, _ int) (answers.Answer, error) {
		var usage meter.Usage
		now := w.readTime(v, about)
		fold, err := w.read(ctx, v, about.Player, now, &usage, false)
		if err == nil && v.played != nil && w.isInLastCycle(v, now) {
			v.count(&v.reads[w.age], usage)
		}
		return answer{fold, now}, err
	}
	v.CatchUp = func(ctx context.Context, player int, from, to units.Time) error {
		history, err := w.source.History(player, to, nil)
		return errors.Join(err, w.playCounting(ctx, v, player, history, from, to, false))
	}
	if v.period == 0 {
		return
	}
	v.Job = &workload.Job{
		Period: v.period,
		// The job visits a player at the first start of a period at which the delivery is behind the cut.
		Due: func(d *traffic.Addressed, now units.Time) units.Time { return v.dueAt(d.Time, now) },
		Visit: func(ctx context.Context, player int, now units.Time, before workload.Gate) error {
			v.advanceClock(now)
			call := w.call(v, player, now)
			call.BeforeRequest = before
			err := v.runJob(ctx, call)
			v.played.noteVisit(player, now, err == nil)
			return err
		},
	}
}

func (v *variant) dueAt(happened, delivered units.Time) units.Time {
	return max(delivered, happened.Add(v.design.Grace)).Next(v.period)
}

// writeAt makes one attempt at a delivery, whose :now is the writer's clock.
func (w *Workload) writeAt(ctx context.Context, v *variant, d *traffic.Addressed, clock func() units.Time) error {
	sent := d.Delivery
	sent.At = clock()
	if w.IsTiming() {
		w.noteTimedWrite(v, d.Player, sent.At)
	} else {
		v.advanceClock(max(d.At, sent.At))
	}
	if w.repeated[d.ID] { // deliveries keep no order, so a later copy may get there first
		ctx = redelivery.AsRepeat(ctx)
	}
	err := w.deliver(ctx, v, d.Player, []traffic.Delivery{sent}, false)
	v.played.noteAttempt(d.Player, attempt{Delivery: sent, ended: clock(), isAcknowledged: err == nil})
	return err
}

func (v *variant) advanceClock(to units.Time) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.clock = max(v.clock, to)
}

// readTime is the :now of a read. With no window open, that is as far as the writes and the job have come.
func (w *Workload) readTime(v *variant, about *traffic.Addressed) units.Time {
	if w.IsTiming() {
		return w.timedReadAt(v, about.Player)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	return max(v.clock, about.At)
}

// isInLastCycle picks the reads that are counted under faults: those of the last day, or of the last period if that is
// longer, so that a rollup is seen all through it.
func (w *Workload) isInLastCycle(v *variant, at units.Time) bool {
	return at >= w.End.Add(-max(units.Day, v.period))
}

func (v *variant) count(costs *workload.Costs, usage meter.Usage) {
	v.mu.Lock()
	defer v.mu.Unlock()
	costs.Note(usage, 0)
}
