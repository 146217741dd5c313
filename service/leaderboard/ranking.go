package leaderboard

import (
	"context"
	"errors"

	"grind/service/meter"
	"grind/service/store"
)

// What the designs need of a store.
const (
	// SortedRows is Tables.
	SortedRows store.Ability = "tables of sorted rows"
	// CountingIndex is a Ranking that finds a rank by counting the rows above it.
	CountingIndex store.Ability = "an index that can be counted"
	// SortedSets is a Ranking that knows each rank without counting.
	SortedSets store.Ability = "sorted sets"
)

// Ranking is the table Ranked, in a store that keeps each player's best and ranks them by itself. Such a store's Tables
// implement it too. Each method is one request, and is atomic.
type Ranking interface {
	// KeepBest puts the player on the board with the score, unless they are there with one that is no lower.
	KeepBest(ctx context.Context, board Board, player string, score int64) error
	// Range returns up to limit entries, after the first skip. Beyond store.PageRows it may take several requests.
	Range(ctx context.Context, board Board, skip, limit int) ([]Entry, error)
	// Neighbours returns the player's entry with up to reach on each side, or none if they are not on the board.
	Neighbours(ctx context.Context, board Board, player string, reach int) ([]Entry, error)
}

// errCannotRank is for a program that has not asked the store's driver first.
var errCannotRank = errors.New("this store does not rank players by itself")

func rankingOf(t Tables) Ranking {
	if ranking, can := t.(Ranking); can {
		return ranking
	}
	return failedRanking{errCannotRank}
}

// failedRanking answers every request with one error.
type failedRanking struct{ err error }

func (f failedRanking) KeepBest(context.Context, Board, string, int64) error { return f.err }

func (f failedRanking) Range(context.Context, Board, int, int) ([]Entry, error) { return nil, f.err }

func (f failedRanking) Neighbours(context.Context, Board, string, int) ([]Entry, error) {
	return nil, f.err
}

// rankedByStore leaves all the work to a Ranking. It is exact because keeping the higher of two scores gives the same
// board in any order, and however often it is repeated.
type rankedByStore struct{}

func (rankedByStore) Submit(ctx context.Context, t Tables, s Score) error {
	return rankingOf(t).KeepBest(ctx, s.Board, s.Player, s.Points)
}

func (rankedByStore) Page(ctx context.Context, t Tables, board Board, skip, limit int) ([]Entry, error) {
	return rankingOf(t).Range(ctx, board, skip, limit)
}

func (rankedByStore) Around(ctx context.Context, t Tables, board Board, player string, reach int) ([]Entry, error) {
	return rankingOf(t).Neighbours(ctx, board, player, reach)
}

// admitted returns the ranking for one request, once the gate has let that through.
func (g Gated) admitted() Ranking {
	if err := g.Before(); err != nil {
		return failedRanking{err}
	}
	return rankingOf(g.Tables)
}

// KeepBest implements Ranking.
func (g Gated) KeepBest(ctx context.Context, board Board, player string, score int64) error {
	return g.admitted().KeepBest(ctx, board, player, score)
}

// Range implements Ranking.
func (g Gated) Range(ctx context.Context, board Board, skip, limit int) ([]Entry, error) {
	return g.admitted().Range(ctx, board, skip, limit)
}

// Neighbours implements Ranking.
func (g Gated) Neighbours(ctx context.Context, board Board, player string, reach int) ([]Entry, error) {
	return g.admitted().Neighbours(ctx, board, player, reach)
}

// KeepBest implements Ranking. It counts a row as written, whether or not the score is a new best.
func (m *Meter) KeepBest(ctx context.Context, board Board, player string, score int64) error {
	m.Usage.Wrote(meter.NumberBytes + len(player))
	return rankingOf(m.Tables).KeepBest(ctx, board, player, score)
}

// Range implements Ranking.
func (m *Meter) Range(ctx context.Context, board Board, skip, limit int) ([]Entry, error) {
	entries, err := rankingOf(m.Tables).Range(ctx, board, skip, limit)
	m.countEntries(entries)
	return entries, err
}

// Neighbours implements Ranking.
func (m *Meter) Neighbours(ctx context.Context, board Board, player string, reach int) ([]Entry, error) {
	entries, err := rankingOf(m.Tables).Neighbours(ctx, board, player, reach)
	m.countEntries(entries)
	return entries, err
}

func (m *Meter) countEntries(entries []Entry) {
	m.Usage.RoundTrips++
	for _, entry := range entries {
		m.Usage.Read(1, meter.NumberBytes+len(entry.Player))
	}
	if m.RanksByCounting && len(entries) > 0 {
		m.Usage.Read(entries[0].Rank-1, 0)
	}
}
