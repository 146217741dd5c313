// Package memory keeps rows in RAM. It is where every design is simulated: row counts, the audit and the rows
// of a backfill all come from here. It says nothing about time.
package memory

import (
	"context"
	"slices"
	"sort"
	"strings"

	"grind/service/xp"
	"grind/units"
)

// Account is one player's XP rows. The zero value is empty. It takes no lock, and belongs to one goroutine.
type Account struct {
	grants      []xp.Grant
	rollup      xp.Rollup
	hasRollup   bool
	checkpoints []xp.Checkpoint
	levels      []xp.LevelRow
	counters    xp.Tally
}

// Reset empties the account and keeps its memory for the next player.
func (a *Account) Reset() {
	*a = Account{grants: a.grants[:0], checkpoints: a.checkpoints[:0], levels: a.levels[:0]}
}

// Rows is how many rows the account holds: in all, and of the kind that it has most of.
func (a *Account) Rows() (all, largestPartition int) {
	rollups := 0
	if a.hasRollup {
		rollups = 1
	}
	for _, rows := range [...]int{len(a.grants), len(a.checkpoints), len(a.levels), len(a.counters.Totals()), rollups} {
		all += rows
		largestPartition = max(largestPartition, rows)
	}
	return all, largestPartition
}

// upsert puts row into sorted rows, over any row with the same key.
func upsert[Row xp.Grant | xp.Checkpoint](rows []Row, row Row, compare func(a, b Row) int) []Row {
	if n := len(rows); n == 0 || compare(rows[n-1], row) < 0 {
		return append(rows, row)
	}
	i, found := slices.BinarySearchFunc(rows, row, compare)
	if !found {
		return slices.Insert(rows, i, row)
	}
	rows[i] = row
	return rows
}

// AppendGrant implements xp.Account.
func (a *Account) AppendGrant(_ context.Context, grant xp.Grant) error {
	if n := len(a.grants); n == 0 || a.grants[n-1].Time < grant.Time {
		a.grants = append(a.grants, grant) // nearly always, and without a call to compare
	} else {
		a.grants = upsert(a.grants, grant, xp.CompareGrants)
	}
	return nil
}

// Grants implements xp.Account.
func (a *Account) Grants(_ context.Context, from, to units.Time, page func([]xp.Grant)) error {
	if first, end := a.firstFrom(from), a.firstFrom(to); first < end {
		page(a.grants[first:end])
	}
	return nil
}

// firstFrom finds the first grant at or after t. It searches from the newest, where nearly every request looks.
func (a *Account) firstFrom(t units.Time) int {
	low, high := 0, len(a.grants)
	for step := 1; high-step > 0; step *= 4 {
		if a.grants[high-step].Time < t {
			low = high - step + 1
			break
		}
		high -= step
	}
	return low + sort.Search(high-low, func(i int) bool { return a.grants[low+i].Time >= t })
}

// Rollup implements xp.Account.
func (a *Account) Rollup(context.Context) (xp.Rollup, error) {
	if !a.hasRollup {
		return xp.NoRollup(), nil
	}
	return a.rollup, nil
}

// PutRollup implements xp.Account.
func (a *Account) PutRollup(_ context.Context, rollup xp.Rollup) error {
	a.rollup, a.hasRollup = rollup, true
	return nil
}

// Checkpoints implements xp.Account.
func (a *Account) Checkpoints(_ context.Context, visit func(xp.Checkpoint) bool) error {
	for _, checkpoint := range slices.Backward(a.checkpoints) {
		if !visit(checkpoint) {
			break
		}
	}
	return nil
}

// PutCheckpoint implements xp.Account.
func (a *Account) PutCheckpoint(_ context.Context, checkpoint xp.Checkpoint) error {
	a.checkpoints = upsert(a.checkpoints, checkpoint, xp.CompareCheckpoints)
	return nil
}

// level returns the mini's row, and where it is or belongs.
func (a *Account) level(mini string) (xp.LevelRow, int) {
	i, found := slices.BinarySearchFunc(a.levels, mini, func(row xp.LevelRow, mini string) int {
		return strings.Compare(row.Mini, mini)
	})
	if !found {
		return xp.LevelRow{Mini: mini}, i
	}
	return a.levels[i], i
}

// Level implements xp.Account.
func (a *Account) Level(_ context.Context, mini string) (xp.LevelRow, error) {
	row, _ := a.level(mini)
	return row, nil
}

// Levels implements xp.Account.
func (a *Account) Levels(context.Context) ([]xp.LevelRow, error) {
	return slices.Clone(a.levels), nil
}

// SwapLevel implements xp.Account.
func (a *Account) SwapLevel(_ context.Context, seen, next xp.LevelRow) (bool, error) {
	switch row, i := a.level(next.Mini); {
	case row != seen:
		return false, nil
	case row.Level == 0:
		a.levels = slices.Insert(a.levels, i, next)
	default:
		a.levels[i] = next
	}
	return true, nil
}

// Increment implements xp.Account.
func (a *Account) Increment(_ context.Context, mini string, amount int64) error {
	a.counters.Add(mini, amount)
	return nil
}

// Counters implements xp.Account.
func (a *Account) Counters(context.Context) (xp.Totals, error) {
	return a.counters.Totals(), nil
}
