package oracle

import (
	"sort"

	"github.com/tidwall/btree"

	"grind/service/leaderboard"
)

// Ranking is a Board in order, for judging many reads while scores go on arriving. It is not safe for concurrent use.
type Ranking struct {
	bests   *btree.Map[string, int64]
	ordered *btree.BTreeG[standing]
}

type standing struct {
	player string
	score  int64
}

func isAbove(a, b standing) bool {
	return a.score > b.score || a.score == b.score && a.player < b.player
}

// NewRanking returns that of an empty board.
func NewRanking() Ranking {
	return Ranking{new(btree.Map[string, int64]), btree.NewBTreeGOptions(isAbove, btree.Options{NoLocks: true})}
}

// Clone returns a copy that can be played on. It takes constant time.
func (r Ranking) Clone() Ranking { return Ranking{r.bests.Copy(), r.ordered.Copy()} }

// Play takes in a score.
func (r Ranking) Play(player string, score int64) {
	best, played := r.bests.Get(player)
	if played && score <= best {
		return
	}
	if played {
		r.ordered.Delete(standing{player, best})
	}
	r.bests.Set(player, score)
	r.ordered.Set(standing{player, score})
}

// Page returns up to limit entries, after the first skip.
func (r Ranking) Page(skip, limit int) (entries []leaderboard.Entry) {
	if first, exists := r.ordered.GetAt(skip); exists {
		r.ordered.Ascend(first, func(s standing) bool {
			entries = append(entries, leaderboard.Entry{
				Rank: skip + len(entries) + 1, Player: s.player, Score: s.score,
			})
			return len(entries) < limit
		})
	}
	return entries
}

// Around returns a player's entry with up to reach on each side, or none if they have not played.
func (r Ranking) Around(player string, reach int) []leaderboard.Entry {
	best, played := r.bests.Get(player)
	if !played {
		return nil
	}
	above := sort.Search(r.ordered.Len(), func(i int) bool {
		other, _ := r.ordered.GetAt(i)
		return !isAbove(other, standing{player, best})
	})
	skip := max(above-reach, 0)
	return r.Page(skip, above-skip+1+reach)
}
