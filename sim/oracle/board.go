package oracle

import (
	"bytes"
	"cmp"
	"slices"

	"grind/service/leaderboard"
)

// Board is the truth about one: each player's best score.
type Board map[string]int64

// Play takes in a score.
func (b Board) Play(player string, score int64) {
	if best, played := b[player]; !played || score > best {
		b[player] = score
	}
}

// BoardFault is a way in which a board is wrong about a player.
type BoardFault int

// The values of BoardFault.
const (
	Duplicate   BoardFault = iota // they are on it more than once; this counts once for each such player
	Ghost                         // an entry is not their best
	MissingBest                   // no entry is
	OutOfOrder                    // an entry belongs before the one above it, or its rank is not its place
)

// Judge passes on every fault of a board as it was shown, with the score that is at fault.
func (b Board) Judge(shown []leaderboard.Entry, fault func(kind BoardFault, player string, score int64)) {
	type listing struct {
		entries int
		hasBest bool
	}
	listed := make(map[string]listing, len(b))
	for i, e := range shown {
		l := listed[e.Player]
		l.entries++
		if l.entries == 2 {
			fault(Duplicate, e.Player, e.Score)
		}
		if best, played := b[e.Player]; played && e.Score == best {
			l.hasBest = true
		} else {
			fault(Ghost, e.Player, e.Score)
		}
		if above := shown[max(i-1, 0)]; e.Rank != i+1 || e.Score > above.Score ||
			e.Score == above.Score && e.Player < above.Player {
			fault(OutOfOrder, e.Player, e.Score)
		}
		listed[e.Player] = l
	}
	for player, best := range b {
		if !listed[player].hasBest {
			fault(MissingBest, player, best)
		}
	}
}

// LastPlays returns what a player must see of their submissions, given every delivery of them. It reorders those.
func LastPlays(delivered []leaderboard.Submission) []leaderboard.Submission {
	slices.SortFunc(delivered, func(a, b leaderboard.Submission) int {
		return cmp.Or(cmp.Compare(b.PlayedAt, a.PlayedAt), bytes.Compare(b.ID[:], a.ID[:]))
	})
	distinct := slices.CompactFunc(delivered, func(a, b leaderboard.Submission) bool { return a.ID == b.ID })
	for i := range distinct {
		slices.Sort(distinct[i].Modifiers)
	}
	return distinct[:min(len(distinct), leaderboard.LastPlays)]
}
