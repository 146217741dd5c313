// Package answers checks what a design says while it is under load. A Recorder notes each timed read and write as it
// happens. Afterwards, Judge holds each answer to the writes that had been acknowledged when its read began, together
// with any of those that were in flight. The package knows no domain: a Referee says what is true.
package answers

import (
	"context"
	"math"
	"time"

	"grind/sim/traffic"
	"grind/units"
)

// Answer is what a read returned.
type Answer interface {
	// AppendTo appends as much of the answer as a Truth needs to check it. It runs while the read is being timed.
	AppendTo(record []byte) []byte
}

// Read is a recorded read.
type Read struct {
	// Variant numbers the variants in the order that the Recorder was given them.
	Variant int
	// About and N are the arguments that the read was made with.
	About traffic.Addressed
	N     int
	// Answer is what Answer.AppendTo appended.
	Answer []byte
}

// Unit names the part of the data that an answer depends on, such as a player or a board. Each domain numbers its own.
type Unit int64

// Referee is a domain's knowledge of which answers are right.
type Referee interface {
	UnitOfRead(about *traffic.Addressed, n int) Unit
	// UnitsOfWrite returns each unit whose answers a delivery may change.
	UnitsOfWrite(d *traffic.Addressed) []Unit
	// WrittenTo returns the time before which all of a player's deliveries have been written, timed ones included.
	WrittenTo(player int) units.Time
	// TruthBefore returns the truth about a unit, after each player's deliveries before some time.
	TruthBefore(ctx context.Context, unit Unit, before func(player int) units.Time) (Truth, error)
}

// ByPlayer is the first two methods of a Referee whose units are the players.
type ByPlayer struct{}

// UnitOfRead implements Referee.
func (ByPlayer) UnitOfRead(about *traffic.Addressed, _ int) Unit { return Unit(about.Player) }

// UnitsOfWrite implements Referee.
func (ByPlayer) UnitsOfWrite(d *traffic.Addressed) []Unit { return []Unit{Unit(d.Player)} }

// Truth is what one unit holds after some deliveries.
type Truth interface {
	// Add takes in a delivery. Its Repeat is set exactly when the truth already has its event.
	Add(d traffic.Addressed)
	// Clone returns a copy that can be added to without changing this one.
	Clone() Truth
	Check(read *Read) Verdict
	// Explain says in one sentence how an answer differs from this truth.
	Explain(read *Read) string
}

// Verdict is how an answer compares with one Truth.
type Verdict int

// The values of Verdict.
const (
	Right Verdict = iota
	Wrong
	// Outdated is a wrong answer that was right earlier. A Truth need not tell it from Wrong, unless one of the
	// domain's variants may be stale about what was loaded before the timing, as a cache may.
	Outdated
	// Unknown is for an answer that depends on something that was not recorded.
	Unknown
)

// VerdictOf turns a comparison into Right or Wrong.
func VerdictOf(isRight bool) Verdict {
	if isRight {
		return Right
	}
	return Wrong
}

// AnyLag is the lag of a variant that promises nothing about when a write shows.
const AnyLag time.Duration = math.MaxInt64
