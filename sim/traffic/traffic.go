// Package traffic makes the players and their events. Everything is a pure function of (seed, player, day), so any
// player's history can be recomputed alone. Play decides what happened and when; delivery, a separate layer with
// its own random numbers, decides when the server hears of it and how often.
package traffic

import (
	"bytes"
	"cmp"
	"context"
	"sort"

	"github.com/google/uuid"

	"grind/units"
)

// Version changes whenever a seed would give different events.
const Version = 1

// MaxHistory is the most deliveries that one player may have, because a history is held in memory.
const MaxHistory = 5_000_000

// Event is something that a player did. For XP, Mini and Amount are what they earned. The other domains make a
// generated event's details from its ID, and pack an imported event's into Mini.
type Event struct {
	ID     uuid.UUID
	Mini   string
	Amount int64
	Time   units.Time
}

// Delivery is one arrival of an event at the server.
type Delivery struct {
	Event
	At     units.Time
	Repeat bool // the event has been delivered before
}

// CompareDeliveries is the order in which a player's deliveries are played.
func CompareDeliveries(a, b Delivery) int {
	switch {
	case a.At != b.At:
		return cmp.Compare(a.At, b.At)
	case a.Time != b.Time:
		return cmp.Compare(a.Time, b.Time)
	case a.ID != b.ID:
		return bytes.Compare(a.ID[:], b.ID[:])
	case a.Repeat == b.Repeat:
		return 0
	case a.Repeat:
		return 1
	}
	return -1
}

// Addressed is a delivery with the player that it is for.
type Addressed struct {
	Delivery
	Player int
}

// CompareAddressed is the order in which all players' deliveries are played.
func CompareAddressed(a, b Addressed) int {
	if a.At == b.At && a.Player != b.Player {
		return cmp.Compare(a.Player, b.Player)
	}
	return CompareDeliveries(a.Delivery, b.Delivery)
}

// Source is a population and its deliveries: generated, or read from a file. It is safe for concurrent use.
type Source interface {
	// Players is how many players there are. They are numbered from 0 in the order of their names.
	Players() int
	// Name also takes a guest's number.
	Name(player int) string
	// Span covers the times of all events, in whole UTC days. Deliveries may come after it.
	Span() (start, end units.Time)
	// Size is about how many deliveries there are.
	Size() int64
	// History returns a player's deliveries before until, in order. It may reuse buffer.
	History(player int, until units.Time, buffer []Delivery) ([]Delivery, error)
	// EventName returns an event's id as the user knows it.
	EventName(player int, id uuid.UUID) string
	// Stream passes on every delivery, and those of extra, in order. eventName is "" where it is just the id.
	Stream(ctx context.Context, extra []Addressed, emit func(d Addressed, eventName string) error) error
}

// Between returns the deliveries of an ordered history with from <= At < to.
func Between(history []Delivery, from, to units.Time) []Delivery {
	history = Before(history, to)
	return history[len(Before(history, from)):]
}

// Before returns the deliveries of an ordered history that arrive before t.
func Before(history []Delivery, t units.Time) []Delivery {
	return history[:sort.Search(len(history), func(i int) bool { return history[i].At >= t })]
}
