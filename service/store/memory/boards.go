package memory

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math"
	"strings"

	"grind/service/leaderboard"
)

// Boards implements leaderboard.Tables. Like Cassandra before it purges them, it keeps a tombstone for each deleted
// row, and a scan steps over those in its way. It takes no lock, and belongs to one goroutine.
type Boards struct {
	// Tombstones counts those that scans have met.
	Tombstones int64

	tables         [leaderboard.TableCount]boardTable
	players, modes nameTable
	inOrder        []*Partition
	operation      uint32
	period         int
	scanned        leaderboard.Row // lent to each scan's visitor
}

// boardTable is one table's partitions.
type boardTable struct {
	// Whether the partition's key has the mode and the player, and whether the order has the score and the id.
	byMode, byPlayer, hasScore, hasID bool

	boards map[leaderboard.Board]*boardPartitions
	latest *boardPartitions // which the next request nearly always wants again
}

// boardPartitions is the partitions that one table has for one board, or for one track.
type boardPartitions struct {
	store *Boards
	table leaderboard.Table
	board leaderboard.Board
	byKey map[partitionKey]*Partition
}

// partitionKey is the number of a player's name, or else a tier: no table is partitioned by both.
type partitionKey int64

// Partition is rows that lie together. A board may have one for each of a million players.
type Partition struct {
	cells         cellList
	owner         *boardPartitions
	key           partitionKey
	live, dead    uint32
	operations    [2]uint32
	lastOperation uint32
	changed       bool
}

// NewBoards returns empty tables.
func NewBoards() *Boards {
	b := &Boards{players: newNameTable(), modes: newNameTable()}
	for table := range leaderboard.TableCount {
		layout := table.Layout()
		b.tables[table] = boardTable{
			byMode:   leaderboard.Has(layout.Partition, leaderboard.ModeField),
			byPlayer: leaderboard.Has(layout.Partition, leaderboard.PlayerField),
			hasScore: leaderboard.Has(layout.Order, leaderboard.ScoreField),
			hasID:    leaderboard.Has(layout.Order, leaderboard.IDField),
		}
	}
	return b
}

// Begin starts an operation, which counts once in each partition that it touches, under the period 0 or 1.
func (b *Boards) Begin(period int) {
	b.operation++
	b.period = period
}

// Pause counts no request as an operation's until the next Begin.
func (b *Boards) Pause() { b.period = paused }

const paused = -1

func (b *Boards) touch(p *Partition) {
	if p.lastOperation != b.operation && b.period != paused {
		p.lastOperation = b.operation
		p.operations[b.period]++
	}
}

// partitionsOf returns nil for a board that has no row in the table.
func (t *boardTable) partitionsOf(board leaderboard.Board) *boardPartitions {
	if t.latest == nil || t.latest.board != board {
		t.latest = t.boards[board]
	}
	return t.latest
}

func (t *boardTable) keyOf(player nameNumber, tier int64) partitionKey {
	if t.byPlayer {
		return partitionKey(player)
	}
	return partitionKey(tier)
}

// Put implements leaderboard.Tables.
func (b *Boards) Put(_ context.Context, table leaderboard.Table, row leaderboard.Row) error {
	b.set(table, &row, changedFlag)
	return nil
}

// Delete implements leaderboard.Tables.
func (b *Boards) Delete(_ context.Context, table leaderboard.Table, row leaderboard.Row) error {
	b.set(table, &row, changedFlag|deletedFlag)
	return nil
}

func (b *Boards) set(table leaderboard.Table, row *leaderboard.Row, flags uint32) {
	t := &b.tables[table]
	c := cell{score: row.Score, player: b.players.add(row.Player), modeAndFlags: flags}
	board := row.Board
	if !t.byMode {
		board.Mode = ""
		c.modeAndFlags |= uint32(b.modes.add(row.Mode)) << flagBits
	}
	if t.hasID {
		c.payload = [2]uint64{binary.BigEndian.Uint64(row.ID[:]), binary.BigEndian.Uint64(row.ID[8:])}
	} else {
		c.payload[0] = uint64(row.Value)
	}

	p := b.openPartition(table, board, t.keyOf(c.player, row.Tier))
	b.touch(p)
	p.changed = true
	old, existed := p.cells.set(c, func(other *cell) int { return b.compareTied(t, other, &c) })
	if existed {
		*p.counterOf(&old)--
	}
	*p.counterOf(&c)++
}

func (p *Partition) counterOf(c *cell) *uint32 {
	if c.isDeleted() {
		return &p.dead
	}
	return &p.live
}

// openPartition makes the partition if it is not there.
func (b *Boards) openPartition(table leaderboard.Table, board leaderboard.Board, key partitionKey) *Partition {
	t := &b.tables[table]
	owner := t.partitionsOf(board)
	if owner == nil {
		if t.boards == nil {
			t.boards = map[leaderboard.Board]*boardPartitions{}
		}
		owner = &boardPartitions{b, table, board, map[partitionKey]*Partition{}}
		t.boards[board] = owner
	}
	p := owner.byKey[key]
	if p == nil {
		p = &Partition{owner: owner, key: key}
		owner.byKey[key] = p
		b.inOrder = append(b.inOrder, p)
	}
	return p
}

