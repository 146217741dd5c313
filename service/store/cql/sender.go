package cql

import (
	"context"
	"fmt"
	"slices"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"golang.org/x/sync/errgroup"

	"grind/service/redelivery"
)

const (
	// rowsInMutation keeps a mutation far below the commit log's limit, even with the longest names.
	rowsInMutation = 256
	// Each batch has so many in flight. A distant cluster needs many, to hide the network. One on this machine is
	// faster with few, which leave its compiler and its compaction some of the processors.
	inFlightToCluster, inFlightToContainers = 16, 3
)

// sender makes the requests of a bulk load, a few at a time. The first that fails ends its context.
type sender struct {
	server  *Server
	ctx     context.Context
	sending *errgroup.Group
	stamps  bool // with the real time, rather than leave that to the rows or the server
}

func (s *Server) newSender(ctx context.Context) *sender {
	b := &sender{server: s}
	b.sending, b.ctx = errgroup.WithContext(ctx)
	b.sending.SetLimit(inFlightToCluster)
	if s.containers != nil {
		b.sending.SetLimit(inFlightToContainers)
	}
	return b
}

// send waits for every copy, so that what is timed afterwards finds every row at any consistency.
func (b *sender) send(k *keyspace, kind gocql.BatchType, rows []gocql.BatchEntry) {
	for part := range slices.Chunk(rows, rowsInMutation) {
		b.sending.Go(func() error {
			attempt := func(ctx context.Context) error {
				mutation := k.session.Batch(kind).Consistency(gocql.All).DefaultTimestamp(b.stamps)
				mutation.Entries = part
				err := mutation.ExecContext(ctx)
				// A write that timed out may have landed, which matters only to a counter.
				if err != nil && kind != gocql.CounterBatch && b.server.IsTimeout(err) {
					return &redelivery.Transient{Err: err}
				}
				return err
			}
			if err := redelivery.Do(b.ctx, k.Namespace, attempt); err != nil {
				return fmt.Errorf("loading the keyspace %s: %w", k.Namespace, err)
			}
			return nil
		})
	}
}

func (b *sender) Close() error { return b.sending.Wait() }
