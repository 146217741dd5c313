package xp

import (
	"context"
	"slices"
	"strings"

	"grind/units"
)

// Changes is the net effect of some writes on one account, ready for a store to load in bulk: each list is in key
// order and holds a key once.
type Changes struct {
	Grants      []Grant
	Rollup      *Rollup
	Checkpoints []Checkpoint
	Levels      []LevelRow
	Increments  Totals
	// First and Last are the simulated times of the earliest and the latest of the writes.
	First, Last units.Time
}

// Batch takes changes for a bulk load. Within a slice of time, players must come in the order of their names.
type Batch interface {
	// Add takes one variant's changes, and keeps no part of them. Their grants go to every variant with a ledger.
	Add(variant, slice int, player string, changes Changes) error
	Close() error
}

// Recorder is an Account that notes what is written through it. It is not safe for concurrent use.
type Recorder struct {
	Account
	Clock Clock
	// SkipGrants leaves the ledger out of the changes, for when another variant's is recorded.
	SkipGrants bool

	pending    Changes
	increments Tally
	written    bool
}

func (r *Recorder) noteTime() {
	r.pending.Last = r.Clock()
	if !r.written {
		r.pending.First, r.written = r.pending.Last, true
	}
}

// Take returns the changes since the last call. They are valid until the next write.
func (r *Recorder) Take() Changes {
	p := r.pending
	taken := Changes{
		Grants:      lastOfEach(p.Grants, CompareGrants),
		Rollup:      p.Rollup,
		Checkpoints: lastOfEach(p.Checkpoints, CompareCheckpoints),
		Levels:      lastOfEach(p.Levels, func(a, b LevelRow) int { return strings.Compare(a.Mini, b.Mini) }),
		Increments:  r.increments.totals,
		First:       p.First,
		Last:        p.Last,
	}
	r.pending = Changes{Grants: p.Grants[:0], Checkpoints: p.Checkpoints[:0], Levels: p.Levels[:0]}
	r.increments.totals = r.increments.totals[:0]
	r.written = false
	return taken
}

// lastOfEach sorts rows by key and keeps the last write of each.
func lastOfEach[Row Grant | Checkpoint | LevelRow](rows []Row, compare func(a, b Row) int) []Row {
	slices.SortStableFunc(rows, compare)
	kept := rows[:0]
	for i, row := range rows {
		if i+1 == len(rows) || compare(row, rows[i+1]) != 0 {
			kept = append(kept, row)
		}
	}
	return kept
}

// AppendGrant implements Account.
func (r *Recorder) AppendGrant(ctx context.Context, grant Grant) error {
	if !r.SkipGrants {
		r.noteTime()
		r.pending.Grants = append(r.pending.Grants, grant)
	}
	return r.Account.AppendGrant(ctx, grant)
}

// PutRollup implements Account.
func (r *Recorder) PutRollup(ctx context.Context, rollup Rollup) error {
	r.noteTime()
	r.pending.Rollup = &rollup
	return r.Account.PutRollup(ctx, rollup)
}

// PutCheckpoint implements Account.
func (r *Recorder) PutCheckpoint(ctx context.Context, checkpoint Checkpoint) error {
	r.noteTime()
	r.pending.Checkpoints = append(r.pending.Checkpoints, checkpoint)
	return r.Account.PutCheckpoint(ctx, checkpoint)
}

// SwapLevel implements Account.
func (r *Recorder) SwapLevel(ctx context.Context, seen, next LevelRow) (bool, error) {
	swapped, err := r.Account.SwapLevel(ctx, seen, next)
	if swapped {
		r.noteTime()
		r.pending.Levels = append(r.pending.Levels, next)
	}
	return swapped, err
}

// Increment implements Account.
func (r *Recorder) Increment(ctx context.Context, mini string, amount int64) error {
	r.noteTime()
	r.increments.Add(mini, amount)
	return r.Account.Increment(ctx, mini, amount)
}
