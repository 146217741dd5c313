package postgres

import (
	"cmp"
	"context"

	"grind/service/leaderboard"
	"grind/service/store"
)

// boards implements leaderboard.Store and leaderboard.Ranking.
type boards struct {
	*schema
	sql *boardSchema
}

// Boards returns one variant's schema as a store of leaderboards.
func (s *Server) Boards(variant int) leaderboard.Store { return boards{s.schemas[variant], s.boards} }

func (b boards) Put(ctx context.Context, table leaderboard.Table, row leaderboard.Row) error {
	t := b.sql.tables[table]
	return b.query(ctx, t.putRow, values{}.fields(&row, t.fields), nil)
}

func (b boards) Delete(ctx context.Context, table leaderboard.Table, row leaderboard.Row) error {
	t := b.sql.tables[table]
	return b.query(ctx, t.deleteRow, values{}.fields(&row, t.keyFields), nil)
}

// Scan asks for a page at a time if the query has no limit, since the server would go on to the end of the board.
func (b boards) Scan(
	ctx context.Context, table leaderboard.Table, query leaderboard.Query, visit func(*leaderboard.Row) bool,
) error {
	t := b.sql.tables[table]
	var last leaderboard.Row
	wanted := true
	sql := t.firstPage
	var resumeAfter values
	for size := cmp.Or(query.Limit, store.FirstBoardPage); ; size = store.NextPage(size) {
		found := 0
		err := b.query(ctx, sql, append(t.scanArguments(query).int(int64(size)), resumeAfter...), func(r *row) {
			found++
			if wanted {
				r.fields(&last, t.returned)
				wanted = visit(&last)
			}
		})
		if err != nil || !wanted || found < size || query.Limit > 0 {
			return err
		}
		sql = t.nextPage
		resumeAfter = values{}.fields(&last, t.sorted)
		if !t.hasTiers { // so that the index is entered there
			query.High = last.Score
		}
	}
}

func (t *boardTable) scanArguments(query leaderboard.Query) values {
	args := values{}.fields(&leaderboard.Row{Board: query.Board, Player: query.Player}, t.fixed)
	if t.hasTiers {
		args = args.ints(query.Tiers)
	}
	if len(t.Order) > 0 {
		args = args.int(query.Low).int(query.High)
	}
	return args
}
