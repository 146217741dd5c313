package profile

import (
	"context"

	"github.com/google/uuid"

	"grind/service/meter"
)

// Meter is a Store that adds the cost of each request to Usage, with a document as a row. A write counts what it
// sends, and not the document that the store then rewrites. It is not safe for concurrent use.
type Meter struct {
	Store Store
	Usage *meter.Usage
}

func (i *Item) size() int { return meter.IDBytes + meter.TimeBytes + len(i.Text) + len(i.Data) }

func sizeOf(items []Item) (size int) {
	for i := range items {
		size += items[i].size()
	}
	return size
}

// Increment implements Store. One that is turned away writes no row, and takes a second round trip for the oldest mark.
func (m *Meter) Increment(ctx context.Context, player string, change Change, mostChanges int64) (*Oldest, error) {
	sent := 5*meter.NumberBytes + len(change.Area)
	oldest, err := m.Store.Increment(ctx, player, change, mostChanges)
	if oldest == nil {
		m.Usage.Wrote(sent)
		return nil, err
	}
	m.Usage.RoundTrips += 2
	m.Usage.BytesWritten += int64(sent)
	m.Usage.Read(1, (1+Remembered)*meter.NumberBytes)
	return oldest, err
}

// FileMark implements Store.
func (m *Meter) FileMark(ctx context.Context, player string, mark int64) error {
	m.Usage.Wrote(meter.NumberBytes)
	return m.Store.FileMark(ctx, player, mark)
}

// IsFiled implements Store.
func (m *Meter) IsFiled(ctx context.Context, player string, mark int64) (bool, error) {
	m.Usage.RoundTrips++
	filed, err := m.Store.IsFiled(ctx, player, mark)
	if filed {
		m.Usage.Read(1, meter.NumberBytes)
	}
	return filed, err
}

// Profile implements Store.
func (m *Meter) Profile(ctx context.Context, player string) (Profile, error) {
	m.Usage.RoundTrips++
	found, err := m.Store.Profile(ctx, player)
	if found.Changes > 0 {
		m.Usage.Read(1, 4*meter.NumberBytes)
	}
	for area := range found.Areas {
		m.Usage.Read(0, len(area)+meter.NumberBytes)
	}
	return found, err
}

// Push implements Store.
func (m *Meter) Push(ctx context.Context, list List, item Item) error {
	m.Usage.Wrote(item.size())
	return m.Store.Push(ctx, list, item)
}

// Document implements Store.
func (m *Meter) Document(ctx context.Context, list List) ([]Item, error) {
	m.Usage.RoundTrips++
	items, err := m.Store.Document(ctx, list)
	m.Usage.Read(min(len(items), 1), sizeOf(items))
	return items, err
}

// Insert implements Store.
func (m *Meter) Insert(ctx context.Context, list List, item Item) error {
	m.Usage.Wrote(item.size())
	return m.Store.Insert(ctx, list, item)
}

// Records implements Store.
func (m *Meter) Records(ctx context.Context, list List, ids []uuid.UUID, visit func(Item)) error {
	m.Usage.RoundTrips++
	return m.Store.Records(ctx, list, ids, func(item Item) {
		m.Usage.Read(1, item.size())
		visit(item)
	})
}
