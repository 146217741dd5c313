package xpsim

import (
	"cmp"
	"context"

	"grind/service/xp"
	"grind/sim/answers"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// Target returns a stored variant's target.
func (w *Workload) Target(stored int) *workload.Target { return &w.stored[stored].Target }

// bind completes the target of a variant that has been given its backend.
func (w *Workload) bind(v *variant) {
	v.Write = func(ctx context.Context, d *traffic.Addressed, clock func() units.Time) error {
		if service := v.Backend.Service; service != nil {
			return service.Grant(ctx, w.source.Name(d.Player), xp.Grant(d.Event), clock())
		}
		return v.designFor(d.At).Write(ctx, w.homeAccount(v, d.Player, clock), xp.Grant(d.Event), clock)
	}
	v.Read = func(ctx context.Context, about *traffic.Addressed, _ int) (answers.Answer, error) {
		if service := v.Backend.Service; service != nil {
			totals, err := service.Totals(ctx, w.source.Name(about.Player), nil)
			return answer(totals), err
		}
		totals, err := v.designFor(about.At).Read(ctx, w.homeAccount(v, about.Player, nil))
		return answer(totals), err
	}
	if v.roller == nil || v.Backend.Service != nil { // a service runs its own jobs
		return
	}
	v.Job = &workload.Job{
		Period: v.settings.Period,
		Due: func(d *traffic.Addressed, now units.Time) units.Time {
			return v.roller.RollDue(xp.Grant(d.Event), now)
		},
		Visit: func(ctx context.Context, player int, now units.Time, before workload.Gate) error {
			database := cmp.Or(v.Backend.ForJobs, v.Backend.Database).(xp.Database)
			account := database.Account(v.Slot, w.source.Name(player), func() units.Time { return now })
			return v.roller.Roll(ctx, xp.Gated{Account: account, Before: func(xp.Request) error { return before() }},
				now)
		},
	}
}

// homeAccount opens an account from the player's own datacenter. With two, every other player is in the second.
func (w *Workload) homeAccount(v *variant, player int, clock xp.Clock) xp.Account {
	database := v.Backend.Database
	if v.Backend.Remote != nil && player%2 == 1 {
		database = v.Backend.Remote
	}
	return database.(xp.Database).Account(v.Slot, w.source.Name(player), clock)
}
