package xp

import (
	"context"

	"grind/units"
)

// Usage is what requests cost. Bytes are those of the values asked for or sent, without the player's name and
// without any store's encoding, so they are the same on every store.
type Usage struct {
	RoundTrips                int64
	RowsRead, BytesRead       int64
	RowsWritten, BytesWritten int64
	Conflicts                 int64 // compare-and-sets that lost
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.RoundTrips += other.RoundTrips
	u.RowsRead += other.RowsRead
	u.BytesRead += other.BytesRead
	u.RowsWritten += other.RowsWritten
	u.BytesWritten += other.BytesWritten
	u.Conflicts += other.Conflicts
}

const (
	timeBytes   = 8
	idBytes     = 16
	numberBytes = 8
)

func (g *Grant) size() int   { return timeBytes + idBytes + len(g.Mini) + numberBytes }
func (r LevelRow) size() int { return len(r.Mini) + 2*numberBytes }
func (r Rollup) size() int   { return timeBytes + r.Totals.size() }

func (t Totals) size() int {
	size := len(t) * numberBytes
	for _, total := range t {
		size += len(total.Mini)
	}
	return size
}

func (c Checkpoint) size() int {
	if c.IsMarker {
		return 2*timeBytes + idBytes
	}
	return timeBytes + c.Rollup.size()
}

// Meter is an Account that adds the cost of each request to Usage. It is not safe for concurrent use.
type Meter struct {
	Account Account
	Usage   *Usage
}

func (m *Meter) read(rows, bytes int) {
	m.Usage.RowsRead += int64(rows)
	m.Usage.BytesRead += int64(bytes)
}

func (m *Meter) wrote(bytes int) {
	m.Usage.RoundTrips++
	m.Usage.RowsWritten++
	m.Usage.BytesWritten += int64(bytes)
}

// AppendGrant implements Account.
func (m *Meter) AppendGrant(ctx context.Context, grant Grant) error {
	m.wrote(grant.size())
	return m.Account.AppendGrant(ctx, grant)
}

// Grants implements Account.
func (m *Meter) Grants(ctx context.Context, from, to units.Time, page func([]Grant)) error {
	m.Usage.RoundTrips++
	return m.Account.Grants(ctx, from, to, func(grants []Grant) {
		bytes := 0
		for i := range grants {
			bytes += grants[i].size()
		}
		m.read(len(grants), bytes)
		page(grants)
	})
}

// Rollup implements Account.
func (m *Meter) Rollup(ctx context.Context) (Rollup, error) {
	m.Usage.RoundTrips++
	stored, err := m.Account.Rollup(ctx)
	if stored.Cut != units.Beginning {
		m.read(1, stored.size())
	}
	return stored, err
}

// PutRollup implements Account.
func (m *Meter) PutRollup(ctx context.Context, rollup Rollup) error {
	m.wrote(rollup.size())
	return m.Account.PutRollup(ctx, rollup)
}

// Checkpoints implements Account.
func (m *Meter) Checkpoints(ctx context.Context, visit func(Checkpoint) bool) error {
	m.Usage.RoundTrips++
	return m.Account.Checkpoints(ctx, func(checkpoint Checkpoint) bool {
		m.read(1, checkpoint.size())
		return visit(checkpoint)
	})
}

// PutCheckpoint implements Account.
func (m *Meter) PutCheckpoint(ctx context.Context, checkpoint Checkpoint) error {
	m.wrote(checkpoint.size())
	return m.Account.PutCheckpoint(ctx, checkpoint)
}

// Level implements Account.
func (m *Meter) Level(ctx context.Context, mini string) (LevelRow, error) {
	m.Usage.RoundTrips++
	row, err := m.Account.Level(ctx, mini)
	if row.Level > 0 {
		m.read(1, row.size())
	}
	return row, err
}

// Levels implements Account.
func (m *Meter) Levels(ctx context.Context) ([]LevelRow, error) {
	m.Usage.RoundTrips++
	rows, err := m.Account.Levels(ctx)
	for _, row := range rows {
		m.read(1, row.size())
	}
	return rows, err
}

// SwapLevel implements Account.
func (m *Meter) SwapLevel(ctx context.Context, seen, next LevelRow) (bool, error) {
	swapped, err := m.Account.SwapLevel(ctx, seen, next)
	if swapped {
		m.wrote(next.size())
	} else {
		m.Usage.RoundTrips++
		m.Usage.Conflicts++
	}
	return swapped, err
}

// Increment implements Account.
func (m *Meter) Increment(ctx context.Context, mini string, amount int64) error {
	m.wrote(len(mini) + numberBytes)
	return m.Account.Increment(ctx, mini, amount)
}

// Counters implements Account.
func (m *Meter) Counters(ctx context.Context) (Totals, error) {
	m.Usage.RoundTrips++
	totals, err := m.Account.Counters(ctx)
	m.read(len(totals), totals.size())
	return totals, err
}
