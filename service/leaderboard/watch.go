package leaderboard

import (
	"context"

	"grind/service/meter"
)

// Gated calls Before ahead of every request, and makes the request only if Before returns nil. It is how
// overlapping submissions are made to take turns.
type Gated struct {
	Tables Tables
	Before func() error
}

// Put implements Tables.
func (g Gated) Put(ctx context.Context, table Table, row Row) error {
	if err := g.Before(); err != nil {
		return err
	}
	return g.Tables.Put(ctx, table, row)
}

// Delete implements Tables.
func (g Gated) Delete(ctx context.Context, table Table, row Row) error {
	if err := g.Before(); err != nil {
		return err
	}
	return g.Tables.Delete(ctx, table, row)
}

// Scan implements Tables.
func (g Gated) Scan(ctx context.Context, table Table, query Query, visit func(*Row) bool) error {
	if err := g.Before(); err != nil {
		return err
	}
	return g.Tables.Scan(ctx, table, query, visit)
}

// Sizer returns the bytes of a row's values, outside its partition's key.
type Sizer struct{ fixed, players, modes int }

// Sizer returns the sizer of the table's rows.
func (t Table) Sizer() (s Sizer) {
	layout := t.Layout()
	for _, column := range append(layout.Order, layout.Values...) {
		switch column.Field {
		case PlayerField:
			s.players = 1
		case ModeField:
			s.modes = 1
		case IDField:
			s.fixed += meter.IDBytes
		default:
			s.fixed += meter.NumberBytes
		}
	}
	return s
}

// Of returns the row's size.
func (s Sizer) Of(row *Row) int { return s.fixed + s.players*len(row.Player) + s.modes*len(row.Mode) }

// Meter is Tables that add the cost of each request to Usage. It is not safe for concurrent use.
type Meter struct {
	Tables Tables
	Usage  *meter.Usage
	sizers [TableCount]Sizer
}

// NewMeter returns a meter that has yet to be given a Usage.
func NewMeter(tables Tables) *Meter {
	m := &Meter{Tables: tables}
	for table := range TableCount {
		m.sizers[table] = table.Sizer()
	}
	return m
}

// Put implements Tables.
func (m *Meter) Put(ctx context.Context, table Table, row Row) error {
	m.Usage.Wrote(m.sizers[table].Of(&row))
	return m.Tables.Put(ctx, table, row)
}

// Delete implements Tables.
func (m *Meter) Delete(ctx context.Context, table Table, row Row) error {
	m.Usage.Wrote(m.sizers[table].Of(&row))
	return m.Tables.Delete(ctx, table, row)
}

// Scan implements Tables.
func (m *Meter) Scan(ctx context.Context, table Table, query Query, visit func(*Row) bool) error {
	m.Usage.RoundTrips++
	return m.Tables.Scan(ctx, table, query, func(row *Row) bool {
		m.Usage.Read(1, m.sizers[table].Of(row))
		return visit(row)
	})
}
