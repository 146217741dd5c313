package mongo

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"grind/service/profile"
	"grind/service/receipt"
)

// receipts implements receipt.Store in a collection of {_id, digest}, which the server makes at the first insert.
type receipts struct{ collection *driver.Collection }

// Receipts implements receipt.Database.
func (s *Server) Receipts(_ context.Context, variant int) (receipt.Store, error) {
	return receipts{s.databases[variant].Collection("receipts")}, nil
}

func receiptFilter(key receipt.Key) bson.D {
	return bson.D{{Key: "_id", Value: bson.Binary{Data: key[:]}}}
}

// Claim uses only updates, which see the primary's newest data and wait for the write concern even if they change
// nothing.
func (r receipts) Claim(ctx context.Context, key receipt.Key, digest int64) (bool, error) {
	filter := append(receiptFilter(key), bson.E{Key: "digest", Value: digest})
	nothing := bson.D{{Key: "$setOnInsert", Value: bson.D{}}}
	_, err := r.collection.UpdateOne(ctx, filter, nothing, options.UpdateOne().SetUpsert(true))
	if !driver.IsDuplicateKeyError(err) {
		return err == nil, err
	}
	// The key has another digest, or a copy of this request has just stored the same one.
	result, err := r.collection.UpdateOne(ctx, filter, nothing)
	return err == nil && result.MatchedCount > 0, err
}

func (r receipts) Has(ctx context.Context, key receipt.Key) (bool, error) {
	err := r.collection.FindOne(ctx, receiptFilter(key)).Err()
	if errors.Is(err, driver.ErrNoDocuments) {
		return false, nil
	}
	return err == nil, err
}

// ScanWrites implements receipt.Database.
func (s *Server) ScanWrites(ctx context.Context, variant int, visit func(receipt.Receipt) error) error {
	scan := &writeScan{ctx: ctx, database: s.databases[variant], visit: visit}
	scanAll(scan, ledger, func(d grantDocument) { scan.found(receipt.OfGrant(d.Key.Player, toGrant(d))) })
	scanAll(scan, submissions, func(d submissionDocument) { scan.found(receipt.OfSubmission(toSubmission(d))) })
	scanAll(scan, olderMarks, func(d markDocument) { scan.found(receipt.OfMark(d.ID.Player, d.ID.Mark)) })
	scanAll(scan, profileDocuments, func(d document[playerKey, profileValue]) {
		for _, mark := range d.Value.Marks {
			scan.found(receipt.OfMark(d.Key.Player, mark))
		}
	})
	for _, kind := range []profile.ListKind{profile.Encounters, profile.Magazine} {
		foundItem := func(key listKey, item itemDocument) {
			scan.found(receipt.OfItem(profile.List{Kind: kind, Player: key.Player, Name: key.Name}, toItem(item)))
		}
		scanAll(scan, collectionOf(profile.Normalized, kind),
			func(d document[listKey, itemDocument]) { foundItem(d.Key, d.Value) })
		scanAll(scan, collectionOf(profile.Nested, kind), func(d document[listKey, listValue]) {
			for _, item := range d.Value.Items {
				foundItem(d.Key, item)
			}
		})
	}
	return scan.err
}

// writeScan does nothing after its first error.
type writeScan struct {
	ctx      context.Context
	database *database
	visit    func(receipt.Receipt) error
	err      error
}

func (s *writeScan) found(r receipt.Receipt) {
	if s.err == nil {
		s.err = s.visit(r)
	}
}

// scanAll visits every document of a collection, if the variant uses it.
func scanAll[Document any](s *writeScan, collection string, visit func(Document)) {
	if s.err != nil || s.database.collections[collection] == nil {
		return
	}
	err := each(s.ctx, s.database, find{Collection: collection, Filter: bson.D{}, Projection: bson.D{}}, visit)
	s.err = errors.Join(s.err, err)
}
