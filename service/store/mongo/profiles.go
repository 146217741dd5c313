package mongo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"

	"grind/service/profile"
)

// The server's codes for a document that is too large.
const objectTooLarge, updatedTooLarge, upsertedTooLarge = 10334, 17419, 17420

// profiles implements profile.Store.
type profiles struct{ executor }

// Profiles returns one variant's database as a store of profiles. Writes go to the primary, wherever reads go.
func (s *Server) Profiles(variant int, fromSecondaries bool) profile.Store {
	primary := profiles{s.databases[variant]}
	if fromSecondaries {
		return readingSecondaries{Store: primary, secondaries: profiles{s.databases[variant].onSecondaries()}}
	}
	return primary
}

// readingSecondaries sends a player's reads to secondaries. The queries that are part of a write stay on the primary.
type readingSecondaries struct {
	profile.Store
	secondaries profiles
}

func (r readingSecondaries) Profile(ctx context.Context, player string) (profile.Profile, error) {
	return r.secondaries.Profile(ctx, player)
}

func (r readingSecondaries) Document(ctx context.Context, list profile.List) ([]profile.Item, error) {
	return r.secondaries.Document(ctx, list)
}

func (r readingSecondaries) Records(
	ctx context.Context, list profile.List, ids []uuid.UUID, visit func(profile.Item),
) error {
	return r.secondaries.Records(ctx, list, ids, visit)
}

// once makes an upsert whose filter passes over a document that has had it already. If there is such a document, the
// server tries to insert another and the unique index refuses. It refuses too when a rival has just made the document,
// so the update is then sent again without the upsert.
func (p profiles) once(ctx context.Context, u update) error {
	u.upsert = true
	_, err := p.update(ctx, u)
	if driver.IsDuplicateKeyError(err) {
		u.upsert = false
		_, err = p.update(ctx, u)
	}
	return asTooLarge(err)
}

// asTooLarge turns the server's refusal of a large document into the domain's, and leaves any other error alone.
func asTooLarge(err error) error {
	if refusal, answered := errors.AsType[driver.ServerError](err); answered &&
		slices.ContainsFunc([]int{objectTooLarge, updatedTooLarge, upsertedTooLarge}, refusal.HasErrorCode) {
		return profile.ErrTooLarge
	}
	return err
}

func (p profiles) Increment(
	ctx context.Context, player string, c profile.Change, mostChanges int64,
) (*profile.Oldest, error) {
	u := incrementOf(player, c, mostChanges)
	if _, err := p.update(ctx, u); !driver.IsDuplicateKeyError(err) {
		return nil, asTooLarge(err)
	}
	// The profile exists, and the filter passed over it or a rival has just made it. Only a read can tell which.
	u.upsert = false
	for {
		seen, err := p.marks(ctx, player)
		if err != nil {
			return nil, err
		}
		isRepeat := slices.Contains(seen.Marks, c.Mark())
		if !isRepeat && seen.Changes > mostChanges {
			return &profile.Oldest{Mark: seen.Marks[0], Changes: seen.Changes}, nil
		}
		// For a repeat this changes nothing, but waits for the write concern.
		done, err := p.update(ctx, u)
		if err != nil || done.matched || isRepeat {
			return nil, asTooLarge(err)
		}
	}
}

// marks reads only those and the number of changes.
func (p profiles) marks(ctx context.Context, player string) (seen profileValue, err error) {
	query := find{
		Collection: profileDocuments, Filter: playerKey{player}, Projection: only("changes", "marks"), Limit: 1,
	}
	err = each(ctx, p.executor, query, func(d profileValue) { seen = d })
	return seen, err
}

func (p profiles) FileMark(ctx context.Context, player string, mark int64) error {
	return p.once(ctx, update{
		collection: olderMarks, filter: fromMark(player, mark), change: bson.D{{Key: "$setOnInsert", Value: bson.D{}}},
	})
}

func (p profiles) IsFiled(ctx context.Context, player string, mark int64) (filed bool, err error) {
	query := find{Collection: olderMarks, Filter: fromMark(player, mark), Projection: ordered(1, "_id"), Limit: 1}
	err = each(ctx, p.executor, query, func(markDocument) { filed = true })
	return filed, err
}

