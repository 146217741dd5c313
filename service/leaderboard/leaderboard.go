// Package leaderboard is the domain of a rhythm game: players submit scores, and each board ranks their bests.
// It holds four competing designs. Each is written once, over Tables, and runs unchanged on every store.
package leaderboard

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"grind/service/meter"
	"grind/units"
)

const (
	// MaxScore is the highest that a submission may have. The lowest is 0.
	MaxScore = 1_000_000_000_000
	// Top is how much of a board a game usually shows.
	Top = 100
	// Reach is the places that it shows on each side of a player.
	Reach = 5
	// LastPlays is how many of a player's submissions it shows.
	LastPlays = 10
	// Everyone is a page size that takes in a whole board.
	Everyone = 1 << 30
)

// Submission is one play of a track. No name in it may hold a NUL.
type Submission struct {
	ID             uuid.UUID  `json:"id"`
	Track          string     `json:"track"`
	Player         string     `json:"player"`
	Modifiers      []string   `json:"modifiers"` // a set: sorted once it is stored, and nil if it is empty
	Difficulty     string     `json:"difficulty"`
	Instrument     string     `json:"instrument"`
	Score          int64      `json:"score"`
	Stars          int64      `json:"stars"`
	Accuracy       float64    `json:"accuracy"` // in percent
	MissedNotes    int64      `json:"missed_notes"`
	GhostNotes     int64      `json:"ghost_notes"`
	MaxCombo       int64      `json:"max_combo"`
	OverdriveCount int64      `json:"overdrive_count"`
	Speed          int64      `json:"speed"` // in percent
	PlayedAt       units.Time `json:"played_at"`
}

// Board returns the one that the submission competes on.
func (s *Submission) Board() Board { return NewBoard(s.Track, s.Difficulty, s.Instrument, s.Modifiers) }

// Size is the bytes of its values.
func (s *Submission) Size() int {
	size := meter.IDBytes + meter.TimeBytes + 8*meter.NumberBytes + len(s.Track) + len(s.Player) + len(s.Difficulty) +
		len(s.Instrument)
	for _, modifier := range s.Modifiers {
		size += len(modifier)
	}
	return size
}

// Board is a track played in one way.
type Board struct {
	Track string
	// Mode is the difficulty, the instrument and the sorted modifiers, each escaped, with slashes between.
	Mode string
}

func asSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// NewBoard takes the modifiers in any order, with or without repeats.
func NewBoard(track, difficulty, instrument string, modifiers []string) Board {
	parts := append([]string{difficulty, instrument}, asSet(modifiers)...)
	for i, part := range parts {
		parts[i] = url.PathEscape(part)
	}
	return Board{Track: track, Mode: strings.Join(parts, "/")}
}

// Played is the reverse of NewBoard.
func (b Board) Played() (difficulty, instrument string, modifiers []string) {
	parts := strings.Split(b.Mode, "/")
	for i, part := range parts {
		parts[i], _ = url.PathUnescape(part) // NewBoard escaped it
	}
	return parts[0], parts[1], asSet(parts[2:])
}

// Entry is a place on a board. A board is in order of score, highest first, and then of the bytes of players' names.
type Entry struct {
	Rank   int    `json:"rank"` // from 1
	Player string `json:"player"`
	Score  int64  `json:"score"`
}

// Service is the domain as a game sees it: a design on a store, or a client of one.
type Service interface {
	// Submit handles one delivery. An error means that it was not acknowledged, and will come again.
	Submit(ctx context.Context, s Submission) error
	// Page returns up to limit entries, after the first skip. limit is from 1 to Everyone.
	Page(ctx context.Context, board Board, skip, limit int) ([]Entry, error)
	// Around returns a player's entry with up to reach on each side, so reach 0 gives their rank. It returns none
	// for a player who is not on the board.
	Around(ctx context.Context, board Board, player string, reach int) ([]Entry, error)
	// Plays returns the player's LastPlays submissions, newest first.
	Plays(ctx context.Context, player string) ([]Submission, error)
	Submission(ctx context.Context, id uuid.UUID) (_ Submission, found bool, _ error)
}

// Log is the submissions, which every design keeps alike: once by id, and once under their player.
// Each method is one request. A second put of a submission overwrites the first.
type Log interface {
	PutSubmission(ctx context.Context, s Submission) error
	Submission(ctx context.Context, id uuid.UUID) (_ Submission, found bool, _ error)
	PutPlay(ctx context.Context, s Submission) error
	// Plays returns the player's LastPlays submissions, in falling order of time and then of the bytes of the id.
	Plays(ctx context.Context, player string) ([]Submission, error)
}

// Store is all that a design needs of a database. It is safe for concurrent use.
type Store interface {
	Log
	Tables
}

// Batch takes rows for a bulk load, in any order. Between two commits it is given each key at most once.
type Batch interface {
	// AddSubmission puts it in the log of every variant.
	AddSubmission(s Submission) error
	// AddRow puts or deletes a row. The delete of a row that was never stored still leaves a tombstone.
	AddRow(variant int, table Table, row Row, deleted bool) error
	Close() error
}

// Stored returns a submission as a log holds it.
func Stored(s Submission) Submission {
	s.Modifiers = asSet(s.Modifiers)
	return s
}

// Record puts a submission in a log.
func Record(ctx context.Context, log Log, s Submission) error {
	s = Stored(s)
	if err := log.PutSubmission(ctx, s); err != nil {
		return err
	}
	return log.PutPlay(ctx, s)
}

type service struct {
	Store
	design Design
}

// NewService puts a design on a store.
func NewService(design Design, store Store) Service { return service{store, design} }

func (s service) Submit(ctx context.Context, played Submission) error {
	if err := Record(ctx, s.Store, played); err != nil {
		return err
	}
	return s.design.Submit(ctx, s.Store, Score{
		Board: played.Board(), Player: played.Player, Points: played.Score, ID: played.ID,
	})
}

func (s service) Page(ctx context.Context, board Board, skip, limit int) ([]Entry, error) {
	return s.design.Page(ctx, s.Store, board, skip, limit)
}

func (s service) Around(ctx context.Context, board Board, player string, reach int) ([]Entry, error) {
	return s.design.Around(ctx, s.Store, board, player, reach)
}
