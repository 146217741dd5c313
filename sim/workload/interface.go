package workload

import (
	"context"
	"encoding/gob"

	"grind/reports/result"
	"grind/service/store"
	"grind/sim/answers"
	"grind/sim/load"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/units"
)

// Workload is one scenario of a domain, as the run loop sees it. Steps that take an Advance count players. "Stored"
// numbers the variants that are not on the memory store. A workload that is an io.Closer is closed at the end.
type Workload interface {
	// StoreSpec says what a stored variant asks of its store, and Attach gives some of the variants their store.
	StoreSpec(stored int) store.Variant
	Attach(Backend)
	// Target returns a stored variant's target, which is complete once it has been attached.
	Target(stored int) *Target
	// Traffic returns the deliveries as they are played, with any that the domain adds.
	Traffic() traffic.Source
	// EventValues returns a delivery's values for the columns of Domain.EventFormat that are the event's own.
	EventValues(d *traffic.Addressed) []string
	Players() int
	// Ages returns each age to be measured, in weeks.
	Ages() []float64
	// Simulate counts rows and audits answers on the memory store.
	Simulate(ctx context.Context, advance progress.Advance) error
	// Backfill brings the real stores up to an age, one in each step, and opens a window there for so many operations.
	Backfill(ctx context.Context, age int, operations int64, step progress.Steps) error
	WarmUp(operations int) load.Round
	NextRound(ctx context.Context, operations, writes int) (load.Round, error)
	// Referee judges the answers that were recorded since the latest Backfill, or with none since the start.
	Referee() answers.Referee
	// Examine returns what the store says of some reads, and how many they were.
	Examine(ctx context.Context, stored int) (store.ReadCost, int64, error)
	// SaturationReads returns what a search for the highest rate reads about, while the last window is open.
	SaturationReads(ctx context.Context) ([]traffic.Addressed, error)
	Keeper
	// Drain loads whatever the last window left.
	Drain(ctx context.Context) error
	Audit(ctx context.Context, advance progress.Advance) error
	// Report adds what has been found so far.
	Report(ctx context.Context, r *result.Result) error
	Divisible

	// Replay takes the place of all the steps above. It makes the deliveries before until on the first variant, one by
	// one, and returns what that then shows.
	Replay(ctx context.Context, until units.Time) (*Replayed, error)
}

// Divisible is the part of a Workload by which workers, who have each played a share, pool what they have found.
type Divisible interface {
	// Send encodes all that has been counted and audited.
	Send(*gob.Encoder) error
	// Gather, on a workload of all the players that has played nothing, adds what was sent of a share.
	Gather(from *gob.Decoder, share traffic.Share) error
}

// WindowCloser is a Workload whose timed writes may still be unfinished when the next load begins.
type WindowCloser interface {
	// CloseWindow finishes them. It does nothing if no window is open.
	CloseWindow(ctx context.Context) error
}

// Estimator is a Workload that can say what it needs of this machine without a trial.
type Estimator interface {
	Need(embeddedVariants int) Need
}

// Sampler is a Workload whose needs are found by trial.
type Sampler interface {
	// LoadSample writes a few players to a scratch store, and returns the factor by which all the traffic is larger.
	LoadSample(ctx context.Context, scratch Backend) (float64, error)
}

// Reviewer is a Workload whose designs `grind check` tries on their real stores.
type Reviewer interface {
	// Check follows Simulate. It says what the traffic will do to each design.
	Check(ctx context.Context) ([]Review, error)
}

// Review is what a look at one variant shows, before any load.
type Review struct {
	Variant string
	// Write and Read are the requests of one write and of one read, with their values.
	Write, Read []string
	Warnings    []string
}

// Traffic implements Workload.
func (f *Feed) Traffic() traffic.Source { return f.Source }
