package mongo

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/input"
	"grind/service/custom"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

//go:embed schema.json
var schemaFile []byte

type createIndexes struct {
	Collection string  `bson:"createIndexes"`
	Comment    string  `bson:"comment"`
	Indexes    []index `bson:"indexes"`
}

type index struct {
	Name   string `bson:"name"`
	Key    bson.D `bson:"key"`
	Unique bool   `bson:"unique,omitempty"`
}

// collectionsOf returns the collections that a variant's requests use.
func collectionsOf(v variantSpec) (names []string) {
	for _, request := range v.Requests.All() {
		names = append(names, example(request).collection)
	}
	for _, create := range slices.Concat(boardSchema(v.Tables), profileSchema(v.Profiles)) {
		names = append(names, create.Collection)
	}
	if v.Profiles != "" {
		names = append(names, olderMarks)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// schemaOf returns the commands that make a variant's collections.
func schemaOf(v variantSpec) (commands []any) {
	var all []createIndexes
	if err := bson.UnmarshalExtJSON(schemaFile, false, &all); err != nil {
		panic(err) // the file is part of the program
	}
	used := collectionsOf(v)
	for _, create := range slices.Concat(all, boardSchema(v.Tables), profileSchema(v.Profiles)) {
		if !slices.Contains(used, create.Collection) {
			continue
		}
		if v.Compression != "" {
			engine := bson.D{
				{Key: "wiredTiger", Value: bson.D{{Key: "configString", Value: "block_compressor=" + v.Compression}}},
			}
			commands = append(commands, bson.D{
				{Key: "create", Value: create.Collection}, {Key: "storageEngine", Value: engine},
			})
		}
		for _, extra := range v.Indexes {
			if extra.Collection == create.Collection {
				create.Indexes = append(create.Indexes, indexOn(extra.Keys))
			}
		}
		commands = append(commands, create)
	}
	return commands
}

func indexOn(keys []string) index {
	made := index{Name: strings.Join(keys, "+")}
	for _, key := range keys {
		field, descending := strings.CutPrefix(key, "-")
		direction := int32(1)
		if descending {
			direction = -1
		}
		made.Key = append(made.Key, bson.E{Key: field, Value: direction})
	}
	return made
}

// checkIndex refuses an index on a collection or a field that does not exist, which the server would accept.
func checkIndex(extra store.Index) error {
	documents := map[string]any{
		ledger: grantDocument{}, rollups: rollupDocument{}, checkpoints: checkpointDocument{}, levels: levelDocument{},
		counters: counterDocument{},
	}
	if documents[extra.Collection] == nil {
		return fmt.Errorf("unknown collection %q: %s", extra.Collection,
			input.Suggest(extra.Collection, slices.Sorted(maps.Keys(documents))))
	}
	blank, err := bson.Marshal(documents[extra.Collection])
	if err != nil {
		return err
	}
	elements, err := bson.Raw(blank).Elements()
	var fields []string
	for _, element := range elements {
		fields = append(fields, element.Key())
	}
	if len(extra.Keys) == 0 {
		return fmt.Errorf("needs keys: %s", input.Suggest("", fields))
	}
	for _, key := range indexOn(extra.Keys).Key {
		if !slices.Contains(fields, key.Key) {
			return fmt.Errorf("%s has no field %q: %s", extra.Collection, key.Key, input.Suggest(key.Key, fields))
		}
	}
	return err
}

// variantSpec is a variant with its schemas taken out by domain. The schema of a domain that it lacks is empty.
type variantSpec struct {
	store.Variant
	Requests xp.Requests
	Tables   leaderboard.Schema
	Profiles profile.Layout
	Own      *custom.Design
}

func specOf(v store.Variant) variantSpec {
	return variantSpec{
		Variant:  v,
		Requests: store.SchemaOf[xp.Requests](v),
		Tables:   store.SchemaOf[leaderboard.Schema](v),
		Profiles: store.SchemaOf[profile.Layout](v),
		Own:      store.SchemaOf[*custom.Design](v),
	}
}
