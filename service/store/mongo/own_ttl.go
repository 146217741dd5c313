package mongo

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/custom"
	"grind/units"
)

// MongoDB expires documents only by its own clock, while each of grind's players is at a simulated time of their own.
// So the server is told to keep them for decades, each request passes over what has expired by its own time, and grind
// deletes what has expired for every player.

// keptSeconds is 50 years. A time series may not be given more than the time since 1970.
const keptSeconds int32 = 50 * 365 * 24 * 60 * 60

// ttlRule is a TTL index, or the expiry of a time series or a clustered collection.
type ttlRule struct {
	collection string
	index      string // its name; empty for the collection's own expiry
	field      string
	// partial is the filter of an index that has only some documents.
	partial bson.Raw
	// An index or a collection is not active until it is given an expireAfterSeconds.
	active bool
	after  units.Duration
}

type ttlRules []ttlRule

// schemaCommand is what a schema's commands say about expiry.
type schemaCommand struct {
	Create        string        `bson:"create"`
	CreateIndexes string        `bson:"createIndexes"`
	CollMod       string        `bson:"collMod"`
	ViewOn        string        `bson:"viewOn"`
	Seconds       bson.RawValue `bson:"expireAfterSeconds"`
	TimeSeries    struct {
		Field string `bson:"timeField"`
	} `bson:"timeseries"`
	Indexes []indexSpec `bson:"indexes"`
	Index   indexSpec   `bson:"index"`
}

type indexSpec struct {
	Name    string        `bson:"name"`
	Key     bson.D        `bson:"key"`
	Pattern bson.D        `bson:"keyPattern"`
	Partial bson.Raw      `bson:"partialFilterExpression"`
	Seconds bson.RawValue `bson:"expireAfterSeconds"`
}

// lasting returns the rule with a value of expireAfterSeconds, which may be missing or "off".
func (r ttlRule) lasting(seconds bson.RawValue) ttlRule {
	if !seconds.IsZero() {
		var whole int64
		whole, r.active = seconds.AsInt64OK()
		r.after = units.Duration(whole) * units.Second
	}
	return r
}

func schemaCommandOf(design *custom.Design, step *custom.Step) (command schemaCommand) {
	// What cannot be read here, the server refuses.
	if raw, err := bson.Marshal(fill(step.Body, design.Args(step, nil), plain)); err == nil {
		_ = bson.Unmarshal(raw, &command)
	}
	return command
}

// ttlRulesOf returns the rules in force once a design's schema has been run. The design may be nil.
func ttlRulesOf(design *custom.Design) (rules ttlRules) {
	if design == nil {
		return nil
	}
	for _, step := range design.Schema {
		c := schemaCommandOf(design, step)
		if c.Create != "" {
			rule := ttlRule{collection: c.Create, field: c.TimeSeries.Field}
			if rule.field == "" {
				rule.field = "_id"
			}
			rules = append(rules, rule.lasting(c.Seconds))
		}
		for _, index := range c.Indexes {
			if len(index.Key) == 1 {
				rule := ttlRule{
					collection: c.CreateIndexes, index: index.Name, field: index.Key[0].Key, partial: index.Partial,
				}
				rules = append(rules, rule.lasting(index.Seconds))
			}
		}
		for i, rule := range rules {
			switch {
			case rule.collection != c.CollMod:
			case rule.index == "":
				rules[i] = rule.lasting(c.Seconds)
			case rule.index == c.Index.Name || len(c.Index.Pattern) == 1 && c.Index.Pattern[0].Key == rule.field:
				rules[i] = rule.lasting(c.Index.Seconds)
			}
		}
	}
	return slices.DeleteFunc(rules, func(r ttlRule) bool { return !r.active })
}

// keptByServer changes each expireAfterSeconds of a schema's command to keptSeconds.
// It leaves one that the server would refuse.
func keptByServer(part any) {
	switch part := part.(type) {
	case bson.A:
		for _, item := range part {
			keptByServer(item)
		}
	case bson.D:
		for i, e := range part {
			switch e.Key {
			case "index", "indexes":
				keptByServer(e.Value)
			case "expireAfterSeconds":
				kind, data, _ := bson.MarshalValue(e.Value)
				if seconds, is := (bson.RawValue{Type: kind, Value: data}).AsInt64OK(); is && seconds >= 0 &&
					seconds < int64(keptSeconds) {
					part[i].Value = keptSeconds
				}
			}
		}
	}
}

// expired returns a filter for each way in which a collection's documents have expired by some time. As for the server,
// a field that holds no date never expires, and an array goes by its earliest.
func (rules ttlRules) expired(collection string, now units.Time) (filters bson.A) {
	for _, rule := range rules {
		if rule.collection != collection {
			continue
		}
		filter := bson.D{{Key: rule.field, Value: bson.D{{Key: "$lte", Value: bson.DateTime(now.Add(-rule.after))}}}}
		if rule.partial != nil {
			filter = append(filter, bson.E{Key: "$and", Value: bson.A{rule.partial}})
		}
		filters = append(filters, filter)
	}
	return filters
}

func (rules ttlRules) cover(collection string) bool {
	return slices.ContainsFunc(rules, func(r ttlRule) bool { return r.collection == collection })
}

// Lifetimes implements custom.Expirer.
func (e ownEngine) Lifetimes() (lifetimes []units.Duration) {
	for _, rule := range e.ttl {
		lifetimes = append(lifetimes, rule.after)
	}
	slices.Sort(lifetimes)
	return slices.Compact(lifetimes)
}

// RemoveExpired implements custom.Sweeper.
func (e ownEngine) RemoveExpired(ctx context.Context, now units.Time) error {
	for _, rule := range e.ttl {
		if _, err := e.Collection(rule.collection).DeleteMany(ctx,
			ttlRules{rule}.expired(rule.collection, now)[0]); err != nil {
			return fmt.Errorf("removing the documents of %s that have expired: %w", rule.collection, err)
		}
	}
	return nil
}
