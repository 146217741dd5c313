package leaderboard

import (
	"context"
	"slices"

	"github.com/google/uuid"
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
	}, {
		Name: "append", Write: "append to the board's partition", Read: "scan it",
		Weakness: "a replay puts the player on the board twice",
		Tables:   []Table{Scores}, Stretches: 1, Design: appendAll{listOf(Scores)},
	}, {
		Name: "replace", Write: "read the best, delete it, insert the new", Read: "scan the board",
		Weakness: "tombstones; racing submissions leave ghosts",
		Tables:   []Table{Boards, Bests}, Stretches: 1, Design: replace{listOf(Boards)},
	}, {
		Name: "best-safe", Write: "claim, replace, recount, check again", Read: "counts, then one band of scores",
		Weakness: "none: exact under races and redelivery",
		Exact:    true, Tables: []Table{Tiers, Claims, Counts}, Stretches: bandsInTier, Design: bestSafe{},
	}}
}
