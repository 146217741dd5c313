package workload

import (
	"context"
	"sync/atomic"
	"time"

	"grind/scenarios/config"
	"grind/sim/answers"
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
	Read func(ctx context.Context, about *traffic.Addressed, n int) (answers.Answer, error)
	// Job is nil for a design that has none.
	Job *Job

	// Lag is for how long after a write the variant's reads may soundly miss it.
	Lag time.Duration
	// Log is set while answers are being recorded.
	Log answers.Log
}

// Job is the part of a design that runs at the start of every period.
type Job struct {
	Period units.Duration
	// Due returns the time of the run that has work to do because of a delivery made at now.
	Due func(d *traffic.Addressed, now units.Time) units.Time
	// Visit does one player's part of the run at now.
	Visit func(ctx context.Context, player int, now units.Time, before Gate) error
}

// Gate is called before each request of a visit. An error ends the visit there, as a crash would.
type Gate func() error

// Open is the Gate that lets every request through.
func Open() error { return nil }

// Deliver writes a delivery with the clock stopped at its time of arrival.
func (t *Target) Deliver(ctx context.Context, d *traffic.Addressed) error {
	return t.RecordedWrite(ctx, d, func() units.Time { return d.At })
}

// RecordedWrite is Write, for an attempt that is timed or that repeats a timed one.
func (t *Target) RecordedWrite(ctx context.Context, d *traffic.Addressed, clock func() units.Time) error {
	err := t.Log.Write(d, func() error { return t.Write(ctx, d, clock) })
	if err == nil && !d.Repeat && !traffic.IsGuest(d.Player) {
		t.Entries.Add(1)
	}
	return err
}

// RecordedRead is Read, for a read whose answer is to be checked.
func (t *Target) RecordedRead(ctx context.Context, about *traffic.Addressed, n int) error {
	return t.Log.Read(about, n, func() (answers.Answer, error) { return t.Read(ctx, about, n) })
}

// RecordedVisit is the job's Visit, for a visit that may overlap such a read.
func (t *Target) RecordedVisit(ctx context.Context, player int, now units.Time, before Gate) error {
	return t.Log.Visit(player, func() error { return t.Job.Visit(ctx, player, now, before) })
}
