package leaderboard

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"grind/service/store"
)

// Score is what a board needs of a submission.
type Score struct {
	Board  Board
	Player string
	Points int64
	ID     uuid.UUID
}

// Design is one way to keep boards. Service describes the methods.
type Design interface {
	Submit(ctx context.Context, t Tables, score Score) error
	Page(ctx context.Context, t Tables, board Board, skip, limit int) ([]Entry, error)
	Around(ctx context.Context, t Tables, board Board, player string, reach int) ([]Entry, error)
}

// Kind is a row of the table of designs.
type Kind struct {
	Name, Write, Read, Weakness string
	// Exact promises that no lateness, redelivery or race gives a wrong answer.
	Exact bool
	// Tables are those that it uses. The first is the one whose partitions grow with the number of players.
	Tables []Table
	// Stretches is how many parts such a partition has, of which a rank reads one.
	Stretches int
	Needs     store.Ability
	Design    Design
}

// KindCalled takes a name from the table.
func KindCalled(name string) Kind {
	return Kinds()[slices.IndexFunc(Kinds(), func(kind Kind) bool { return kind.Name == name })]
}

// Kinds returns the table of designs.
func Kinds() []Kind {
	return []Kind{{
		Name: "by-track", Write: "append to the track's partition", Read: "scan it, and filter",
		Weakness: "a hot partition, without bound",
		Exact:    true, Tables: []Table{ByTrack}, Stretches: 1, Design: byTrack{listBests},
		Needs: SortedRows,
	}, {
		Name: "append", Write: "append to the board's partition", Read: "scan it",
		Weakness: "a replay puts the player on the board twice",
		Tables:   []Table{Scores}, Stretches: 1, Design: appendAll{listOf(Scores)},
		Needs: SortedRows,
	}, {
		Name: "replace", Write: "read the best, delete it, insert the new", Read: "scan the board",
		Weakness: "tombstones; racing submissions leave ghosts",
		Tables:   []Table{Boards, Bests}, Stretches: 1, Design: replace{listOf(Boards)},
		Needs: SortedRows,
	}, {
		Name: "best-safe", Write: "claim, replace, recount, check again", Read: "counts, then one band of scores",
		Weakness: "none: exact under races and redelivery",
		Exact:    true, Tables: []Table{Tiers, Claims, Counts}, Stretches: bandsInTier, Design: bestSafe{},
		Needs: SortedRows,
	}, {
		Name: "indexed", Write: "an upsert that keeps the best", Read: "an index, counting the rows above",
		Weakness: "exact, but a low rank counts nearly the whole board",
		Exact:    true, Tables: []Table{Ranked}, Stretches: 1, Design: rankedByStore{},
		Needs: CountingIndex,
	}, {
		Name: "sorted-set", Write: "add to the board's sorted set, if higher", Read: "a range or a rank of the set",
		Weakness: "exact, but all in memory, and only as durable as its persistence",
		Exact:    true, Tables: []Table{Ranked}, Stretches: 1, Design: rankedByStore{},
		Needs: SortedSets,
	}}
}
