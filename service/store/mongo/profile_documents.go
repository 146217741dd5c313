package mongo

import (
	"net/url"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/profile"
	"grind/units"
)

// The package profile works out the sizes of these documents, and must change with them.

const (
	profileDocuments = "profiles"
	// olderMarks has a markDocument for each mark that has been pushed out of a profile, or is next to be. It needs no
	// index but that on _id, so the server makes it at the first insert.
	olderMarks = "older_marks"
)

func collectionOf(layout profile.Layout, kind profile.ListKind) string {
	switch {
	case layout == profile.Nested && kind == profile.Encounters:
		return "encounter_lists"
	case layout == profile.Nested:
		return "magazines"
	case kind == profile.Encounters:
		return "encounters"
	}
	return "images"
}

func profileSchema(layout profile.Layout) []createIndexes {
	if layout == "" {
		return nil
	}
	unique := func(fields ...string) []index {
		return []index{{Name: "key", Key: ordered(1, fields...), Unique: true}}
	}
	shape := "{player, name, items: [{id, at, text, data}]}"
	key := unique("player", "name")
	if layout == profile.Normalized {
		shape, key = "{player, name, id, at, text, data}", unique("player", "name", "id")
	}
	return []createIndexes{
		{profileDocuments, "{player, battery, pictures, quest: {level, areas}, changes, marks}. " +
			"Marks are the hashes of the latest changes.", unique("player")},
		{collectionOf(layout, profile.Encounters), "Encounters with the model called name: " + shape, key},
		{collectionOf(layout, profile.Magazine), "Images in the magazine called name: " + shape, key},
	}
}

type profileValue struct {
	Battery  int64 `bson:"battery"`
	Pictures int64 `bson:"pictures"`
	Quest    struct {
		Level int64            `bson:"level"`
		Areas map[string]int64 `bson:"areas,omitempty"` // a null could not be incremented into
	} `bson:"quest"`
	Changes int64   `bson:"changes"`
	Marks   []int64 `bson:"marks"`
}

// fieldName escapes an area's name, in which the server would take a dot for a path and a dollar sign for an operator.
func fieldName(area string) string { return strings.ReplaceAll(url.QueryEscape(area), ".", "%2E") }

func fromState(s *profile.State) profileValue {
	d := profileValue{
		Battery: s.Battery, Pictures: s.Pictures, Changes: s.Changes, Marks: append([]int64{}, s.Marks...),
	}
	d.Quest.Level = s.QuestLevel
	d.Quest.Areas = map[string]int64{}
	for area, steps := range s.Areas {
		d.Quest.Areas[fieldName(area)] = steps
	}
	return d
}

func toProfile(d profileValue) profile.Profile {
	p := profile.Profile{Battery: d.Battery, Pictures: d.Pictures, QuestLevel: d.Quest.Level, Changes: d.Changes}
	if len(d.Quest.Areas) > 0 {
		p.Areas = map[string]int64{}
	}
	for field, steps := range d.Quest.Areas {
		area, _ := url.QueryUnescape(field) // fieldName escaped it
		p.Areas[area] = steps
	}
	return p
}

type markDocument struct {
	ID struct {
		Player string `bson:"player"`
		Mark   int64  `bson:"mark"`
	} `bson:"_id"`
}

func fromMark(player string, mark int64) (d markDocument) {
	d.ID.Player, d.ID.Mark = player, mark
	return d
}

type listKey struct {
	Player string `bson:"player"`
	Name   string `bson:"name"`
}

func keyOf(list profile.List) listKey { return listKey{list.Player, list.Name} }

type listValue struct {
	Items []itemDocument `bson:"items"`
}

type itemKey struct {
	ID bson.Binary `bson:"id"`
}

type itemValue struct {
	At   bson.DateTime `bson:"at"`
	Text string        `bson:"text"`
	Data bson.Binary   `bson:"data"`
}

type itemDocument = document[itemKey, itemValue]

func fromItem(item *profile.Item) itemDocument {
	return itemDocument{
		itemKey{binaryOf(item.ID)}, itemValue{bson.DateTime(item.At), item.Text, bson.Binary{Data: item.Data}},
	}
}

func toItem(d itemDocument) profile.Item {
	item := profile.Item{ID: idOf(d.Key.ID), At: units.Time(d.Value.At), Text: d.Value.Text}
	if len(d.Value.Data.Data) > 0 {
		item.Data = d.Value.Data.Data
	}
	return item
}
