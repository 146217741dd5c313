package postgres

import (
	"context"

	"grind/service/leaderboard"
)

func newRankedTable() *boardTable {
	key := []leaderboard.Column{
		{Name: "track", Field: leaderboard.TrackField}, {Name: "mode", Field: leaderboard.ModeField},
		{Name: "player", Field: leaderboard.PlayerField},
	}
	score := []leaderboard.Column{{Name: "score", Field: leaderboard.ScoreField}}
	t := &boardTable{fields: append(key, score...), table: &table{
		name: "ranked", comment: "Each player's best score on a board", key: columnsOf(key), rest: columnsOf(score),
		index:  "track, mode, score DESC, player",
		update: "score = excluded.score WHERE excluded.score > ranked.score",
	}}
	t.putRow = t.put()
	return t
}

const (
	selectRange = "SELECT player, score FROM ranked WHERE track = $1 AND mode = $2 " +
		"ORDER BY score DESC, player OFFSET $3 LIMIT $4"

	// selectNeighbours is one statement, so that the count and the rows come from one snapshot.
	selectNeighbours = `SELECT ahead.players, near.player, near.score
FROM ranked me,
LATERAL (SELECT count(*) AS players FROM ranked
  WHERE track = $1 AND mode = $2 AND score >= me.score AND (score > me.score OR player < $3)) ahead,
LATERAL (
  (SELECT player, score FROM ranked
    WHERE track = $1 AND mode = $2 AND score >= me.score AND (score > me.score OR player < $3)
    ORDER BY score, player DESC LIMIT $4)
  UNION ALL
  (SELECT player, score FROM ranked
    WHERE track = $1 AND mode = $2 AND score <= me.score AND (score < me.score OR player >= $3)
    ORDER BY score DESC, player LIMIT $4 + 1)) near
WHERE me.track = $1 AND me.mode = $2 AND me.player = $3
ORDER BY near.score DESC, near.player`
)

func boardKey(board leaderboard.Board) values { return values{}.text(board.Track).text(board.Mode) }

func (b boards) KeepBest(ctx context.Context, board leaderboard.Board, player string, score int64) error {
	return b.Put(ctx, leaderboard.Ranked, leaderboard.Row{Board: board, Player: player, Score: score})
}

func (b boards) Range(
	ctx context.Context, board leaderboard.Board, skip, limit int,
) (entries []leaderboard.Entry, err error) {
	err = b.query(ctx, selectRange, boardKey(board).int(int64(skip)).int(int64(limit)), func(r *row) {
		entries = append(entries, leaderboard.Entry{Rank: skip + len(entries) + 1, Player: r.text(), Score: r.int()})
	})
	return entries, err
}

func (b boards) Neighbours(
	ctx context.Context, board leaderboard.Board, player string, reach int,
) (entries []leaderboard.Entry, err error) {
	err = b.query(ctx, selectNeighbours, boardKey(board).text(player).int(int64(reach)), func(r *row) {
		notShown := max(int(r.int())-reach, 0)
		entries = append(entries,
			leaderboard.Entry{Rank: notShown + len(entries) + 1, Player: r.text(), Score: r.int()})
	})
	return entries, err
}
