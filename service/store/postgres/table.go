package postgres

import (
	"fmt"
	"strings"
)

// The types of columns. Text is compared by its bytes, as on every other store, whatever the database's collation.
const (
	textType = `text COLLATE "C"`
	intType  = "bigint"
	idType   = "uuid"
	timeType = "timestamptz"
)

type column struct{ name, kind string }

func namesOf(columns []column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return strings.Join(names, ", ")
}

// table is one of a built-in design's. Its rows have the key's columns first.
type table struct {
	name, comment string
	key, rest     []column
	// keyOrder is set if the key's index has a column in falling order, which a primary key cannot.
	keyOrder string
	// covers puts the other columns in the key's index too, so that a read need not visit the table.
	covers bool
	// index is the columns of any second index, and check any condition that rows must meet.
	index, check string
	// update is what a write does to a row that has its key. Without it, the write is dropped.
	update string
}

// overwriting has a write replace the row with its key.
func overwriting(t table) *table {
	var changes []string
	for _, c := range t.rest {
		changes = append(changes, c.name+" = excluded."+c.name)
	}
	t.update = strings.Join(changes, ", ")
	return &t
}

func (t *table) columns() []column { return append(t.key[:len(t.key):len(t.key)], t.rest...) }

func (t *table) definition() string {
	var lines []string
	for _, c := range t.columns() {
		lines = append(lines, c.name+" "+c.kind+" NOT NULL")
	}
	var indexes string
	switch {
	case t.keyOrder != "":
		indexes = fmt.Sprintf("\nCREATE UNIQUE INDEX ON %s (%s);", t.name, t.keyOrder)
	case t.covers:
		lines = append(lines, fmt.Sprintf("PRIMARY KEY (%s) INCLUDE (%s)", namesOf(t.key), namesOf(t.rest)))
	default:
		lines = append(lines, fmt.Sprintf("PRIMARY KEY (%s)", namesOf(t.key)))
	}
	if t.check != "" {
		lines = append(lines, "CHECK ("+t.check+")")
	}
	if t.index != "" {
		indexes += fmt.Sprintf("\nCREATE INDEX ON %s (%s);", t.name, t.index)
	}
	return fmt.Sprintf("-- %s\nCREATE TABLE %s (\n  %s\n);%s", t.comment, t.name, strings.Join(lines, ",\n  "), indexes)
}

// insertFrom returns the statement that writes the rows of a query or of a VALUES.
func (t *table) insertFrom(source string) string {
	action := "NOTHING"
	if t.update != "" {
		action = "UPDATE SET " + t.update
	}
	return fmt.Sprintf("INSERT INTO %s %s ON CONFLICT (%s) DO %s", t.name, source, namesOf(t.key), action)
}

// put returns the statement that writes one row.
func (t *table) put() string {
	markers := make([]string, len(t.columns()))
	for i := range markers {
		markers[i] = fmt.Sprint("$", i+1)
	}
	return t.insertFrom("VALUES (" + strings.Join(markers, ", ") + ")")
}

// matching returns the condition that some columns equal the first arguments.
func matching(columns []column) string {
	conditions := make([]string, len(columns))
	for i, c := range columns {
		conditions[i] = fmt.Sprintf("%s = $%d", c.name, i+1)
	}
	return strings.Join(conditions, " AND ")
}
