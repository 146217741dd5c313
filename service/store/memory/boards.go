package memory

import (
	"bytes"
	"context"
	"iter"
	"math"

	"github.com/google/uuid"
	"github.com/tidwall/btree"

	"grind/service/leaderboard"
)

// Boards implements leaderboard.Tables. Like Cassandra before it purges them, it keeps a tombstone for each deleted
// row, and a scan steps over those in its way. It takes no lock, and belongs to one goroutine.
type Boards struct {
	// Tombstones counts those that scans have met.
	Tombstones int64

	keys       [leaderboard.TableCount]keyShape
	partitions map[partitionKey]*Partition
	inOrder    []*Partition
	operation  int64
	period     int
}

// keyShape says which of the fields that may be in either part of a key are in the partition's.
type keyShape struct{ mode, player, scored bool }

type partitionKey struct {
	table leaderboard.Table
	leaderboard.Board
	player string
	tier   int64
}

// Partition is rows that lie together.
type Partition struct {
	Table leaderboard.Table
	Name  leaderboard.Row // with only the fields of the partition's key
	Live  int64
	// Operations counts those that have touched it, in each of two periods.
	Operations [2]int64

	cells         *btree.BTreeG[cell]
	lastOperation int64
	changed       bool
}

type cell struct {
	score, value     int64
	player, mode     string
	id               uuid.UUID
	deleted, changed bool
}

func (a cell) before(b cell) bool {
	switch {
	case a.score != b.score:
		return a.score > b.score
	case a.player != b.player:
		return a.player < b.player
	case a.mode != b.mode:
		return a.mode < b.mode
	}
	return bytes.Compare(a.id[:], b.id[:]) < 0
}

func (a *cell) fill(row *leaderboard.Row) {
	row.Score = a.score
	row.Value = a.value
	row.Player = a.player
	row.Mode = a.mode
	row.ID = a.id
}

// NewBoards returns empty tables.
func NewBoards() *Boards {
	b := &Boards{partitions: map[partitionKey]*Partition{}}
	for table := range leaderboard.TableCount {
		layout := table.Layout()
		b.keys[table] = keyShape{
			mode:   leaderboard.Has(layout.Partition, leaderboard.ModeField),
			player: leaderboard.Has(layout.Partition, leaderboard.PlayerField),
			scored: leaderboard.Has(layout.Order, leaderboard.ScoreField),
		}
	}
	return b
}

// Begin starts an operation, which counts once in each partition that it touches, under the period 0 or 1.
func (b *Boards) Begin(period int) { b.operation, b.period = b.operation+1, period }

// Pause counts no request as an operation's until the next Begin.
func (b *Boards) Pause() { b.period = paused }

const paused = -1

func (b *Boards) touch(p *Partition) {
	if p.lastOperation != b.operation && b.period != paused {
		p.lastOperation = b.operation
		p.Operations[b.period]++
	}
}

// Put implements leaderboard.Tables.
func (b *Boards) Put(_ context.Context, table leaderboard.Table, row leaderboard.Row) error {
	b.set(table, &row, false)
	return nil
}

// Delete implements leaderboard.Tables.
func (b *Boards) Delete(_ context.Context, table leaderboard.Table, row leaderboard.Row) error {
	b.set(table, &row, true)
	return nil
}

func (b *Boards) set(table leaderboard.Table, row *leaderboard.Row, deleted bool) {
	key := partitionKey{table: table, Board: row.Board, tier: row.Tier}
	if !b.keys[table].mode {
		key.Mode = ""
	}
	if b.keys[table].player {
		key.player = row.Player
	}
	p := b.partitions[key]
	if p == nil {
		p = &Partition{
			Table: table, Name: leaderboard.Row{Board: key.Board, Player: key.player, Tier: key.tier},
			cells: btree.NewBTreeGOptions(cell.before, btree.Options{NoLocks: true}),
		}
		b.partitions[key], b.inOrder = p, append(b.inOrder, p)
	}
	b.touch(p)
	old, existed := p.cells.Set(cell{row.Score, row.Value, row.Player, row.Mode, row.ID, deleted, true})
	if existed && !old.deleted {
		p.Live--
	}
	p.changed = true
	if !deleted {
		p.Live++
	}
}

// Scan implements leaderboard.Tables.
func (b *Boards) Scan(
	_ context.Context, table leaderboard.Table, query leaderboard.Query, visit func(*leaderboard.Row) bool,
) error {
	tiers, left, wanted := query.Tiers, query.Limit, true
	if tiers == nil {
		tiers = []int64{0}
	}
	if !b.keys[table].scored {
		query.Low, query.High = 0, math.MaxInt64
	}
	var row leaderboard.Row
	for i := 0; i < len(tiers) && wanted; i++ {
		p := b.partitions[partitionKey{table, query.Board, query.Player, tiers[i]}]
		if p == nil {
			continue
		}
		b.touch(p)
		p.cells.Ascend(cell{score: query.High}, func(c cell) bool {
			switch {
			case c.score < query.Low:
				return false
			case c.deleted:
				b.Tombstones++
				return true
			}
			c.fill(&row)
			left--
			wanted = visit(&row) && left != 0
			return wanted
		})
	}
	return nil
}

// Partitions returns them all, oldest first.
func (b *Boards) Partitions() []*Partition { return b.inOrder }

// Dead is how many tombstones the partition holds.
func (p *Partition) Dead() int64 { return int64(p.cells.Len()) - p.Live }

// Rows returns the live ones, in order.
func (p *Partition) Rows() iter.Seq[*leaderboard.Row] {
	return func(yield func(*leaderboard.Row) bool) {
		row := p.Name
		p.cells.Scan(func(c cell) bool {
			c.fill(&row)
			return c.deleted || yield(&row)
		})
	}
}

// TakeChanges passes on each row that has been put or deleted since the last call, partition by partition.
func (b *Boards) TakeChanges(take func(table leaderboard.Table, row leaderboard.Row, deleted bool) error) (err error) {
	for _, p := range b.inOrder {
		if !p.changed {
			continue
		}
		p.changed = false
		row := p.Name
		p.cells.WalkMut(func(cells []cell) bool { // which lends the tree's own memory
			for i := 0; i < len(cells) && err == nil; i++ {
				if c := &cells[i]; c.changed {
					c.fill(&row)
					c.changed, err = false, take(p.Table, row, c.deleted)
				}
			}
			return err == nil
		})
	}
	return err
}