// incrementOf applies a change to a profile that lacks its mark, and has had at most so many changes.
func incrementOf(player string, c profile.Change, mostChanges int64) update {
	increments := bson.D{{Key: "changes", Value: int64(1)}}
	for _, counter := range []bson.E{
		{Key: "battery", Value: c.Battery}, {Key: "pictures", Value: c.Pictures},
		{Key: "quest.level", Value: c.QuestLevel},
	} {
		if counter.Value != int64(0) {
			increments = append(increments, counter)
		}
	}
	if c.Area != "" {
		increments = append(increments, bson.E{Key: "quest.areas." + fieldName(c.Area), Value: c.AreaSteps})
	}
	remember := bson.D{{Key: "$each", Value: bson.A{c.Mark()}}, {Key: "$slice", Value: -profile.Remembered}}
	return update{
		collection: profileDocuments, upsert: true,
		filter: bson.D{
			{Key: "player", Value: player},
			{Key: "marks", Value: bson.D{{Key: "$ne", Value: c.Mark()}}},
			{Key: "changes", Value: bson.D{{Key: "$lte", Value: mostChanges}}},
		},
		change: bson.D{
			{Key: "$inc", Value: increments}, {Key: "$push", Value: bson.D{{Key: "marks", Value: remember}}},
		},
	}
}

func (p profiles) Profile(ctx context.Context, player string) (found profile.Profile, err error) {
	err = each(ctx, p.executor, find{
		Collection: profileDocuments, Filter: playerKey{player},
		Projection: only("battery", "pictures", "quest", "changes"), Limit: 1,
	}, func(d profileValue) { found = toProfile(d) })
	return found, err
}

func (p profiles) Push(ctx context.Context, list profile.List, item profile.Item) error {
	lacksItem := bson.E{Key: "items.id", Value: bson.D{{Key: "$ne", Value: binaryOf(item.ID)}}}
	return p.once(ctx, update{
		collection: collectionOf(profile.Nested, list.Kind),
		filter:     bson.D{{Key: "player", Value: list.Player}, {Key: "name", Value: list.Name}, lacksItem},
		change:     bson.D{{Key: "$push", Value: bson.D{{Key: "items", Value: fromItem(&item)}}}},
	})
}

func (p profiles) Document(ctx context.Context, list profile.List) (items []profile.Item, err error) {
	err = each(ctx, p.executor, find{
		Collection: collectionOf(profile.Nested, list.Kind), Filter: keyOf(list), Projection: only("items"), Limit: 1,
	},
		func(d listValue) {
			for _, item := range d.Items {
				items = append(items, toItem(item))
			}
		})
	return items, err
}

func (p profiles) Insert(ctx context.Context, list profile.List, item profile.Item) error {
	record := fromItem(&item)
	return p.once(ctx, update{
		collection: collectionOf(profile.Normalized, list.Kind),
		filter:     document[listKey, itemKey]{keyOf(list), record.Key},
		change:     bson.D{{Key: "$setOnInsert", Value: record.Value}},
	})
}

func (p profiles) Records(ctx context.Context, list profile.List, ids []uuid.UUID, visit func(profile.Item)) error {
	filter := bson.D{{Key: "player", Value: list.Player}, {Key: "name", Value: list.Name}}
	if ids != nil {
		wanted := make([]bson.Binary, len(ids))
		for i, id := range ids {
			wanted[i] = binaryOf(id)
		}
		filter = append(filter, bson.E{Key: "id", Value: bson.D{{Key: "$in", Value: wanted}}})
	}
	query := find{
		Collection: collectionOf(profile.Normalized, list.Kind), Filter: filter,
		Projection: only("id", "at", "text", "data"),
	}
	return each(ctx, p.executor, query, func(d itemDocument) { visit(toItem(d)) })
}

// builtIndex names the index that BuildIndex makes: encounters by place and time. No read uses it.
const builtIndex = "built_under_load"

// BuildIndex makes an index on a variant's encounters, and returns when every node has it.
func (s *Server) BuildIndex(ctx context.Context, variant int) error {
	d := s.databases[variant]
	key := ordered(1, "text", "at")
	if d.Profiles == profile.Nested {
		key = ordered(1, "items.text", "items.at")
	}
	create := createIndexes{
		Collection: collectionOf(d.Profiles, profile.Encounters), Indexes: []index{{Name: builtIndex, Key: key}},
	}
	if err := d.RunCommand(ctx, create).Err(); err != nil {
		return fmt.Errorf("building an index in %s: %w", d.Namespace, err)
	}
	return nil
}

// DropIndex removes what BuildIndex made.
func (s *Server) DropIndex(ctx context.Context, variant int) error {
	d := s.databases[variant]
	return d.collections[collectionOf(d.Profiles, profile.Encounters)].Indexes().DropOne(ctx, builtIndex)
}
