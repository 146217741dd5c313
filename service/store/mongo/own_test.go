package mongo

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.yaml.in/yaml/v3"

	"grind/service/custom"
	"grind/service/meter"
	"grind/units"
)

// compile reads a design whose events have an amount and a note, and whose answer is the amounts by note.
func compile(t *testing.T, text string) *custom.Design {
	t.Helper()
	var spec custom.Spec
	if err := yaml.Unmarshal([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	fields := []custom.Field{{Name: "amount", Kind: custom.Int}, {Name: "note", Kind: custom.Text}}
	design, err := custom.Compile(spec, custom.MongoDB, fields,
		&custom.Expect{Op: custom.Sum, Of: fields[0], By: fields[1:]})
	if err != nil {
		t.Fatal(err)
	}
	return design
}

// filled returns a design's first write, for an event of ann's with an amount of 7.
func filled(design *custom.Design, note string) bson.D {
	event := &custom.Event{Values: []custom.Value{custom.IntOf(7), custom.TextOf(note)}}
	step := design.Write[0]
	return fill(step.Body, design.Args(step, &custom.Call{Player: "ann", Event: event}), plain).(bson.D)
}

func jsonOf(t *testing.T, document any) string {
	t.Helper()
	text, err := bson.MarshalExtJSON(document, false, false)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnArgumentIsNeverTakenForAPathOrAnOperator(t *testing.T) {
	for step, want := range map[string]string{
		`{find: c, filter: {n: ":note"}}`:                             `{"n":"$a.b"}`,
		`{find: c, filter: {n: {$regex: "^{note}"}}}`:                 `"^\\$a\\.b"`,
		`{find: c, filter: {$expr: {$eq: [$n, ":note"]}}}`:            `["$n",{"$literal":"$a.b"}]`,
		`{update: c, updates: [{q: {}, u: {$inc: {"n.{note}": 1}}}]}`: `{"n.%24a%2Eb":1}`,
		`{update: c, updates: [{q: {}, u: [{$set: {n: ":note"}}]}]}`:  `{"n":{"$literal":"$a.b"}}`,
		`{aggregate: c, pipeline: [{$match: {n: ":note"}}]}`:          `{"$match":{"n":"$a.b"}}`,
		`{aggregate: c, pipeline: [{$project: {n: "$all.{note}"}}]}`:  `"$all.%24a%2Eb"`,
	} {
		if got := jsonOf(t, filled(compile(t, "write: "+step), "$a.b")); !strings.Contains(got, want) {
			t.Errorf("%s became %s, which lacks %s", step, got, want)
		}
	}
}

func TestValuesAreSentWithTheTypesThatAShellWouldGiveThem(t *testing.T) {
	for written, want := range map[string]bson.Type{
		`1`: bson.TypeInt32, `5000000000`: bson.TypeInt64, `":amount"`: bson.TypeInt64, `1.5`: bson.TypeDouble,
		`":occurred_at"`: bson.TypeDateTime, `":event_id"`: bson.TypeBinary,
		`{$numberDecimal: ":amount"}`: bson.TypeDecimal128,
		`{$numberInt: ":amount"}`:     bson.TypeInt32, `{$date: "2027-01-02T00:00:00Z"}`: bson.TypeDateTime,
	} {
		command, err := bson.Marshal(filled(compile(t, "write: {find: c, filter: {v: "+written+"}}"), ""))
		if got := bson.Raw(command).Lookup("filter", "v").Type; err != nil || got != want {
			t.Errorf("%s is sent as %s, want %s (%v)", written, got, want, err)
		}
	}
	_, err := bson.Marshal(filled(compile(t, `write: {find: c, filter: {v: {$oid: ":note"}}}`), "not hexadecimal"))
	if !strings.Contains(fmt.Sprint(err), "not valid Extended JSON") {
		t.Errorf("an id that is not one gives %v", err)
	}
}

func TestRowsAreFoundInsideADocument(t *testing.T) {
	for _, c := range []struct{ rows, document, want string }{
		{"", `{"note": "a", "amount": 1}`, "a=1 "},
		{"/in", `{"in": [{"note": "a", "amount": 1}, {"note": "b", "amount": 2}]}`, "a=1 b=2 "},
		{"/in", `{"in": {"note": "a", "amount": 1}}`, "a=1 "},
		{"/in", `{"in": {"a%2Eb": 1, "c": {"amount": 2}}}`, "a.b=1 c=2 "},
		{"/in", `{"in": {}}`, ""},
		{"/in", `{"other": 1}`, ""},
	} {
		design := compile(t, fmt.Sprintf(`read: {find: c, rows: %q}`, c.rows))
		var document bson.Raw
		if err := bson.UnmarshalExtJSON([]byte(c.document), false, &document); err != nil {
			t.Fatal(err)
		}
		var got string
		var usage meter.Usage
		err := newRowReader(design.Read[0], &custom.Request{Usage: &usage}, func(row []custom.Value) error {
			got += fmt.Sprintf("%s=%s ", row[0], row[1])
			return nil
		}).document(document)
		if err != nil || got != c.want || usage.RowsRead != 1 {
			t.Errorf("%s gives %q in %d documents, want %q in 1 (%v)", c.document, got, usage.RowsRead, c.want, err)
		}
	}
}

func TestHowAWriteFindsAndChangesItsDocument(t *testing.T) {
	update := func(filter, change string) string {
		return fmt.Sprintf("{update: c, updates: [{q: %s, u: %s}]}", filter, change)
	}
	const byPlayer, add = `{_id: ":player"}`, `{$inc: {n: ":amount"}}`
	type facts struct {
		Key                        []string
		Fresh, Overwrites, Appends bool
	}
	player := []string{"player"}
	for step, want := range map[string]facts{
		`{insert: c, documents: [{_id: ":event_id"}]}`: {
			Key: []string{"event_id"}, Overwrites: true,
		},
		`{insert: c, documents: [{p: ":player"}]}`: {
			Fresh: true, Overwrites: true,
		},
		update(byPlayer, `{$set: {n: ":amount"}}`): {
			Key: player, Overwrites: true,
		},
		update(byPlayer, `{$push: {all: ":amount"}}`): {
			Key: player, Appends: true,
		},
		update(`{p: ":player", seen: {$ne: ":event_id"}}`, add): {Key: player},
		update(`{$and: [{p: ":player"}, {n: {$eq: ":note"}}]}`, add): {
			Key: []string{"player", "note"},
		},
		update(`{p: ":player", n: {$lt: 200}}`, `{$inc: {n: 1}, $push: {all: ":amount"}}`): {Key: player, Fresh: true},
	} {
		statement := &ownStatement{step: compile(t, "write: "+step).Write[0]}
		write := statement.tableWrites()[0]
		got := facts{Fresh: write.Fresh, Overwrites: write.Overwrites, Appends: write.Appends}
		for _, arg := range write.Key {
			got.Key = append(got.Key, statement.step.Params[arg].Name)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", step, got, want)
		}
	}
}

const hourlyExpiry = `{createIndexes: c, indexes: [{name: ttl, key: {at: 1}, expireAfterSeconds: 3600}]}`

func TestTheLifetimesThatASchemaLeavesInForce(t *testing.T) {
	const series = `{create: c, timeseries: {timeField: at}, expireAfterSeconds: 60}`
	for schema, want := range map[string][]units.Duration{
		hourlyExpiry: {units.Hour},
		series:       {units.Minute},
		hourlyExpiry + `, {collMod: c, index: {name: ttl, expireAfterSeconds: 60}}`:            {units.Minute},
		hourlyExpiry + `, {collMod: other, index: {name: ttl, expireAfterSeconds: 60}}`:        {units.Hour},
		series + `, {collMod: c, expireAfterSeconds: "off"}`:                                   nil,
		`{createIndexes: c, indexes: [{name: n, key: {at: 1}}]}`:                               nil,
		`{createIndexes: c, indexes: [{name: n, key: {p: 1, at: 1}, expireAfterSeconds: 60}]}`: nil,
	} {
		engine := ownEngine{ttl: ttlRulesOf(compile(t, "schema: ["+schema+"]"))}
		if got := engine.Lifetimes(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", schema, got, want)
		}
	}
}

func TestTheServerIsToldToKeepWhatExpires(t *testing.T) {
	command := fill(compile(t, "schema: "+hourlyExpiry).Schema[0].Body, nil, plain)
	keptByServer(command)
	if got := jsonOf(t, command); !strings.Contains(got, fmt.Sprint(`"expireAfterSeconds":`, keptSeconds)) {
		t.Error(got)
	}
}

func TestEveryWayIntoACollectionPassesOverWhatHasExpired(t *testing.T) {
	const unexpired = `"$nor":[{"at":{"$lte":{"$date":"1970-01-01T23:00:00Z"}}}]`
	for step, want := range map[string]string{
		`{find: c}`:                                 `"filter":{` + unexpired,
		`{count: c, query: {p: 1}}`:                 `"query":{"p":1,` + unexpired,
		`{delete: c, deletes: [{q: {}, limit: 0}]}`: `"q":{` + unexpired,
		`{aggregate: c, pipeline: [{$limit: 1}]}`:   `[{"$match":{` + unexpired + `}},{"$limit":1}]`,
		`{aggregate: other, pipeline: [{$lookup: {from: c, as: all}}]}`: `"as":"all","pipeline":[{"$match":{` +
			unexpired,
		`{aggregate: other, pipeline: [{$unionWith: c}]}`: `"coll":"c","pipeline":[{"$match":{` +
			unexpired,
		`{find: other, filter: {p: 1}}`: `"filter":{"p":1}}`,
	} {
		design := compile(t, "schema: "+hourlyExpiry+"\nwrite: "+step)
		dayOne := alive{rules: ttlRulesOf(design), now: units.Time(0).Add(units.Day)}
		if got := jsonOf(t, dayOne.command(filled(design, ""))); !strings.Contains(got, want) {
			t.Errorf("%s became %s, which lacks %s", step, got, want)
		}
	}
}

func TestOnlyTheStatementsThatWereHeldUpAreSentAgain(t *testing.T) {
	for ordered, want := range map[bool]string{true: `["b","c"]`, false: `["b"]`} {
		command := bson.D{{Key: "documents", Value: bson.A{"a", "b", "c"}}, {Key: "ordered", Value: ordered}}
		if got := jsonOf(t, heldUp(command, []conflict{{Index: 1}})); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
