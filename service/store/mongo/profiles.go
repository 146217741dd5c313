package mongo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"

	"grind/service/profile"
)

// The server's codes for a document that is too large.
const objectTooLarge, updatedTooLarge, upsertedTooLarge = 10334, 17419, 17420

// profiles implements profile.Store.
type profiles struct{ executor }

// Profiles returns one variant's database as the profiles'. Writes go to the primary, wherever reads go.
func (s *Server) Profiles(variant int, fromSecondaries bool) profile.Store {
	if fromSecondaries {
		return profiles{s.databases[variant].onSecondaries()}
	} else if s.databases[variant].RemembersAll {
		return remembering{profiles{s.databases[variant]}}
	}
	return profiles{s.databases[variant]}
}

// once makes an upsert whose filter passes over a document that has had it already. If there is such a document, the
// server tries to insert another and the unique index refuses. It refuses too when a rival has just made the document,
// so the update is then sent again without the upsert.
func (p profiles) once(ctx context.Context, u update) error {
	_, err := p.applyOnce(ctx, u)
	return err
}

func (p profiles) applyOnce(ctx context.Context, u update) (applied bool, _ error) {
	u.upsert = true
	done, err := p.update(ctx, u)
	if driver.IsDuplicateKeyError(err) {
		u.upsert = false
		done, err = p.update(ctx, u)
	}
	if refusal, answered := errors.AsType[driver.ServerError](err); answered &&
		slices.ContainsFunc([]int{objectTooLarge, updatedTooLarge, upsertedTooLarge}, refusal.HasErrorCode) {
		return false, profile.ErrTooLarge
	}
	return done.matched || done.inserted, err
}

func (p profiles) Increment(ctx context.Context, player string, c profile.Change) error {
	return p.once(ctx, incrementIf(player, c))
}

// incrementIf applies a change to a profile that lacks its mark, and meets any conditions.
func incrementIf(player string, c profile.Change, conditions ...bson.E) update {
	increments := bson.D{{Key: "changes", Value: int64(1)}}
	for _, counter := range []bson.E{{Key: "battery", Value: c.Battery}, {Key: "pictures", Value: c.Pictures}, {Key: "quest.level", Value: c.QuestLevel}} {
		if counter.Value != int64(0) {
			increments = append(increments, counter)
		}
	}
	if c.Area != "" {
		increments = append(increments, bson.E{Key: "quest.areas." + fieldName(c.Area), Value: c.AreaSteps})
	}
	remember := bson.D{{Key: "$each", Value: bson.A{c.Mark()}}, {Key: "$slice", Value: -profile.Remembered}}
	return update{
		collection: profileDocuments, filter: append(bson.D{{Key: "player", Value: player}, {Key: "marks", Value: bson.D{{Key: "$ne", Value: c.Mark()}}}}, conditions...),
		change: bson.D{{Key: "$inc", Value: increments}, {Key: "$push", Value: bson.D{{Key: "marks", Value: remember}}}},
	}
}

func (p profiles) Profile(ctx context.Context, player string) (found profile.Profile, err error) {
	err = each(ctx, p.executor, find{
		Collection: profileDocuments, Filter: playerKey{player}, Projection: only("battery", "pictures", "quest", "changes"), Limit: 1,
	}, func(d profileValue) { found = toProfile(d) })
	return found, err
}

func (p profiles) Push(ctx context.Context, list profile.List, item profile.Item) error {
	lacksItem := bson.E{Key: "items.id", Value: bson.D{{Key: "$ne", Value: binaryOf(item.ID)}}}
	return p.once(ctx, update{
		collection: collectionOf(profile.Nested, list.Kind), filter: bson.D{{Key: "player", Value: list.Player}, {Key: "name", Value: list.Name}, lacksItem},
		change: bson.D{{Key: "$push", Value: bson.D{{Key: "items", Value: fromItem(&item)}}}},
	})
}

func (p profiles) Document(ctx context.Context, list profile.List) (items []profile.Item, err error) {
	err = each(ctx, p.executor, find{Collection: collectionOf(profile.Nested, list.Kind), Filter: keyOf(list), Projection: only("items"), Limit: 1},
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
		collection: collectionOf(profile.Normalized, list.Kind), filter: document[listKey, itemKey]{keyOf(list), record.Key},
		change: bson.D{{Key: "$setOnInsert", Value: record.Value}},
	})
}

func (p profiles) Records(ctx context.Context, list profile.List) (items []profile.Item, err error) {
	err = each(ctx, p.executor, find{Collection: collectionOf(profile.Normalized, list.Kind), Filter: keyOf(list), Projection: only("id", "at", "text", "data")},
		func(d itemDocument) { items = append(items, toItem(d)) })
	return items, err
}

// builtIndex is the one that BuildIndex makes: encounters by place and time. No read uses it.
const builtIndex = "built_under_load"

// BuildIndex makes an index on a variant's encounters, and returns when every node has it.
func (s *Server) BuildIndex(ctx context.Context, variant int) error {
	d, key := s.databases[variant], ordered(1, "text", "at")
	if d.Profiles == profile.Nested {
		key = ordered(1, "items.text", "items.at")
	}
	create := createIndexes{Collection: collectionOf(d.Profiles, profile.Encounters), Indexes: []index{{Name: builtIndex, Key: key}}}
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
