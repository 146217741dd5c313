package leaderboard

import (
	"context"
	"slices"

	"github.com/google/uuid"
)

// Row is a row of any table. A field that is not among the table's columns is zero.
type Row struct {
	Board
	Tier   int64
	Score  int64
	Player string
	ID     uuid.UUID
	Value  int64
}

// Field names a field of Row.
type Field uint8

// The values of Field.
const (
	TrackField Field = iota
	ModeField
	TierField
	ScoreField
	PlayerField
	IDField
	ValueField
)

// Column is a field under the name that it has in one table.
type Column struct {
	Name string
	Field
}

// Layout is a table's columns, from which each store makes its schema and its queries.
type Layout struct {
	Name, Comment string
	// Partition picks the rows that lie together. Order sorts them: the score falling, and the others rising, by
	// their bytes. The two make a row's key. Values are the rest.
	Partition, Order, Values []Column
}

// Table names one of the tables that the designs choose from.
type Table uint8

// The values of Table.
const (
	ByTrack Table = iota
	Scores
	Boards
	Bests
	Claims
	Tiers
	Counts
	TableCount
)

// Layout returns the table's columns. It builds them afresh on each call, so a store should keep the result.
func (t Table) Layout() Layout {
	track := Column{"track", TrackField}
	mode := Column{"mode", ModeField}
	tier := Column{"tier", TierField}
	score := Column{"score", ScoreField}
	player := Column{"player", PlayerField}
	id := Column{"id", IDField}
	return [TableCount]Layout{
		ByTrack: {
			"by_track", "Every score on a track, however it was played", []Column{track},
			[]Column{score, player, mode, id}, nil,
		},
		Scores: {"scores", "Every score on a board", []Column{track, mode}, []Column{score, player, id}, nil},
		Boards: {"boards", "The best scores on a board", []Column{track, mode}, []Column{score, player}, nil},
		Bests: {
			"bests", "Where to find a player on a board", []Column{track, mode, player}, nil,
			[]Column{{"best", ValueField}},
		},
		Claims: {"claims", "Each score that may have been the best of a player; " +
			"settled is 1 once it has replaced the lower ones",
			[]Column{track, mode, player}, []Column{score}, []Column{{"settled", ValueField}}},
		Tiers: {
			"tiers", "The best scores on a board, in a partition for each range of scores", []Column{track, mode, tier},
			[]Column{score, player}, nil,
		},
		Counts: {"counts", "How many players are in each band of a tier; under tier -1, how many are in each tier",
			[]Column{track, mode, tier}, []Column{{"band", ScoreField}}, []Column{{"players", ValueField}}},
	}[t]
}

// HasDeletes reports whether any design deletes the table's rows.
func (t Table) HasDeletes() bool { return t == Boards || t == Tiers }

// Has reports whether the field is one of the columns.
func Has(columns []Column, field Field) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return c.Field == field })
}

// Query asks for the rows of a partition. A field that is not in the table's partition key is zero.
type Query struct {
	Board
	Player string
	// Tiers, in falling order, are read as one list. A table with that column needs at least one.
	Tiers []int64
	// Low and High bound the score, and are included. A table without that column ignores them.
	Low, High int64
	// Limit is the most rows to return. With 0 the store pages on for as long as the visitor wants more.
	Limit int
}

// Tables is the boards' rows in a store. Each method is one request; on a real store they may overlap.
type Tables interface {
	// Put inserts a row, or overwrites the one with its key.
	Put(ctx context.Context, table Table, row Row) error
	Delete(ctx context.Context, table Table, row Row) error
	// Scan visits rows in order, until visit returns false. Only their Order and Values columns need be filled in.
	// The visitor must not call the store, nor keep the pointer.
	Scan(ctx context.Context, table Table, query Query, visit func(*Row) bool) error
}
