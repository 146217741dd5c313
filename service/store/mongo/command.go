package mongo

import (
	"cmp"
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"grind/service/store"
)

// find is a query, and the server's command for it. A filter is a key or a bson.D.
type find struct {
	Collection string `bson:"find"`
	Filter     any    `bson:"filter"`
	Projection bson.D `bson:"projection"`
	Sort       bson.D `bson:"sort,omitempty"`
	Limit      int64  `bson:"limit,omitempty"`
	// firstPage is set for a query that may be left at any row. The pages after it grow.
	firstPage int
}

// update changes one document.
type update struct {
	collection string
	filter     any
	change     bson.D
	upsert     bool
}

type outcome struct{ matched, inserted bool }

// visitor is lent each document found.
type visitor func(bson.Raw) error

// executor does something with an account's commands: it sends them, explains them or writes them down. So what
// the report shows and what the server is asked to explain are the very commands that are timed.
type executor interface {
	find(ctx context.Context, f find, visit visitor) error
	update(ctx context.Context, u update) (outcome, error)
	delete(ctx context.Context, collection string, filter bson.D) error
}

// database is one variant's database, and the executor that really sends commands.
type database struct {
	variantSpec
	*driver.Database
	collections  map[string]*driver.Collection
	acknowledged *writeconcern.WriteConcern
}

// onSecondaries returns the same database, whose queries go to any secondary, and fail if there is none.
func (d *database) onSecondaries() *database {
	reading := &database{variantSpec: d.variantSpec, Database: d.Database, collections: map[string]*driver.Collection{}}
	for name, collection := range d.collections {
		reading.collections[name] = collection.Clone(options.Collection().SetReadPreference(readpref.Secondary()))
	}
	return reading
}

func (d *database) delete(ctx context.Context, collection string, filter bson.D) error {
	_, err := d.collections[collection].DeleteOne(ctx, filter)
	return err
}

func (d *database) find(ctx context.Context, f find, visit visitor) error {
	page := cmp.Or(f.firstPage, store.PageRows)
	how := options.Find().SetProjection(f.Projection).SetBatchSize(int32(page))
	if f.Sort != nil {
		how.SetSort(f.Sort)
	}
	if f.Limit > 0 {
		how.SetLimit(f.Limit)
	}
	cursor, err := d.collections[f.Collection].Find(ctx, f.Filter, how)
	if err != nil {
		return err
	}
	defer cursor.Close(ctx) //nolint:errcheck // a drained cursor is closed already, and the server expires any other
	for cursor.Next(ctx) {
		if err := visit(cursor.Current); err != nil {
			return err
		}
		if cursor.RemainingBatchLength() == 0 {
			page = store.NextPage(page)
			cursor.SetBatchSize(int32(page))
		}
	}
	return cursor.Err()
}

func (d *database) update(ctx context.Context, u update) (outcome, error) {
	result, err := d.collections[u.collection].UpdateOne(ctx, u.filter, u.change,
		options.UpdateOne().SetUpsert(u.upsert))
	if err != nil {
		return outcome{}, err
	}
	return outcome{matched: result.MatchedCount > 0, inserted: result.UpsertedCount > 0}, nil
}
