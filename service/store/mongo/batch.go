package mongo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
	"golang.org/x/sync/errgroup"

	"grind/service/xp"
)

const (
	writesInRequest  = 4000
	requestsInFlight = 2
)

// batch implements xp.Batch with unordered bulk writes.
type batch struct {
	server  *Server
	ctx     context.Context
	sending *errgroup.Group
	pending map[destination][]driver.WriteModel
}

type destination struct {
	*database
	collection string
}

// NewBatch starts a batch, whose rows are written as they are added: all of one Commit must be of one slice.
func (s *Server) NewBatch(ctx context.Context) xp.Batch {
	b := &batch{server: s, pending: map[destination][]driver.WriteModel{}}
	b.sending, b.ctx = errgroup.WithContext(ctx)
	b.sending.SetLimit(requestsInFlight)
	return b
}

func (b *batch) Add(variant, _ int, player string, changes xp.Changes) error {
	for _, d := range b.server.databases {
		if d.KeepsLedger() {
			for _, grant := range changes.Grants {
				b.queue(destination{d, ledger}, &driver.InsertOneModel{Document: fromGrant(player, grant)})
			}
		}
	}

	d := b.server.databases[variant]
	upsert := func(u update) {
		b.queue(destination{d, u.collection}, &driver.UpdateOneModel{Filter: u.filter, Update: u.change, Upsert: &u.upsert})
	}
	for _, checkpoint := range changes.Checkpoints {
		// A job's run is in one slice, so no later one has another value for the key.
		b.queue(destination{d, checkpoints}, &driver.InsertOneModel{Document: fromCheckpoint(player, checkpoint)})
	}
	for _, row := range changes.Levels {
		upsert(set(levels, fromLevel(player, row)))
	}
	for _, total := range changes.Increments {
		upsert(increment(player, total))
	}
	if changes.Rollup != nil {
		upsert(set(rollups, fromRollup(player, *changes.Rollup)))
	}
	return context.Cause(b.ctx)
}

func (b *batch) queue(to destination, write driver.WriteModel) {
	if b.pending[to] = append(b.pending[to], write); len(b.pending[to]) == writesInRequest {
		b.send(to)
	}
}

// send waits only for the primary. Settle waits for the others.
func (b *batch) send(to destination) {
	writes := b.pending[to]
	delete(b.pending, to)
	b.sending.Go(func() error {
		collection := to.Collection(to.collection, options.Collection().SetWriteConcern(writeconcern.W1()))
		_, err := collection.BulkWrite(b.ctx, writes, options.BulkWrite().SetOrdered(false))
		if err != nil && !onlyRedeliveries(err, writes) {
			return fmt.Errorf("loading %s.%s: %w", to.Namespace, to.collection, err)
		}
		return nil
	})
}

// onlyRedeliveries reports whether all that failed were inserts of rows that an earlier slice has stored.
func onlyRedeliveries(err error, writes []driver.WriteModel) bool {
	failures, isBulk := errors.AsType[driver.BulkWriteException](err)
	return isBulk && failures.WriteConcernError == nil && !slices.ContainsFunc(failures.WriteErrors, func(f driver.BulkWriteError) bool {
		_, isInsert := writes[f.Index].(*driver.InsertOneModel)
		return !isInsert || f.Code != duplicateKey
	})
}

func (b *batch) Close() error {
	for to := range b.pending {
		b.send(to)
	}
	return b.sending.Wait()
}

// Commit has the server write out what it holds in memory, if this user may ask for that.
func (s *Server) Commit(ctx context.Context) error {
	err := s.administer(ctx, "fsync").Err()
	if isRefusal(err) {
		s.unflushed, err = true, nil
	}
	return err
}

// Settle waits until the load has reached a majority, and in grind's own containers every node. Nodes apply writes
// in order, so it is enough to wait for one more.
func (s *Server) Settle(ctx context.Context) error {
	concerns := []*writeconcern.WriteConcern{writeconcern.Majority()}
	if s.isLocal {
		concerns = append(concerns, &writeconcern.WriteConcern{W: s.nodes})
	}
	for _, concern := range concerns {
		loads := s.databases[0].Collection("loads", options.Collection().SetWriteConcern(concern))
		if _, err := loads.InsertOne(ctx, bson.D{}); err != nil {
			return fmt.Errorf("waiting for the load to be copied: %w", err)
		}
	}
	return nil
}
