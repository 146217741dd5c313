package workload

import (
	"context"

	"grind/sim/traffic"
	"grind/units"
)

// Live is one variant as a running service would use it, for traffic that is played in real time.
type Live struct {
	Place Place
	// Write makes one attempt at a delivery. Each call of clock is a fresh reading.
	// Acknowledged follows the one that succeeds.
	Write        func(ctx context.Context, d *traffic.Addressed, clock func() units.Time) error
	Acknowledged func(d *traffic.Addressed)
	Read         func(ctx context.Context, about *traffic.Addressed, n int) error
	Job          *Job // if it has one
}

// Job is a design's, which runs at the start of every period.
type Job struct {
	Period units.Duration
	// Due returns the run that has work to do because of a delivery at now.
	Due   func(d *traffic.Addressed, now units.Time) units.Time
	Visit func(ctx context.Context, player int, now units.Time) error
}

// Live returns a stored variant's.
func (f *Feed) Live(stored int) Live {
	t := f.Targets[stored]
	return Live{
		Place: t.Place, Read: t.Read,
		Write: func(ctx context.Context, d *traffic.Addressed, _ func() units.Time) error {
			return t.Deliver(ctx, d.Player, []traffic.Delivery{d.Delivery})
		},
		Acknowledged: func(d *traffic.Addressed) { t.Entries.Add(Distinct([]traffic.Delivery{d.Delivery})) },
	}
}
