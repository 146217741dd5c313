package boardsim

import (
	"fmt"

	"github.com/zeebo/xxh3"

	"grind/service/leaderboard"
	"grind/sim/answers"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/units"
)

// boardAnswer is some entries of a board, as a player saw them.
type boardAnswer struct {
	entries []leaderboard.Entry
	reader  string
}

// boardDigest is as much of such an answer as is kept. The reader's own rank is 0 if it does not list them.
type boardDigest struct{ entries, hash, ownRank, ownScore int64 }

func (a boardAnswer) digest() boardDigest {
	d := boardDigest{entries: int64(len(a.entries))}
	var hash uint64
	for _, e := range a.entries {
		const odd = 0x9e3779b97f4a7c15 // so that no change of a rank or a score cancels out
		hash = xxh3.HashStringSeed(e.Player, (hash+uint64(e.Rank))*odd+uint64(e.Score))
		if e.Player == a.reader && d.ownRank == 0 {
			d.ownRank = int64(e.Rank)
			d.ownScore = e.Score
		}
	}
	d.hash = int64(hash)
	return d
}

// AppendTo implements answers.Answer.
func (a boardAnswer) AppendTo(record []byte) []byte {
	d := a.digest()
	return answers.AppendNumbers(record, d.entries, d.hash, d.ownRank, d.ownScore)
}

func recordedBoard(read *answers.Read) boardDigest {
	in := answers.Decoder(read.Answer)
	return boardDigest{entries: in.Number(), hash: in.Number(), ownRank: in.Number(), ownScore: in.Number()}
}

// boardTruth implements answers.Truth for one board.
type boardTruth struct {
	workload *Workload
	board    int
	ranking  oracle.Ranking
	// isShared is set if other workers write to the board meanwhile, at moments that this one cannot know.
	isShared bool
}

func (w *Workload) boardTruthBefore(board int, before func(player int) units.Time) (answers.Truth, error) {
	t := &boardTruth{workload: w, board: board, ranking: oracle.NewRanking()}
	loadedTo, end := w.WindowSpan()
	for p, err := range w.plays.between(board, units.Beginning, end) {
		switch {
		case err != nil:
			return nil, err
		case p.at < loadedTo, w.writes(p.player) && p.at < before(int(p.player)-w.firstPlayer):
			t.ranking.Play(w.names[p.player], p.score)
		case !w.writes(p.player):
			t.isShared = true
		}
	}
	return t, nil
}

func (t *boardTruth) Add(d traffic.Addressed) {
	p, _ := t.workload.playOf(t.workload.amongAll(d.Player), &d.Delivery)
	t.ranking.Play(t.workload.names[p.player], p.score)
}

func (t *boardTruth) Clone() answers.Truth {
	return &boardTruth{t.workload, t.board, t.ranking.Clone(), t.isShared}
}

func (t *boardTruth) expected(read *answers.Read) boardDigest {
	a := boardAnswer{reader: t.workload.Source.Name(read.About.Player)}
	switch read.N % kindsOfRead {
	case readTop:
		a.entries = t.ranking.Page(0, leaderboard.Top)
	case readRank:
		a.entries = t.ranking.Around(a.reader, 0)
	case readAround:
		a.entries = t.ranking.Around(a.reader, leaderboard.Reach)
	}
	return a.digest()
}

func (t *boardTruth) Check(read *answers.Read) answers.Verdict {
	shown := recordedBoard(read)
	expected := t.expected(read)
	// The reader's own score is the one thing that no other worker can change.
	isOwnScoreWrong := read.N%kindsOfRead != readTop && shown.ownScore != expected.ownScore
	if shown != expected && t.isShared && !isOwnScoreWrong {
		return answers.Unknown
	}
	return answers.VerdictOf(shown == expected)
}

func (t *boardTruth) Explain(read *answers.Read) string {
	shown := recordedBoard(read)
	expected := t.expected(read)
	start := t.workload.Source.Name(read.About.Player) + " was shown"
	board := subjectOf(t.workload.boards[t.board])
	switch {
	case shown.ownRank == 0 && expected.ownRank > 0:
		return fmt.Sprintf("%s no entry of their own on %s, and had rank %d.", start, board, expected.ownRank)
	case shown.ownRank != expected.ownRank && expected.ownRank > 0,
		shown.ownScore != expected.ownScore && shown.ownRank == expected.ownRank:
		return fmt.Sprintf("%s rank %d with %d points on %s, and had rank %d with %d.", start, shown.ownRank,
			shown.ownScore, board, expected.ownRank, expected.ownScore)
	case shown.entries != expected.entries:
		return fmt.Sprintf("%s %d entries of %s, and should have seen %d.", start, shown.entries, board,
			expected.entries)
	}
	return fmt.Sprintf("%s entries of %s whose players, scores or ranks were not the board's.", start, board)
}
