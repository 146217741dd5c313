package mongo

import (
	"context"
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"

	"grind/service/custom"
	"grind/units"
)

// alive changes commands so that they pass over the documents that have expired by some time.
type alive struct {
	rules ttlRules
	now   units.Time
}

func valueAt(document bson.D, key string) any {
	if i := slices.IndexFunc(document, func(e bson.E) bool { return e.Key == key }); i >= 0 {
		return document[i].Value
	}
	return nil
}

func withValue(document bson.D, key string, value any) bson.D {
	if i := slices.IndexFunc(document, func(e bson.E) bool { return e.Key == key }); i >= 0 {
		document[i].Value = value
		return document
	}
	return append(document, bson.E{Key: key, Value: value})
}

// command changes one that has just been filled in.
func (a alive) command(command bson.D) bson.D {
	if len(a.rules) == 0 {
		return command
	}
	collection, _ := command[0].Value.(string)
	switch verb := command[0].Key; verb {
	case "find":
		return a.filter(command, "filter", collection)
	case "count", "findAndModify":
		return a.filter(command, "query", collection)
	case "aggregate":
		return a.pipeline(command, collection)
	case "update", "delete":
		statements, _ := valueAt(command, verb+"s").(bson.A)
		for i := range statements {
			if statement, is := statements[i].(bson.D); is {
				statements[i] = a.filter(statement, "q", collection)
			}
		}
	}
	return command
}

// filter adds to the one under a key. It uses $nor, which no index serves and no upsert copies, so the server picks the
// same index.
func (a alive) filter(holder bson.D, key, collection string) bson.D {
	expired := a.rules.expired(collection, a.now)
	if expired == nil {
		return holder
	}
	filter, _ := valueAt(holder, key).(bson.D)
	excluded, _ := valueAt(filter, "$nor").(bson.A)
	return withValue(holder, key, withValue(filter, "$nor", append(excluded, expired...)))
}

// pipeline changes that of a command or a stage, which begins with the documents of a collection.
func (a alive) pipeline(holder bson.D, collection string) bson.D {
	stages, _ := valueAt(holder, "pipeline").(bson.A)
	a.joins(stages)
	if !a.rules.cover(collection) {
		return holder
	}
	var first bson.D
	if len(stages) > 0 {
		first, _ = stages[0].(bson.D)
	}
	if valueAt(first, "$match") != nil {
		stages[0] = a.filter(first, "$match", collection)
	} else if near, is := valueAt(first, "$geoNear").(bson.D); is { // which must come first
		first[0].Value = a.filter(near, "query", collection)
	} else {
		stages = slices.Insert(stages, 0, any(a.filter(nil, "$match", collection)))
	}
	return withValue(holder, "pipeline", stages)
}

// joins changes the stages that read other collections.
func (a alive) joins(stages bson.A) {
	for _, item := range stages {
		stage, _ := item.(bson.D)
		for i, e := range stage {
			options, _ := e.Value.(bson.D)
			from, _ := valueAt(options, "from").(string)
			switch e.Key {
			case "$lookup":
				stage[i].Value = a.pipeline(options, from)
			case "$graphLookup":
				stage[i].Value = a.filter(options, "restrictSearchWithMatch", from)
			case "$unionWith":
				if options == nil {
					options = bson.D{{Key: "coll", Value: e.Value}}
				}
				from, _ = valueAt(options, "coll").(string)
				stage[i].Value = a.pipeline(options, from)
			case "$facet":
				for _, facet := range options {
					inner, _ := facet.Value.(bson.A)
					a.joins(inner)
				}
			}
		}
	}
}

// checkExpiry refuses a design that could reach an expired document in a way that alive does not cover.
func (e ownEngine) checkExpiry() error {
	for _, step := range e.Own.Schema {
		view := schemaCommandOf(e.Own, step)
		if view.ViewOn != "" && (e.ttl.cover(view.ViewOn) || e.ttl.namedIn(step.Get("pipeline"))) {
			return step.Errorf("a view would show documents that have expired by the traffic's time: " +
				"put its pipeline in the read")
		}
	}
	for _, step := range e.Own.Steps() {
		for _, stage := range step.Get("pipeline").Each() {
			merge := stage.Get("$merge")
			if (e.ttl.namedIn(merge.Get("into")) || merge.IsText() && e.ttl.namedIn(merge)) &&
				merge.Get("whenMatched").String() != "replace" {
				return stage.Errorf("$merge could build on a document that has expired by the traffic's time: " +
					"use whenMatched: replace, or update")
			}
		}
	}
	return nil
}

// namedIn reports whether some text in a node, which may be nil, is the name of a collection that expires.
func (rules ttlRules) namedIn(n *custom.Node) bool {
	return n != nil && (n.IsText() && rules.cover(n.Value.Text) || slices.ContainsFunc(n.Items, rules.namedIn))
}

// sendPastExpired sends a write. Where a document that has expired still holds a unique key, it removes that, and sends
// the statements that were held up again.
func (s *ownStatement) sendPastExpired(ctx context.Context, command bson.D, now units.Time) (bson.Raw, error) {
	collection, _ := command[0].Value.(string)
	for wasResent := false; ; wasResent = true {
		reply, err := s.RunCommand(ctx, command).Raw()
		if !isOnlyDuplicate(err) || !s.ttl.cover(collection) {
			return reply, err
		}
		conflicts, removed := conflictsOf(err), int64(0)
		for _, conflict := range conflicts {
			filter := bson.D{
				{Key: "$and", Value: bson.A{conflict.Key}}, {Key: "$or", Value: s.ttl.expired(collection, now)},
			}
			deleted, err := s.Collection(collection).DeleteMany(ctx, filter)
			if err != nil {
				return nil, err
			}
			removed += deleted.DeletedCount
		}
		// An upsert may have lost a race to make its document, or to remove the old one.
		if removed == 0 && (wasResent || s.step.Verb == "insert" || len(conflicts) == 0) {
			return reply, err
		}
		command = heldUp(command, conflicts)
	}
}

// conflict is a statement of a command, and the key that it found taken.
type conflict struct {
	Index int      `bson:"index"`
	Key   bson.Raw `bson:"keyValue"`
}

func conflictsOf(err error) (conflicts []conflict) {
	var replies []bson.Raw
	if failed, is := errors.AsType[driver.WriteException](err); is {
		for _, one := range failed.WriteErrors {
			replies = append(replies, one.Raw)
		}
	} else if failed, is := errors.AsType[driver.CommandError](err); is {
		replies = append(replies, failed.Raw)
	}
	for _, reply := range replies {
		var c conflict
		if bson.Unmarshal(reply, &c) == nil && c.Key != nil {
			conflicts = append(conflicts, c)
		}
	}
	return conflicts
}

// heldUp returns the command with only the statements that were not applied.
// An ordered one stops at its first conflict.
func heldUp(command bson.D, conflicts []conflict) bson.D {
	for _, key := range []string{"documents", "updates"} {
		statements, has := valueAt(command, key).(bson.A)
		if !has {
			continue
		}
		left := statements[conflicts[0].Index:]
		if valueAt(command, "ordered") == false {
			left = nil
			for _, c := range conflicts {
				left = append(left, statements[c.Index])
			}
		}
		return withValue(command, key, left)
	}
	return command
}