// compareTied orders two cells that have the same score.
func (b *Boards) compareTied(t *boardTable, x, y *cell) int {
	switch {
	case x.player != y.player:
		return strings.Compare(b.players.names[x.player], b.players.names[y.player])
	case x.mode() != y.mode():
		return strings.Compare(b.modes.names[x.mode()], b.modes.names[y.mode()])
	case t.hasID:
		return cmp.Or(cmp.Compare(x.payload[0], y.payload[0]), cmp.Compare(x.payload[1], y.payload[1]))
	}
	return 0
}

// fill sets the fields of a row that a cell holds.
func (b *Boards) fill(row *leaderboard.Row, t *boardTable, c *cell) {
	row.Score = c.score
	row.Player = b.players.names[c.player]
	if !t.byMode {
		row.Mode = b.modes.names[c.mode()]
	}
	if t.hasID {
		binary.BigEndian.PutUint64(row.ID[:], c.payload[0])
		binary.BigEndian.PutUint64(row.ID[8:], c.payload[1])
	} else {
		row.Value = int64(c.payload[0])
	}
}

// Scan implements leaderboard.Tables.
func (b *Boards) Scan(
	_ context.Context, table leaderboard.Table, query leaderboard.Query, visit func(*leaderboard.Row) bool,
) error {
	t := &b.tables[table]
	owner := t.partitionsOf(query.Board)
	player, known := b.players.find(query.Player)
	if owner == nil || !known {
		return nil
	}
	tiers := query.Tiers
	if tiers == nil {
		tiers = []int64{0}
	}
	if !t.hasScore {
		query.Low, query.High = 0, math.MaxInt64
	}
	b.scanned = leaderboard.Row{Board: query.Board}
	for _, tier := range tiers {
		if p := owner.byKey[t.keyOf(player, tier)]; p != nil && !b.scanPartition(t, p, &query, visit) {
			break
		}
	}
	return nil
}

// scanPartition counts the query's limit down, and reports whether more rows are wanted.
func (b *Boards) scanPartition(
	t *boardTable, p *Partition, query *leaderboard.Query, visit func(*leaderboard.Row) bool,
) bool {
	b.touch(p)
	firstLeaf, skip := p.cells.seek(query.High)
	for _, f := range p.cells[firstLeaf:] {
		for i := skip; i < len(f.cells); i++ {
			c := &f.cells[i]
			if c.score < query.Low {
				return true
			}
			if c.isDeleted() {
				b.Tombstones++
				continue
			}
			b.fill(&b.scanned, t, c)
			query.Limit--
			if !visit(&b.scanned) || query.Limit == 0 {
				return false
			}
		}
		skip = 0
	}
	return true
}

// Partitions returns them all, oldest first.
func (b *Boards) Partitions() []*Partition { return b.inOrder }

// Table is the one that the partition is in.
func (p *Partition) Table() leaderboard.Table { return p.owner.table }

// Name returns a row with only the fields of the partition's key.
func (p *Partition) Name() leaderboard.Row {
	b := p.owner.store
	if b.tables[p.Table()].byPlayer {
		return leaderboard.Row{Board: p.owner.board, Player: b.players.names[p.key]}
	}
	return leaderboard.Row{Board: p.owner.board, Tier: int64(p.key)}
}

// Live is how many rows the partition holds.
func (p *Partition) Live() int64 { return int64(p.live) }

// Dead is how many tombstones the partition holds.
func (p *Partition) Dead() int64 { return int64(p.dead) }

// Operations counts those that have touched the partition in the period 0 or 1.
func (p *Partition) Operations(period int) int64 { return int64(p.operations[period]) }

// Rows lends the live ones, in order.
func (p *Partition) Rows() iter.Seq[*leaderboard.Row] {
	return func(yield func(*leaderboard.Row) bool) {
		b := p.owner.store
		row := p.Name()
		for c := range p.cells.all() {
			b.fill(&row, &b.tables[p.Table()], c)
			if !c.isDeleted() && !yield(&row) {
				return
			}
		}
	}
}

// TakeChanges passes on each row that has been put or deleted since the last call, partition by partition.
func (b *Boards) TakeChanges(take func(table leaderboard.Table, row leaderboard.Row, deleted bool) error) error {
	for _, p := range b.inOrder {
		if !p.changed {
			continue
		}
		p.changed = false
		row := p.Name()
		for c := range p.cells.all() {
			if !c.isChanged() {
				continue
			}
			c.modeAndFlags &^= changedFlag
			b.fill(&row, &b.tables[p.Table()], c)
			if err := take(p.Table(), row, c.isDeleted()); err != nil {
				return err
			}
		}
	}
	return nil
}
