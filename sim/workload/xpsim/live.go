package xpsim

import (
	"cmp"
	"context"

	"grind/service/xp"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// Live returns a stored variant as a running service would use it.
// With two datacenters, every other player is in the second.
func (w *Workload) Live(stored int) workload.Live {
	v := w.stored[stored]
	at := v.backend.Place
	account := func(player int, clock xp.Clock) xp.Account {
		if at.Remote != nil && player%2 == 1 {
			return at.Remote.Account(v.slot, w.source.Name(player), clock)
		}
		return at.Database.Account(v.slot, w.source.Name(player), clock)
	}
	live := workload.Live{
		Place: at,
		Write: func(ctx context.Context, d *traffic.Addressed, clock func() units.Time) error {
			return v.design.Write(ctx, account(d.Player, clock), xp.Grant(d.Event), clock)
		},
		Acknowledged: func(d *traffic.Addressed) { v.entries.Add(workload.Distinct([]traffic.Delivery{d.Delivery})) },
		Read: func(ctx context.Context, about *traffic.Addressed, _ int) error {
			_, err := v.design.Read(ctx, account(about.Player, nil))
			return err
		},
	}
	if v.roller != nil {
		live.Job = &workload.Job{
			Period: v.settings.Period,
			Due: func(d *traffic.Addressed, now units.Time) units.Time {
				return v.roller.RollDue(xp.Grant(d.Event), now)
			},
			Visit: func(ctx context.Context, player int, now units.Time) error {
				return v.roller.Roll(ctx, cmp.Or(at.ForJobs, at.Database).Account(v.slot, w.source.Name(player),
					func() units.Time { return now }), now)
			},
		}
	}
	return live
}
