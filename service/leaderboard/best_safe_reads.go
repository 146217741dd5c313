package leaderboard

import (
	"context"
	"slices"
)

const (
	// spareRows lets a page fill up although some writes are under way, each with both its rows in place.
	spareRows = 16
	// aroundAttempts bounds the chase of a player whose place keeps moving.
	aroundAttempts = 8
)

// Page reads again if a tier has been opened meanwhile, since a player may have moved there from one that it read.
func (bestSafe) Page(ctx context.Context, t Tables, board Board, skip, limit int) ([]Entry, error) {
	for {
		query, above, tiers, err := locate(ctx, t, board, skip, limit+spareRows)
		if err != nil || len(query.Tiers) == 0 {
			return nil, err
		}
		var entries []Entry
		listed := map[string]bool{}
		err = t.Scan(ctx, Tiers, query, func(row *Row) bool {
			if !listed[row.Player] {
				listed[row.Player] = true
				if rank := above + len(listed); rank > skip {
					entries = append(entries, Entry{rank, row.Player, row.Score})
				}
			}
			return len(entries) < limit
		})
		if err == nil {
			err = eachCount(ctx, t, board, allTiers, query.Tiers[len(query.Tiers)-1], MaxScore, func(count) { tiers-- })
		}
		if err != nil || tiers >= 0 {
			return entries, err
		}
	}
}

// locate returns the query for a page, how many players are above its first row, and how many tiers there are down to
// its last.
func locate(ctx context.Context, t Tables, board Board, skip, limit int) (query Query, above, tiers int, err error) {
	query, passed := Query{Board: board, High: MaxScore}, 0
	err = eachCount(ctx, t, board, allTiers, 0, MaxScore, func(tier count) {
		switch {
		case passed < skip && passed+tier.players <= skip:
			above, tiers = above+tier.players, tiers+1
		case passed < skip+limit: // even if it is counted as empty, which a slow writer may be about to correct
			query.Tiers = append(query.Tiers, tier.of)
			tiers++
		}
		passed += tier.players
	})
	passed = above
	if err == nil && len(query.Tiers) > 0 && above < skip {
		err = eachCount(ctx, t, board, query.Tiers[0], 0, MaxScore, func(band count) {
			passed += band.players
			if passed <= skip {
				above, query.High = passed, lowestIn(band.of)-1
			}
		})
	}
	query.Limit = min(skip-above+limit, Everyone)
	return query, above, tiers, err
}

func (d bestSafe) Around(ctx context.Context, t Tables, board Board, player string, reach int) ([]Entry, error) {
	for attempt := 1; ; attempt++ {
		own, err := placeOf(ctx, t, board, player)
		if err != nil || own.Rank == 0 {
			return nil, err
		}
		if reach == 0 || attempt == aroundAttempts {
			return []Entry{own}, nil
		}
		skip := max(own.Rank-1-reach, 0)
		entries, err := d.Page(ctx, t, board, skip, own.Rank-skip+reach)
		if err != nil || slices.ContainsFunc(entries, func(e Entry) bool { return e.Player == player }) {
			return entries, err
		}
	}
}

// placeOf returns the player's highest claim that is on the board, with rank 0 if none is.
func placeOf(ctx context.Context, t Tables, board Board, player string) (Entry, error) {
	for tried := []claim(nil); ; {
		claims, err := claimsOf(ctx, t, board, player)
		if err != nil || slices.Equal(claims, tried) { // or else the row may have moved to a new one
			return Entry{}, err
		}
		// Down the claims, and then up again: a row only ever moves up, so it cannot slip past both ways.
		tried = slices.Clone(claims)
		slices.Reverse(claims)
		for _, c := range slices.Concat(tried, claims) {
			if rank, err := rankOf(ctx, t, board, player, c.score); err != nil || rank > 0 {
				return Entry{rank, player, c.score}, err
			}
		}
	}
}

// rankOf returns 0 unless the board has that row.
func rankOf(ctx context.Context, t Tables, board Board, player string, score int64) (rank int, err error) {
	band, tier, ahead := bandOf(score), tierOf(score), 0
	err = t.Scan(ctx, Tiers, Query{
		Board: board, Tiers: []int64{tier}, Low: score, High: highestIn(band), Limit: Everyone,
	}, func(row *Row) bool {
		ahead++
		if row.Score == score && row.Player == player {
			rank = ahead
		}
		return rank == 0
	})
	if err != nil || rank == 0 {
		return 0, err
	}
	add := func(c count) { rank += c.players }
	err = eachCount(ctx, t, board, tier, band+1, MaxScore, add)
	if err == nil {
		err = eachCount(ctx, t, board, allTiers, tier+1, MaxScore, add)
	}
	return rank, err
}
