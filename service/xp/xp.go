// Package xp is the experience-point domain: players earn XP for their minis, and a curve turns XP into levels.
// It holds eight competing designs. Each is written once, over Account, and runs unchanged on every store.
package xp

import (
	"bytes"
	"cmp"
	"context"

	"github.com/google/uuid"

	"grind/units"
)

// Grant gives XP to one of a player's minis. Amount may be negative.
type Grant struct {
	ID     uuid.UUID
	Mini   string
	Amount int64
	Time   units.Time
}

// CompareGrants orders a ledger by its key: time, then event id.
func CompareGrants(a, b Grant) int {
	if a.Time != b.Time {
		return cmp.Compare(a.Time, b.Time)
	}
	return bytes.Compare(a.ID[:], b.ID[:])
}

// Rollup is the sum of a player's grants with a time before Cut.
type Rollup struct {
	Cut    units.Time
	Totals Totals
}

// NoRollup is what a player has before the first job: the sum of nothing.
func NoRollup() Rollup { return Rollup{Cut: units.Beginning} }

// Checkpoint is a row of the partition that rollup-safe keeps beside the ledger: a rollup, or a marker that
// announces a late grant.
type Checkpoint struct {
	At       units.Time // a rollup: the cut of the job that stored it; a marker: when it was written
	IsMarker bool

	Rollup // not for markers

	Event uuid.UUID  // markers only: the late grant
	Names units.Time // markers only: that grant's time
}

// CompareCheckpoints orders checkpoints by their key, oldest first.
func CompareCheckpoints(a, b Checkpoint) int {
	switch {
	case a.At != b.At:
		return cmp.Compare(a.At, b.At)
	case a.IsMarker && b.IsMarker:
		return bytes.Compare(a.Event[:], b.Event[:])
	case a.IsMarker:
		return 1
	case b.IsMarker:
		return -1
	}
	return cmp.Compare(a.Cut, b.Cut)
}

// LevelRow is a mini's progress, stored in place. Level 0 means that there is no row.
type LevelRow struct {
	Mini    string
	Level   int64
	XP      int64   // the in-place design: XP into the level
	Percent float32 // the percent design: how much of the level is done
}

// Account is one player's rows in a store. Each method is one request; on a real store they may overlap.
// A callback must not call the account, nor keep the page that it is given. Totals are never changed once stored.
type Account interface {
	// AppendGrant inserts a ledger row, or overwrites the one with the same time and id.
	AppendGrant(ctx context.Context, grant Grant) error
	// Grants passes on the ledger rows with from <= time < to, oldest first, in pages of any size.
	// Here and in Checkpoints, a store may order the event ids of one millisecond in its own way.
	Grants(ctx context.Context, from, to units.Time, page func([]Grant)) error

	// Rollup returns the player's one rollup row, or NoRollup.
	Rollup(ctx context.Context) (Rollup, error)
	PutRollup(ctx context.Context, rollup Rollup) error

	// Checkpoints visits the checkpoints newest first, until visit returns false.
	Checkpoints(ctx context.Context, visit func(Checkpoint) bool) error
	PutCheckpoint(ctx context.Context, checkpoint Checkpoint) error

	// Level returns the mini's row, with Level 0 if there is none.
	Level(ctx context.Context, mini string) (LevelRow, error)
	// Levels returns every row, ordered by mini.
	Levels(ctx context.Context) ([]LevelRow, error)
	// SwapLevel stores next only if the mini's row still equals seen, and reports whether it did.
	SwapLevel(ctx context.Context, seen, next LevelRow) (bool, error)

	// Increment adds to the mini's counter without reading it.
	Increment(ctx context.Context, mini string, amount int64) error
	Counters(ctx context.Context) (Totals, error)
}
