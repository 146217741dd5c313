package leaderboard

import (
	"context"
	"slices"
)

// bestSafe keeps one row for each player, and counts from which to rank them, with no lock, transaction or
// compare-and-set. A writer records a claim, makes the board agree with the player's claims, and repeats that until
// they have stopped changing. docs/leaderboards.md gives the assumptions and the argument.
type bestSafe struct{}

// claim is a score that may have been a player's best. Claims are never deleted.
type claim struct {
	score   int64
	settled bool
}

func sameScore(a, b claim) bool { return a.score == b.score }

// claimsOf returns a player's claims, highest first.
func claimsOf(ctx context.Context, t Tables, board Board, player string) (claims []claim, err error) {
	err = t.Scan(ctx, Claims, Query{Board: board, Player: player, High: MaxScore, Limit: Everyone},
		func(row *Row) bool {
			claims = append(claims, claim{row.Score, row.Value == 1})
			return true
		})
	return claims, err
}

func (bestSafe) Submit(ctx context.Context, t Tables, s Score) error {
	claims, err := claimsOf(ctx, t, s.Board, s.Player)
	if err != nil {
		return err
	}
	// A settled claim has swept those below it, but not a row that this submission placed afterwards.
	sweepTo := int64(MaxScore)
	switch at, claimed := slices.BinarySearchFunc(claims, s.Points, func(c claim, points int64) int {
		return int(points - c.score)
	}); {
	case claimed: // perhaps by an earlier attempt, which may have placed any of them before it failed
		sweepTo = 0
	case at > 0 && claims[0].settled:
		return nil
	default:
		if err := t.Put(ctx, Claims, Row{Board: s.Board, Player: s.Player, Score: s.Points}); err != nil {
			return err
		}
		claims = slices.Insert(claims, at, claim{score: s.Points})
	}

	for {
		if err := place(ctx, t, s, claims, sweepTo); err != nil {
			return err
		}
		since, err := claimsOf(ctx, t, s.Board, s.Player)
		if err != nil {
			return err
		}
		// none only if the store has lost its own write
		if len(since) == 0 || slices.EqualFunc(since, claims, sameScore) {
			return t.Put(ctx, Claims, Row{Board: s.Board, Player: s.Player, Score: claims[0].score, Value: 1})
		}
		claims, sweepTo = since, min(sweepTo, claims[0].score)
	}
}

// place puts the highest claim on the board, and then takes the lower ones off, down to a settled one that is no
// higher than sweepTo. In that order, the player is never missing from it.
func place(ctx context.Context, t Tables, s Score, claims []claim, sweepTo int64) error {
	for i, c := range claims {
		change := t.Delete
		if i == 0 {
			change = t.Put
		}
		if err := change(ctx, Tiers,
			Row{Board: s.Board, Tier: tierOf(c.score), Score: c.score, Player: s.Player}); err != nil {
			return err
		}
		if err := recount(ctx, t, s.Board, c.score); err != nil || i > 0 && c.settled && c.score <= sweepTo {
			return err
		}
	}
	return nil
}
