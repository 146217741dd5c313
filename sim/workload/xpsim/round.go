package xpsim

import (
	"context"

	"grind/service/xp"
	"grind/sim/load"
	"grind/sim/traffic"
	"grind/sim/workload"
)

type write struct {
	traffic.Delivery
	member
}

// round is a short list of operations that each variant plays in turn.
type round struct {
	workload   *Workload
	members    []member
	writes     []write
	operations int
	firstRead  int
}

func (r *round) memberOf(step workload.Step) *member {
	if step.Kind == load.Write {
		return &r.writes[step.Index].member
	}
	return &r.members[(r.firstRead+step.Index)%len(r.members)]
}

// turn returns the round as one stored variant plays it.
func (r *round) turn(stored int) load.Turn {
	v := r.workload.stored[stored]
	return workload.Turn{
		Operations: r.operations, Writes: len(r.writes), Backend: v.Backend,
		Player: func(step workload.Step) int { return r.memberOf(step).player },
		Perform: func(ctx context.Context, step workload.Step) (err error) {
			m := r.memberOf(step)
			if step.Kind == load.Read {
				_, err = v.read(ctx, m.name, m.heldAt)
				return err
			}
			d := &r.writes[step.Index]
			if err = v.write(ctx, m.name, xp.Grant(d.Event), m.heldAt, d.At); err == nil && !d.Repeat {
				v.Entries.Add(1)
			}
			return err
		},
	}.Ready()
}

// SaturationReads returns the open window's players, each of whom stands at their own point of the last period.
func (w *Workload) SaturationReads(context.Context) (subjects []traffic.Addressed, _ error) {
	for _, m := range w.window.members {
		subjects = append(subjects, traffic.Addressed{Player: m.player, Delivery: traffic.Delivery{At: m.heldAt}})
	}
	return subjects, nil
}
