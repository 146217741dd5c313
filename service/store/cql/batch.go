package cql

import (
	"context"
	"encoding/binary"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"grind/service/xp"
	"grind/units"
)

// batch implements xp.Batch. It sends the rows of each partition as one unlogged CQL batch, which the server
// applies as a single mutation, and exempts from its limits on the size of batches.
type batch struct {
	*sender

	putGrant, putCheckpoint, putRollup, putLevel, increment string
}

// NewBatch starts a batch, whose rows are written as they are added: all of one Commit must be of one slice.
func (s *Server) NewBatch(ctx context.Context) xp.Batch {
	stamped := func(request xp.Request) string { return s.statements[request][0] + " USING TIMESTAMP ?" }
	return &batch{
		sender: s.newSender(ctx), putGrant: stamped(xp.RequestAppendGrant),
		putCheckpoint: stamped(xp.RequestPutCheckpoint), putRollup: stamped(xp.RequestPutRollup),
		// These two take the server's time, as compare-and-set and counters must.
		putLevel:  strings.TrimSuffix(s.statements[xp.RequestSwapLevel][0], " IF NOT EXISTS"),
		increment: s.statements[xp.RequestIncrement][0],
	}
}

func (b *batch) Add(variant, _ int, player string, changes xp.Changes) error {
	// A row is stamped with its own time, or the start of the slice if it came late.
	written := func(t units.Time) int64 { return stamp(min(max(t, changes.First), changes.Last)) }
	grants := b.grantEntries(player, changes.Grants, written)
	for _, k := range b.server.keyspaces {
		if k.Requests.KeepsLedger() {
			b.send(k, gocql.UnloggedBatch, grants)
		}
	}

	k := b.server.keyspaces[variant]
	b.send(k, gocql.UnloggedBatch, entries(b.putCheckpoint, changes.Checkpoints, func(c xp.Checkpoint) []any {
		return append(checkpointValues(player, c), written(c.At))
	}))
	b.send(k, gocql.UnloggedBatch, entries(b.putLevel, changes.Levels, func(row xp.LevelRow) []any {
		return []any{player, row.Mini, row.Level, row.XP, row.Percent}
	}))
	b.send(k, gocql.CounterBatch, entries(b.increment, changes.Increments, func(total xp.Total) []any {
		return []any{total.XP, player, total.Mini}
	}))
	if rollup := changes.Rollup; rollup != nil {
		b.send(k, gocql.UnloggedBatch, []gocql.BatchEntry{
			{Stmt: b.putRollup, Args: []any{player, int64(rollup.Cut), mapOf(rollup.Totals), stamp(changes.Last)}},
		})
	}
	return context.Cause(b.ctx)
}

// grantEntries encodes a partition's values into one buffer. Grants are nearly all of a load, and the driver's own
// encoding allocates twice for each value.
func (b *batch) grantEntries(player string, grants []xp.Grant, written func(units.Time) int64) []gocql.BatchEntry {
	const columns, usualBytes = 6, 64
	rows := make([]gocql.BatchEntry, len(grants))
	values := make([]encoded, 0, columns*len(grants))
	args := make([]any, columns*len(grants))
	buffer := make([]byte, 0, usualBytes*len(grants))
	key := encoded(player)
	for i := range grants {
		g, start := &grants[i], len(buffer)
		for _, number := range [...]int64{int64(g.Time), g.Amount, written(g.Time)} {
			buffer = binary.BigEndian.AppendUint64(buffer, uint64(number))
		}
		buffer = append(append(buffer, g.ID[:]...), g.Mini...)
		row := buffer[start:]
		values = append(values, key, row[:8], row[24:40], row[40:], row[8:16], row[16:24])
		rows[i] = gocql.BatchEntry{Stmt: b.putGrant, Args: args[i*columns:][:columns]}
	}
	for i := range values {
		args[i] = &values[i]
	}
	return rows
}

func entries[Row xp.Checkpoint | xp.LevelRow | xp.Total](
	statement string, rows []Row, values func(Row) []any,
) []gocql.BatchEntry {
	all := make([]gocql.BatchEntry, len(rows))
	for i, row := range rows {
		all[i] = gocql.BatchEntry{Stmt: statement, Args: values(row)}
	}
	return all
}
