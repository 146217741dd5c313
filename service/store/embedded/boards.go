package embedded

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/cockroachdb/pebble/v2"

	"grind/service/leaderboard"
)

// boards implements leaderboard.Store. The tables are in the state tree, where a key is the track, the table, the
// partition's other columns, and those of its order.
type boards struct {
	store   *Store
	layouts *layouts
	onScan  func(tree, *pebble.IterOptions)
}

type layouts [leaderboard.TableCount]leaderboard.Layout

func newLayouts() *layouts {
	var all layouts
	for table := range leaderboard.TableCount {
		all[table] = table.Layout()
	}
	return &all
}

// Boards returns the store as the leaderboards', which must be all that it holds.
func (s *Store) Boards() leaderboard.Store { return boards{store: s, layouts: newLayouts()} }

// appendFalling sorts higher numbers first.
func appendFalling(key []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(key, uint64(n)^math.MaxInt64)
}

func (r *reader) falling() int64 { return int64(binary.BigEndian.Uint64(r.take(8)) ^ math.MaxInt64) }

func appendColumns(key []byte, columns []leaderboard.Column, row *leaderboard.Row) []byte {
	for _, column := range columns {
		switch column.Field {
		case leaderboard.ModeField:
			key = appendName(key, row.Mode)
		case leaderboard.PlayerField:
			key = appendName(key, row.Player)
		case leaderboard.TierField:
			key = appendFalling(key, row.Tier)
		case leaderboard.ScoreField:
			key = appendFalling(key, row.Score)
		case leaderboard.IDField:
			key = append(key, row.ID[:]...)
		case leaderboard.TrackField, leaderboard.ValueField: // the one begins every key, and the other is in none
		}
	}
	return key
}

func (l *layouts) appendPartition(key []byte, table leaderboard.Table, row *leaderboard.Row) []byte {
	return appendColumns(append(appendName(key, row.Track), byte(table)), l[table].Partition, row)
}

func (l *layouts) appendKey(key []byte, table leaderboard.Table, row *leaderboard.Row) []byte {
	return appendColumns(l.appendPartition(key, table, row), l[table].Order, row)
}

func (b boards) Put(_ context.Context, table leaderboard.Table, row leaderboard.Row) error {
	return b.store.state.Set(b.layouts.appendKey(make([]byte, 0, 96), table, &row), appendNumbers(nil, row.Value),
		pebble.NoSync)
}

func (b boards) Delete(_ context.Context, table leaderboard.Table, row leaderboard.Row) error {
	return b.store.state.Delete(b.layouts.appendKey(make([]byte, 0, 96), table, &row), pebble.NoSync)
}

// bounds returns the keys of a query in one of its tiers, and the length of their common start.
func (b boards) bounds(
	table leaderboard.Table, query *leaderboard.Query, tier int64,
) (_ *pebble.IterOptions, prefix int) {
	start := b.layouts.appendPartition(make([]byte, 0, 64), table, &leaderboard.Row{
		Board: query.Board, Player: query.Player, Tier: tier,
	})
	if len(b.layouts[table].Order) == 0 {
		return &pebble.IterOptions{LowerBound: start, UpperBound: after(start)}, len(start)
	}
	start = start[:len(start):len(start)]
	return &pebble.IterOptions{
		LowerBound: appendFalling(start, query.High), UpperBound: appendFalling(start, query.Low-1),
	}, len(start)
}

func (b boards) Scan(
	ctx context.Context, table leaderboard.Table, query leaderboard.Query, visit func(*leaderboard.Row) bool,
) error {
	if query.Tiers == nil {
		query.Tiers = []int64{0}
	}
	if query.High < query.Low {
		return nil
	}
	keys, prefix := b.bounds(table, &query, query.Tiers[0])
	var stopped error
	err := b.store.state.scan(ctx, keys, b.onScan, func(rows *pebble.Iterator, scratch *decoder) {
		var row leaderboard.Row
		visited := 0
		for i, tier := range query.Tiers {
			if i > 0 {
				keys, _ = b.bounds(table, &query, tier)
				rows.SetBounds(keys.LowerBound, keys.UpperBound)
			}
			for more := rows.First(); more; more = rows.Next() {
				decodeRow(&row, b.layouts[table].Order, rows.Key()[prefix:], rows.Value(), scratch.minis)
				visited++
				if visited%4096 == 0 { // a partition may hold millions
					stopped = ctx.Err()
				}
				if stopped != nil || !visit(&row) || visited == query.Limit {
					return
				}
			}
			stopped = rows.Error()
			if stopped != nil {
				return
			}
		}
	})
	if stopped != nil {
		return stopped
	}
	return err
}

func decodeRow(row *leaderboard.Row, order []leaderboard.Column, key, value reader, modes names) {
	row.Value = value.number()
	for _, column := range order {
		switch column.Field {
		case leaderboard.ScoreField:
			row.Score = key.falling()
		case leaderboard.PlayerField:
			row.Player = string(key.name())
		case leaderboard.ModeField:
			row.Mode = modes.intern(key.name())
		default:
			row.ID = key.id()
		}
	}
}
