// Package eventfile reads and writes files of deliveries: CSV or JSON Lines with the columns event_id, player,
// mini, amount, occurred_at and delivered_at, or with a user's own in place of mini and amount. It reads them as
// spreadsheets and cqlsh save them, in any order and of any size, and refuses what it would have to guess at.
package eventfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"grind/input"
	"grind/service/custom"
)

type column int

const (
	eventID column = iota
	player
	mini
	amount
	occurredAt
	deliveredAt
	// standardColumns is also the first of a user's own.
	standardColumns
)

func columnNames() []string {
	return []string{"event_id", "player", "mini", "amount", "occurred_at", "delivered_at"}
}

// table is the columns that a file is to have: the standard ones, and then any of a user's own, in place of mini and
// amount.
type table struct {
	headings []string // "" for one that it is not to have
	own      []custom.Field
}

// newTable takes the file's own headings for some columns, by grind's names for them.
func newTable(own []custom.Field, renamed map[string]string) *table {
	t := &table{headings: columnNames(), own: own}
	for _, field := range own {
		t.headings = append(t.headings, field.Name)
		t.headings[mini], t.headings[amount] = "", ""
	}
	for i, name := range t.headings {
		t.headings[i] = cmp.Or(renamed[name], name)
	}
	return t
}

func (t *table) String() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(t.headings), func(heading string) bool { return heading == "" }),
		", ")
}

func (t *table) newRow() *row {
	n := len(t.headings)
	return &row{table: t, values: make([]string, n), places: make([]int, n), nulls: make([]bool, n)}
}

func (c column) optional() bool { return c == eventID || c == deliveredAt }

// findColumn matches a heading whatever its letter case and punctuation: "Event ID" and eventId are event_id.
func (t *table) findColumn(heading string) (column, bool) {
	if exact := slices.Index(t.headings, heading); exact >= 0 && heading != "" {
		return column(exact), true
	}
	letters := func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, s)
	}
	heading = letters(heading)
	found := slices.IndexFunc(t.headings, func(name string) bool { return name != "" && letters(name) == heading })
	return column(found), found >= 0
}

// row is one line of a file, still as text.
type row struct {
	*table
	line   int
	values []string
	places []int  // where each value stood, from 1: a CSV field or a byte of JSON; 0 if it was absent
	nulls  []bool // which values are empty because the file has a marker such as NULL
}

// rows is a file being read.
type rows interface {
	// next fills in the next row that is not empty, or returns io.EOF.
	next(r *row) error
}

// faultAt words a problem with a whole line.
func faultAt(path string, line int, format string, args ...any) error {
	return input.Errorf("%s:%d: %w", path, line, fmt.Errorf(format, args...))
}

// fault words a problem with one value.
func (r *row) fault(path string, c column, err error) error {
	if r.nulls[c] {
		err = fmt.Errorf(
			`%w: the line has a marker such as NULL or \N there. If NULL is meant as text, put it in quotes`, err,
		)
	}
	if r.places[c] == 0 {
		return faultAt(path, r.line, "column %s: %w", r.headings[c], err)
	}
	return faultAt(path, r.line, "column %d (%s): %w", r.places[c], r.headings[c], err)
}

// misspelling returns an error if a heading that means nothing looks meant for a column that is absent. Reading on
// without delivered_at would make every message punctual and every design right.
func (t *table) misspelling(heading string, places []int) error {
	var absent []string
	for c, place := range places {
		if place == 0 && t.headings[c] != "" {
			absent = append(absent, t.headings[c])
		}
	}
	if meant := input.Nearest(strings.TrimSpace(heading), absent, 2); meant != "" {
		return fmt.Errorf("unknown column %q: did you mean %q? Rename it to that, or to something unlike it", heading,
			meant)
	}
	return nil
}
