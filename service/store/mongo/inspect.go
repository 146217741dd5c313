package mongo

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

// explainer is the executor that also asks the server what each query costs.
type explainer struct {
	*database
	rows, keys, documents int64
}

func (e *explainer) find(ctx context.Context, f find, visit visitor) error {
	visited := int64(0)
	ended := e.database.find(ctx, f, func(document bson.Raw) error { visited++; return visit(document) })
	if errors.Is(ended, errEnough) { // the server would explain it to its end, and has only read to that of a page
		fetched := int64(0)
		for page := cmp.Or(f.firstPage, store.PageRows); fetched < visited; page = store.NextPage(page) {
			fetched += int64(page)
		}
		f.Limit = min(fetched, cmp.Or(f.Limit, fetched))
	}
	var plan struct {
		Stats struct {
			Rows      int64 `bson:"nReturned"`
			Keys      int64 `bson:"totalKeysExamined"`
			Documents int64 `bson:"totalDocsExamined"`
		} `bson:"executionStats"`
	}
	if err := e.RunCommand(ctx,
		bson.D{{Key: "explain", Value: f}, {Key: "verbosity", Value: "executionStats"}}).Decode(&plan); err != nil {
		return fmt.Errorf("explaining a read: %w", err)
	}
	e.rows += plan.Stats.Rows
	e.keys += plan.Stats.Keys
	e.documents += plan.Stats.Documents
	return ended
}

// Examine makes reads, has each query explained, and adds up what the server examined.
func (s *Server) Examine(_ context.Context, variant int, reads xp.Reads) (store.ReadCost, error) {
	return s.examine(variant, func(e executor) error {
		return reads(func(player string) xp.Account { return account{e, player} })
	})
}

// ExamineBoards is Examine for leaderboards.
func (s *Server) ExamineBoards(
	_ context.Context, variant int, reads func(leaderboard.Store) error,
) (store.ReadCost, error) {
	return s.examine(variant, func(e executor) error { return reads(boards{e, newBoardTables()}) })
}

// ExamineProfiles is Examine for profiles. It asks the primary.
func (s *Server) ExamineProfiles(
	_ context.Context, variant int, reads func(profile.Store) error,
) (store.ReadCost, error) {
	return s.examine(variant, func(e executor) error { return reads(profiles{e}) })
}

func (s *Server) examine(variant int, reads func(executor) error) (store.ReadCost, error) {
	e := &explainer{database: s.databases[variant]}
	err := reads(e)
	if isRefusal(err) {
		return store.ReadCost{}, nil
	}
	return store.ReadCost{Rows: &e.rows, Keys: &e.keys, Documents: &e.documents}, err
}

// Footprints returns the size of each variant's documents and indexes, without the room that is free for reuse.
// Without a flush, an unknown share of them is in no file, so it has no figures.
func (s *Server) Footprints(ctx context.Context) ([]store.Footprint, error) {
	footprints := make([]store.Footprint, len(s.databases))
	if s.unflushed {
		return footprints, nil
	}
	for i, d := range s.databases {
		footprints[i].Flushed = true
		bytes, err := d.diskBytes(ctx)
		if isRefusal(err) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("asking for the size of %s: %w", d.Namespace, err)
		}
		footprints[i].DiskBytes = &bytes
		if s.isLocal {
			footprints[i].LocalBytes = new(bytes * int64(s.nodes))
		}
	}
	return footprints, nil
}

func (d *database) diskBytes(ctx context.Context) (total int64, err error) {
	type file struct {
		Blocks struct {
			Bytes int64 `bson:"file size in bytes"`
			Free  int64 `bson:"file bytes available for reuse"`
		} `bson:"block-manager"`
	}
	// A user's design makes its collections as it goes. The last two are grind's own notes.
	names, err := d.ListCollectionNames(ctx, bson.D{
		{Key: "type", Value: "collection"},
		{Key: "name", Value: bson.D{{Key: "$nin", Value: bson.A{"system.views", "loads", "manifest"}}}},
	})
	for _, name := range names {
		collection := d.Collection(name)
		var shards []struct {
			Storage struct {
				Documents file            `bson:"wiredTiger"`
				Indexes   map[string]file `bson:"indexDetails"`
			} `bson:"storageStats"`
		}
		cursor, err := collection.Aggregate(ctx, bson.A{
			bson.D{{Key: "$collStats", Value: bson.D{{Key: "storageStats", Value: bson.D{}}}}},
		})
		if err == nil {
			err = cursor.All(ctx, &shards)
		}
		if err != nil {
			return 0, err
		}
		for _, shard := range shards {
			total += shard.Storage.Documents.Blocks.Bytes - shard.Storage.Documents.Blocks.Free
			for _, index := range shard.Storage.Indexes {
				total += index.Blocks.Bytes - index.Blocks.Free
			}
		}
	}
	return total, err
}
