package valkey

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	driver "github.com/valkey-io/valkey-go"

	"grind/service/leaderboard"
	"grind/service/store"
)

// A sorted set breaks ties by the bytes of its members, rising. Read from the top with REV, it would break them
// falling, which is the reverse of a board's order. So it holds each score negated, and is read from its start. A
// float64 holds every score up to leaderboard.MaxScore exactly.

const boardKeys = `board:TRACK/MODE   a sorted set of players, each with minus their best score
submission:ID      a string: one submission
plays:PLAYER       a sorted set of their submissions, by the time of each`

// neighboursScript finds a rank and reads around it in one step, so that the player cannot move in between.
const neighboursScript = `local rank = redis.call('ZRANK', KEYS[1], ARGV[1])
if not rank then return false end
local first = math.max(rank - ARGV[2], 0)
return {first, redis.call('ZRANGE', KEYS[1], first, rank + ARGV[2], 'WITHSCORES')}`

func boardQueries() []store.Query {
	return []store.Query{
		{For: "write", Text: "SET submission:ID SUBMISSION"},
		{For: "write", Text: "ZADD plays:PLAYER PLAYED_AT SUBMISSION"},
		{For: "write", Text: "ZADD board:TRACK/MODE LT -SCORE PLAYER"},
		{For: "read", Text: "ZRANGE board:TRACK/MODE FIRST LAST WITHSCORES"},
		{For: "read", Text: "ZRANK board:TRACK/MODE PLAYER WITHSCORE"},
		{For: "read", Text: "EVALSHA_RO of:\n" + neighboursScript},
		{For: "read", Text: fmt.Sprintf("ZRANGE plays:PLAYER 0 %d REV", leaderboard.LastPlays-1)},
		{For: "read", Text: "GET submission:ID"},
	}
}

// boards implements leaderboard.Store and leaderboard.Ranking.
type boards struct {
	*keySpace
	neighbours *driver.Lua
}

// Boards returns one variant's sorted sets and log.
func (s *Server) Boards(variant int) leaderboard.Store {
	return boards{s.spaces[variant], driver.NewLuaScriptReadOnly(neighboursScript)}
}

// ExamineBoards has nothing to say: the server gives no account of a read's work.
func (*Server) ExamineBoards(context.Context, int, func(leaderboard.Store) error) (store.ReadCost, error) {
	return store.ReadCost{}, nil
}

func (k *keySpace) boardKey(board leaderboard.Board) string {
	return k.prefix + "board:" + url.PathEscape(board.Track) + "/" + board.Mode
}

func (k *keySpace) keepBest(board leaderboard.Board, player string, score int64) []string {
	return []string{"ZADD", k.boardKey(board), "LT", strconv.FormatInt(-score, 10), player}
}

// write sends one command that adds to the server's memory.
func (s *Server) write(ctx context.Context, words []string) error {
	if err := s.makeRoom(ctx, sizeOf(words)); err != nil {
		return err
	}
	return s.do(ctx, words...).Error()
}

func sizeOf(words []string) (bytes int) {
	for _, word := range words {
		bytes += len(word)
	}
	return bytes
}

func (b boards) KeepBest(ctx context.Context, board leaderboard.Board, player string, score int64) error {
	return b.write(ctx, b.keepBest(board, player, score))
}

// Range asks for a long stretch in pages, since the server does nothing else while it answers.
func (b boards) Range(
	ctx context.Context, board leaderboard.Board, skip, limit int,
) (entries []leaderboard.Entry, _ error) {
	key := b.boardKey(board)
	for {
		first := skip + len(entries)
		wanted := min(limit-len(entries), store.PageRows)
		page, err := b.do(ctx, "ZRANGE", key, strconv.Itoa(first), strconv.Itoa(first+wanted-1), "WITHSCORES").ToArray()
		if err == nil {
			entries, err = appendEntries(entries, first, page)
		}
		if err != nil || len(page)/2 < wanted || len(entries) == limit {
			return entries, err
		}
	}
}

// appendEntries takes members and their scores in turn, of which the first has so many above it.
func appendEntries(
	entries []leaderboard.Entry, above int, reply []driver.ValkeyMessage,
) ([]leaderboard.Entry, error) {
	if entries == nil && len(reply) > 0 {
		entries = make([]leaderboard.Entry, 0, len(reply)/2)
	}
	for i := 0; i+1 < len(reply); i += 2 {
		player, playerErr := reply[i].ToString()
		negated, scoreErr := reply[i+1].AsFloat64()
		if err := errors.Join(playerErr, scoreErr); err != nil {
			return nil, err
		}
		entries = append(entries, leaderboard.Entry{Rank: above + i/2 + 1, Player: player, Score: -int64(negated)})
	}
	return entries, nil
}

func (b boards) Neighbours(
	ctx context.Context, board leaderboard.Board, player string, reach int,
) ([]leaderboard.Entry, error) {
	if reach == 0 {
		return b.ownEntry(ctx, board, player)
	}
	reply := b.neighbours.Exec(ctx, b.client, []string{b.boardKey(board)}, []string{player, strconv.Itoa(reach)})
	above, rest, err := splitRank(reply)
	if rest == nil {
		return nil, err
	}
	members, err := rest.ToArray()
	if err != nil {
		return nil, err
	}
	return appendEntries(nil, above, members)
}

func (b boards) ownEntry(ctx context.Context, board leaderboard.Board, player string) ([]leaderboard.Entry, error) {
	above, score, err := splitRank(b.do(ctx, "ZRANK", b.boardKey(board), player, "WITHSCORE"))
	if score == nil {
		return nil, err
	}
	negated, err := score.AsFloat64()
	return []leaderboard.Entry{{Rank: above + 1, Player: player, Score: -int64(negated)}}, err
}

// splitRank reads a reply that is a rank from 0 and one thing more. That is nil if the player is not on the board.
func splitRank(reply driver.ValkeyResult) (above int, rest *driver.ValkeyMessage, _ error) {
	pair, err := reply.ToArray()
	switch {
	case driver.IsValkeyNil(err):
		return 0, nil, nil
	case err != nil:
		return 0, nil, err
	case len(pair) != 2:
		return 0, nil, fmt.Errorf("a rank came with %d values, and not 2", len(pair))
	}
	rank, err := pair[0].AsInt64()
	if err != nil {
		return 0, nil, err
	}
	return int(rank), &pair[1], nil
}

// errNoTables is for a program that has not asked the driver what the store can do.
var errNoTables = errors.New("this store has sorted sets, and no tables of sorted rows")

func (boards) Put(context.Context, leaderboard.Table, leaderboard.Row) error { return errNoTables }

func (boards) Delete(context.Context, leaderboard.Table, leaderboard.Row) error { return errNoTables }

func (boards) Scan(context.Context, leaderboard.Table, leaderboard.Query, func(*leaderboard.Row) bool) error {
	return errNoTables
}
