package cql

import (
	"context"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"grind/service/leaderboard"
)

// Many partitions hold one row, and a request each would be slow. A batch of several stays under the ten partitions
// and the five kilobytes at which the server warns.
const partitionsInBatch, rowsInMixedBatch = 10, 32

// boardBatch implements leaderboard.Batch.
type boardBatch struct {
	*sender
	tables  *boardTables
	pending map[destination]*mutations
}

// destination is a keyspace's rows of one kind.
type destination struct {
	*keyspace
	table string
}

type mutations struct {
	rows       []gocql.BatchEntry
	partitions int
	last       leaderboard.Row // the key of the latest partition
}

// NewBoardBatch starts a batch, whose rows are written as they are added.
func (s *Server) NewBoardBatch(ctx context.Context) leaderboard.Batch {
	b := &boardBatch{sender: s.newSender(ctx), tables: newBoardTables(), pending: map[destination]*mutations{}}
	b.stamps = true // by the same clock as the writes that follow
	return b
}

func (b *boardBatch) AddSubmission(s leaderboard.Submission) error {
	values := logValuesOf(s)
	for _, k := range b.server.keyspaces {
		b.queue(destination{k, putSubmission}, leaderboard.Row{ID: s.ID}, putSubmission, values)
		b.queue(destination{k, putPlay}, leaderboard.Row{Player: s.Player}, putPlay, values)
	}
	return context.Cause(b.ctx)
}

func (b *boardBatch) AddRow(variant int, table leaderboard.Table, row leaderboard.Row, deleted bool) error {
	t := &b.tables[table]
	partition := leaderboard.Row{Board: row.Board, Tier: row.Tier}
	if !leaderboard.Has(t.partition, leaderboard.ModeField) {
		partition.Mode = ""
	}
	if leaderboard.Has(t.partition, leaderboard.PlayerField) {
		partition.Player = row.Player
	}
	statement, columns := t.put, t.all
	if deleted {
		statement, columns = t.delete, t.key
	}
	b.queue(destination{b.server.keyspaces[variant], t.put}, partition, statement, cells(&row, columns))
	return context.Cause(b.ctx)
}

func (b *boardBatch) queue(to destination, partition leaderboard.Row, statement string, values []any) {
	m := b.pending[to]
	if m == nil {
		m = &mutations{}
		b.pending[to] = m
	}
	another := m.partitions == 0 || partition != m.last
	mixed := another || m.partitions > 1
	if len(m.rows) == rowsInMutation || mixed && len(m.rows) >= rowsInMixedBatch ||
		another && m.partitions == partitionsInBatch {
		b.send(to.keyspace, gocql.UnloggedBatch, m.rows)
		*m, another = mutations{}, true
	}
	if another {
		m.partitions, m.last = m.partitions+1, partition
	}
	m.rows = append(m.rows, gocql.BatchEntry{Stmt: statement, Args: values})
}

func (b *boardBatch) Close() error {
	for to, m := range b.pending {
		b.send(to.keyspace, gocql.UnloggedBatch, m.rows)
	}
	return b.sender.Close()
}
