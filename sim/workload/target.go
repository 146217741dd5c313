package workload

import (
	"context"
	"sync/atomic"

	"grind/scenarios/config"
	"grind/sim/traffic"
	"grind/units"
)

// Target is one variant's design, bound to its store. Timing, faults, the search for the highest rate and the export
// to k6 know a design only through its target.
type Target struct {
	config.Variant
	Backend Backend
	// Slot is the variant's number on its backend.
	Slot int
	// Rows is what the variant holds after the latest backfill.
	Rows Rows
	// Entries counts the distinct events that have been written, in bulk and one by one.
	Entries atomic.Int64

	// Write makes one attempt at a delivery. Each call of clock is a fresh reading of the writer's clock.
	Write func(ctx context.Context, d *traffic.Addressed, clock func() units.Time) error
	// Read makes a read about a delivery that has been made. Rising values of n go round the domain's kinds of read.
	Read func(ctx context.Context, about *traffic.Addressed, n int) error
	// Job is nil for a design that has none.
	Job *Job
}

// Job is the part of a design that runs at the start of every period.
type Job struct {
	Period units.Duration
	// Due returns the time of the run that has work to do because of a delivery made at now.
	Due func(d *traffic.Addressed, now units.Time) units.Time
	// Visit does one player's part of the run at now.
	Visit func(ctx context.Context, player int, now units.Time) error
}

// Deliver writes a delivery with the clock stopped at its time of arrival.
func (t *Target) Deliver(ctx context.Context, d *traffic.Addressed) error {
	return t.Write(ctx, d, func() units.Time { return d.At })
}

// NoteAcknowledged follows the attempt at a delivery that succeeded.
func (t *Target) NoteAcknowledged(d *traffic.Addressed) {
	if !d.Repeat && !traffic.IsGuest(d.Player) {
		t.Entries.Add(1)
	}
}
