package leaderboard

import "context"

// listing walks a board from its top, which is all that a design with no counts can do. It visits no more than
// limit entries, unless that is 0.
type listing func(ctx context.Context, t Tables, board Board, limit int, visit func(*Row) bool) error

// listOf shows every row of the board's partition.
func listOf(table Table) listing {
	return func(ctx context.Context, t Tables, board Board, limit int, visit func(*Row) bool) error {
		return t.Scan(ctx, table, Query{Board: board, High: MaxScore, Limit: limit}, visit)
	}
}

func (list listing) Page(ctx context.Context, t Tables, board Board, skip, limit int) (entries []Entry, err error) {
	rank := 0
	err = list(ctx, t, board, min(skip+limit, Everyone), func(row *Row) bool {
		rank++
		if rank > skip {
			entries = append(entries, Entry{rank, row.Player, row.Score})
		}
		return len(entries) < limit
	})
	return entries, err
}

func (list listing) Around(ctx context.Context, t Tables, board Board, player string, reach int) ([]Entry, error) {
	latest, rank, found := make([]Entry, 2*reach+1), 0, 0
	err := list(ctx, t, board, 0, func(row *Row) bool {
		rank++
		latest[rank%len(latest)] = (Entry{rank, row.Player, row.Score})
		if found == 0 && row.Player == player {
			found = rank
		}
		return found == 0 || rank < found+reach
	})
	var entries []Entry
	for at := max(found-reach, 1); found > 0 && at <= rank; at++ {
		entries = append(entries, latest[at%len(latest)])
	}
	return entries, err
}
