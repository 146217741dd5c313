package customsim

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"grind/service/custom"
	"grind/service/meter"
	"grind/service/redelivery"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

func (w *Workload) writeCall(v *variant, player int, d *traffic.Delivery) *custom.Call {
	call := w.call(v, player, d.At)
	call.Event = w.source.Event(&d.Event)
	call.Repeat = d.Repeat
	scramble(call.Event, v.prefix)
	return call
}

// scramble makes an event's id one of a prefix's own, and leaves its version alone.
func scramble(e *custom.Event, prefix string) {
	for i, b := range xxh3.HashString128(prefix).Bytes() {
		if prefix != "" && i > 8 {
			e.ID[i] ^= b
		}
	}
}

// persist makes a call. Outside the timing it makes it again from its first step, as a queue would, if it fails for a
// passing reason. The usage is that of the last attempt.
func (v *variant) persist(ctx context.Context, usage *meter.Usage, attempt func(context.Context) error) error {
	return redelivery.Do(ctx, v.Name, func(ctx context.Context) error {
		*usage = meter.Usage{}
		return v.Backend.MarkTimeout(attempt(ctx))
	})
}

func (v *variant) sendWrite(ctx context.Context, call *custom.Call, usage *meter.Usage) error {
	return v.persist(ctx, usage, func(ctx context.Context) error {
		if v.Store.IsService() && redelivery.IsRepeat(ctx) {
			call.Repeat = true // so that a 409 acknowledges it
		}
		return v.design.Run(ctx, v.design.Write, call, usage, nil)
	})
}

func (v *variant) sendRead(
	ctx context.Context, call *custom.Call, usage *meter.Usage,
) (answer *custom.Fold, err error) {
	err = v.persist(ctx, usage, func(ctx context.Context) error {
		answer = v.design.Expect.NewFold()
		return v.design.Run(ctx, v.design.Read, call, usage, answer)
	})
	return answer, err
}

func (v *variant) sendJob(ctx context.Context, call *custom.Call, usage *meter.Usage) error {
	return v.persist(ctx, usage, func(ctx context.Context) error {
		return v.design.Run(ctx, v.design.Job, call, usage, nil)
	})
}

func (w *Workload) deliver(ctx context.Context, v *variant, player int, moment []traffic.Delivery, loading bool) error {
	return workload.Send(moment, w.Scenario.Traffic.Races > 0, func(d traffic.Delivery) error {
		var usage meter.Usage
		call, ctx := w.writeCall(v, player, &d), ctx
		call.Loading = loading
		if slices.ContainsFunc(moment, func(other traffic.Delivery) bool { return other.Repeat && other.ID == d.ID }) {
			ctx = redelivery.AsRepeat(ctx) // its copy may get there first
		}
		err := v.sendWrite(ctx, call, &usage)
		if player >= 0 && err == nil {
			v.count(&v.writes[w.age], usage)
		}
		return err
	})
}

func (w *Workload) read(
	ctx context.Context, v *variant, player int, now units.Time, usage *meter.Usage, loading bool,
) (*custom.Fold, error) {
	call := w.call(v, player, now)
	call.Loading = loading
	return v.sendRead(ctx, call, usage)
}

func (v *variant) runJob(ctx context.Context, call *custom.Call) error {
	var usage meter.Usage
	if err := v.sendJob(ctx, call, &usage); err != nil {
		return err
	}
	v.count(&v.job, usage)
	return nil
}
