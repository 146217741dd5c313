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
)

const (
	writesInRequest  = 4000
	bytesInRequest   = 8 << 20
	requestsInFlight = 2
)

// sender makes the unordered bulk writes of a load. The first that fails ends its context.
type sender struct {
	server  *Server
	ctx     context.Context
	sending *errgroup.Group
	pending map[destination][]driver.WriteModel
	bytes   map[destination]int
}

type destination struct {
	*database
	collection string
}

func (s *Server) newSender(ctx context.Context) *sender {
	b := &sender{server: s, pending: map[destination][]driver.WriteModel{}, bytes: map[destination]int{}}
	b.sending, b.ctx = errgroup.WithContext(ctx)
	b.sending.SetLimit(requestsInFlight)
	return b
}

func (b *sender) insert(d *database, collection string, document any) {
	b.queue(destination{d, collection}, &driver.InsertOneModel{Document: document})
}

func (b *sender) upsert(d *database, u update) {
	b.queue(destination{d, u.collection}, &driver.UpdateOneModel{Filter: u.filter, Update: u.change, Upsert: &u.upsert})
}

// weigh follows the queueing of a document that may be large, so that a request's worth of them is never held.
func (b *sender) weigh(to destination, bytes int) {
	b.bytes[to] += bytes
	if b.bytes[to] >= bytesInRequest && len(b.pending[to]) > 0 {
		b.send(to)
	}
}

func (b *sender) queue(to destination, write driver.WriteModel) {
	b.pending[to] = append(b.pending[to], write)
	if len(b.pending[to]) == writesInRequest {
		b.send(to)
	}
}

// send waits only for the primary. Settle waits for the others.
func (b *sender) send(to destination) {
	writes := b.pending[to]
	delete(b.pending, to)
	delete(b.bytes, to)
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
	return isBulk && failures.WriteConcernError == nil &&
		!slices.ContainsFunc(failures.WriteErrors, func(f driver.BulkWriteError) bool {
			_, isInsert := writes[f.Index].(*driver.InsertOneModel)
			return !isInsert || f.Code != duplicateKey
		})
}

func (b *sender) Close() error {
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
