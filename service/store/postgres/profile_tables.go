package postgres

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"grind/service/profile"
)

// profileSchema is the tables of profiles, with their statements.
type profileSchema struct {
	profiles, marks     *table
	increment, fileMark string
	lists               map[profile.ListKind]*listTables
}

// listTables holds one kind of list, in either layout.
type listTables struct {
	documents, records *table

	push, selectDocument, insert, selectRecords, selectChosen string
}

func listKinds() []profile.ListKind { return []profile.ListKind{profile.Encounters, profile.Magazine} }

const (
	selectProfile = "SELECT counters, changes FROM profiles WHERE player = $1"
	selectMarks   = "SELECT $2 = ANY (marks), marks[1], changes FROM profiles WHERE player = $1"
	selectFiled   = "SELECT FROM older_marks WHERE player = $1 AND mark = $2"

	// incrementProfile is given the change as a document. It needs the number of marks that are remembered.
	incrementProfile = `INSERT INTO profiles AS p VALUES ($1, $2::jsonb, 1, ARRAY[$3::bigint])
ON CONFLICT (player) DO UPDATE SET
  counters = jsonb_build_object(
    'battery', (p.counters->'battery')::bigint + ($2->'battery')::bigint,
    'pictures', (p.counters->'pictures')::bigint + ($2->'pictures')::bigint,
    'quest_level', (p.counters->'quest_level')::bigint + ($2->'quest_level')::bigint,
    'areas', p.counters->'areas' || CASE WHEN $4::text = '' THEN '{}' ELSE jsonb_build_object(
      $4, coalesce((p.counters->'areas'->$4)::bigint, 0) + ($2->'areas'->$4)::bigint) END),
  changes = p.changes + 1,
  marks = p.marks[cardinality(p.marks) + 2 - %d:] || $3
WHERE p.changes <= $5 AND $3 <> ALL (p.marks)`

	// pushItem is given a list of the one item, and what that adds to a document but for the digits of its index.
	pushItem = `INSERT INTO %s AS list VALUES ($1, $2, $3, $4)
ON CONFLICT (player, name) DO UPDATE SET
  items = list.items || excluded.items,
  bson_bytes = list.bson_bytes + $5 + length(jsonb_array_length(list.items)::text)
WHERE NOT list.items @> jsonb_build_array(jsonb_build_object('id', excluded.items->0->'id'))`
)

func newProfileSchema() *profileSchema {
	player := column{"player", textType}
	p := &profileSchema{
		profiles: overwriting(table{
			name: "profiles", comment: "A player's counters, and the marks of their latest changes",
			key: []column{player}, rest: []column{{"counters", "jsonb"}, {"changes", intType}, {"marks", "bigint[]"}},
		}),
		marks: &table{
			name: "older_marks", comment: "The marks that a profile has no more room for",
			key: []column{player, {"mark", intType}},
		},
		increment: fmt.Sprintf(incrementProfile, profile.Remembered),
		lists:     map[profile.ListKind]*listTables{},
	}
	p.fileMark = p.marks.put()
	for _, kind := range listKinds() {
		p.lists[kind] = newListTables(kind)
	}
	return p
}

func newListTables(kind profile.ListKind) *listTables {
	key := []column{{"player", textType}, {"name", textType}}
	l := &listTables{
		documents: overwriting(table{
			name:    string(kind) + "_lists",
			comment: "A whole list. It keeps to the size that a document may have on every store",
			key:     key, rest: []column{{"items", "jsonb"}, {"bson_bytes", intType}},
			check: fmt.Sprint("bson_bytes <= ", profile.MaxDocumentBytes),
		}),
		records: &table{
			name: string(kind) + "_items", comment: "One item of a list",
			key:  append(key, column{"id", idType}),
			rest: []column{{"at", timeType}, {"text", textType}, {"data", "bytea"}},
		},
	}
	l.push = fmt.Sprintf(pushItem, l.documents.name)
	l.selectDocument = "SELECT items FROM " + l.documents.name + " WHERE " + matching(key)
	l.insert = l.records.put()
	l.selectRecords = "SELECT id, at, text, data FROM " + l.records.name + " WHERE " + matching(key)
	l.selectChosen = l.selectRecords + " AND id = ANY ($3)"
	return l
}

func (l *listTables) in(layout profile.Layout) *table {
	if layout == profile.Nested {
		return l.documents
	}
	return l.records
}

// profileTables returns those of a layout, which may be none.
func profileTables(layout profile.Layout) []*table {
	if layout == "" {
		return nil
	}
	p := newProfileSchema()
	tables := []*table{p.profiles, p.marks}
	for _, kind := range listKinds() {
		tables = append(tables, p.lists[kind].in(layout))
	}
	return tables
}

// counters is the document of a profile, or of a change to one. Its areas are never null.
type counters struct {
	Battery    int64            `json:"battery"`
	Pictures   int64            `json:"pictures"`
	QuestLevel int64            `json:"quest_level"`
	Areas      map[string]int64 `json:"areas"`
}

func countersOf(p profile.Profile) counters {
	if p.Areas == nil {
		p.Areas = map[string]int64{}
	}
	return counters{p.Battery, p.Pictures, p.QuestLevel, p.Areas}
}

func (v values) list(l profile.List) values { return v.text(l.Player).text(l.Name) }

// An item's text may hold a NUL, which neither text nor jsonb can, so that is written as two other characters.
var (
	escapeNUL   = strings.NewReplacer("\x00", "\x01\x02", "\x01", "\x01\x01")
	unescapeNUL = strings.NewReplacer("\x01\x02", "\x00", "\x01\x01", "\x01")
)

func (v values) item(i *profile.Item) values {
	return v.id(i.ID).time(i.At).text(escapeNUL.Replace(i.Text)).bytes(i.Data)
}

func (r *row) item() profile.Item {
	item := profile.Item{ID: r.id(), At: r.time(), Text: unescapeNUL.Replace(r.text())}
	if data := r.bytes(); len(data) > 0 {
		item.Data = bytes.Clone(data)
	}
	return item
}

func (v values) document(l profile.List, items []profile.Item) (values, error) {
	escaped := slices.Clone(items)
	for i := range escaped {
		escaped[i].Text = escapeNUL.Replace(escaped[i].Text)
	}
	text, err := json.Marshal(escaped)
	return v.list(l).jsonb(text).int(int64(l.DocumentBytes(items))), err
}

func (r *row) document() (items []profile.Item, err error) {
	err = json.Unmarshal(r.jsonb(), &items)
	for i := range items {
		items[i].Text = unescapeNUL.Replace(items[i].Text)
	}
	return items, err
}
