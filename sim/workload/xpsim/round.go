package xpsim

import (
	"context"

	"grind/sim/load"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// round is a short list of operations that each variant plays in turn.
type round struct {
	workload   *Workload
	members    []traffic.Addressed
	writes     []traffic.Addressed
	operations int
	firstRead  int
}

// turn returns the round as one stored variant plays it.
func (r *round) turn(stored int) load.Turn {
	return workload.Turn{
		Target: r.workload.Target(stored), Operations: r.operations, Writes: len(r.writes),
		Subject: func(step workload.Step) (*traffic.Addressed, int) {
			if step.Kind == load.Write {
				return &r.writes[step.Index], 0
			}
			return &r.members[(r.firstRead+step.Index)%len(r.members)], 0
		},
	}.Ready()
}

// SaturationReads returns the open window's players, each of whom stands at their own point of the last period.
func (w *Workload) SaturationReads(context.Context) ([]traffic.Addressed, error) {
	return w.window.members, nil
}
