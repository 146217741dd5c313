package memory

import (
	"context"
	"slices"

	"grind/service/leaderboard"
)

// KeepBest implements leaderboard.Ranking. The entry that it replaces leaves no tombstone.
func (b *Boards) KeepBest(_ context.Context, board leaderboard.Board, player string, score int64) error {
	p := b.openPartition(leaderboard.Ranked, board, 0)
	b.touch(p)
	number := b.players.add(player)
	if best, isOnBoard := p.owner.bests[number]; isOnBoard {
		if best >= score {
			return nil
		}
		p.cells.remove(b.positionOf(p, player, best))
		p.live--
	}
	if p.owner.bests == nil {
		p.owner.bests = map[nameNumber]int64{}
	}
	p.owner.bests[number] = score
	b.set(leaderboard.Ranked, &leaderboard.Row{Board: board, Player: player, Score: score}, changedFlag)
	return nil
}

// Range implements leaderboard.Ranking.
func (b *Boards) Range(_ context.Context, board leaderboard.Board, skip, limit int) ([]leaderboard.Entry, error) {
	p := b.rankedPartition(board)
	if p == nil {
		return nil, nil
	}
	b.touch(p)
	var entries []leaderboard.Entry
	above := 0 // the cells in earlier leaves
	for _, f := range p.cells {
		for i := max(skip-above, 0); i < len(f.cells); i++ {
			if len(entries) == limit {
				return entries, nil
			}
			c := &f.cells[i]
			entries = append(entries,
				leaderboard.Entry{Rank: above + i + 1, Player: b.players.names[c.player], Score: c.score})
		}
		above += len(f.cells)
	}
	return entries, nil
}

// Neighbours implements leaderboard.Ranking.
func (b *Boards) Neighbours(
	ctx context.Context, board leaderboard.Board, player string, reach int,
) ([]leaderboard.Entry, error) {
	p := b.rankedPartition(board)
	number, isKnown := b.players.find(player)
	if p == nil || !isKnown {
		return nil, nil
	}
	best, isOnBoard := p.owner.bests[number]
	if !isOnBoard {
		return nil, nil
	}
	leafIndex, above := b.positionOf(p, player, best)
	for _, f := range p.cells[:leafIndex] {
		above += len(f.cells)
	}
	skip := max(above-reach, 0)
	return b.Range(ctx, board, skip, above-skip+1+reach)
}

// rankedPartition returns nil for a board that nobody is on.
func (b *Boards) rankedPartition(board leaderboard.Board) *Partition {
	if owner := b.tables[leaderboard.Ranked].partitionsOf(board); owner != nil {
		return owner.byKey[0]
	}
	return nil
}

// positionOf finds the cell of a player who is on the board with that score.
func (b *Boards) positionOf(p *Partition, player string, score int64) (leafIndex, cellIndex int) {
	return p.cells.search(score, func(other *cell) bool { return b.players.names[other.player] < player })
}

// remove takes out the cell at a position.
func (l *cellList) remove(leafIndex, cellIndex int) {
	cells := slices.Delete((*l)[leafIndex].cells, cellIndex, cellIndex+1)
	if len(cells) == 0 {
		*l = slices.Delete(*l, leafIndex, leafIndex+1)
		return
	}
	(*l)[leafIndex] = newLeaf(cells)
}
