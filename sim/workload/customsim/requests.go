package customsim

import (
	"context"

	"github.com/zeebo/xxh3"

	"grind/service/custom"
	"grind/service/meter"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

func (w *Workload) writeCall(v *variant, player int, d *traffic.Delivery) *custom.Call {
	call := w.call(v, player, d.At)
	call.Event, call.Repeat = w.source.Event(&d.Event), d.Repeat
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

func (w *Workload) deliver(ctx context.Context, v *variant, player int, moment []traffic.Delivery, loading bool) error {
	return workload.Send(moment, w.Scenario.Traffic.Races > 0, func(d traffic.Delivery) error {
		var usage meter.Usage
		call := w.writeCall(v, player, &d)
		call.Loading = loading
		err := v.design.Run(ctx, v.design.Write, call, &usage, nil)
		if player >= 0 {
			v.mu.Lock()
			defer v.mu.Unlock()
			v.writes[w.age].Note(usage, 0)
		}
		return err
	})
}

func (w *Workload) read(ctx context.Context, v *variant, player int, now units.Time, usage *meter.Usage, loading bool) (*custom.Fold, error) {
	answer, call := v.design.Expect.NewFold(), w.call(v, player, now)
	call.Loading = loading
	return answer, v.design.Run(ctx, v.design.Read, call, usage, answer)
}

func (w *Workload) runJob(ctx context.Context, v *variant, player int, due units.Time, loading bool) error {
	var usage meter.Usage
	call := w.call(v, player, due)
	call.Loading = loading
	if err := v.design.Run(ctx, v.design.Job, call, &usage, nil); err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.job.Note(usage, 0)
	return nil
}
