// Package eventfile reads and writes files of deliveries, as CSV or JSON Lines, with the columns of a domain's Format.
// It reads them as spreadsheets and cqlsh save them, in any order and of any size, and refuses what it would have to
// guess at.
package eventfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"grind/input"
)

// table is the columns that a file is to have, under the headings that the user has given them.
type table struct {
	Format
	headings []string // by column
}

// newTable takes the file's own headings for some columns, by grind's names for them.
func newTable(format Format, renamed map[string]string) *table {
	t := &table{Format: format}
	for _, c := range format.Columns {
		t.headings = append(t.headings, cmp.Or(renamed[c.Name], c.Name))
	}
	return t
}

func (t *table) String() string {
	var required, optional []string
	for c, heading := range t.headings {
		if t.isRequired(c) {
			required = append(required, heading)
		} else {
			optional = append(optional, heading)
		}
	}
	if len(optional) == 0 {
		return strings.Join(required, ", ")
	}
	return fmt.Sprintf("%s (and optionally %s)", strings.Join(required, ", "), strings.Join(optional, ", "))
}

func (t *table) isRenamed(c int) bool { return t.headings[c] != t.Columns[c].Name }

// isRequired is also true of an optional column that was renamed, since that one is meant to be there.
func (t *table) isRequired(c int) bool { return t.Columns[c].Need == Required || t.isRenamed(c) }

// columnOf returns the first column of a kind.
func (t *table) columnOf(kind Kind) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Kind == kind })
}

// spellings returns the headings that a column may have.
func (t *table) spellings(c int) []string {
	if t.isRenamed(c) {
		return t.headings[c : c+1]
	}
	return append([]string{t.headings[c]}, t.Columns[c].Aliases...)
}

func lettersOf(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// findColumn matches a heading whatever its letter case and punctuation: "Event ID" and eventId are event_id. It
// returns -1 for a heading that means nothing. A heading that the user has given wins over grind's own.
func (t *table) findColumn(heading string) int {
	letters := lettersOf(heading)
	isAlike := func(spelling string) bool { return letters != "" && lettersOf(spelling) == letters }
	for _, matches := range []func(c int) bool{
		func(c int) bool { return t.isRenamed(c) && t.headings[c] == heading },
		func(c int) bool { return t.headings[c] == heading },
		func(c int) bool { return isAlike(t.headings[c]) },
		func(c int) bool { return slices.ContainsFunc(t.spellings(c), isAlike) },
	} {
		for c := range t.headings {
			if matches(c) {
				return c
			}
		}
	}
	return -1
}

// misspelling returns an error if a heading that means nothing looks meant for a column that is absent. Reading on
// without delivered_at would make every message punctual and every design right.
func (t *table) misspelling(heading string, positions []int) error {
	const shortest = 4 // a shorter heading, such as id, is within two edits of too many others
	var absent []string
	for c, position := range positions {
		if position == 0 && t.Columns[c].Need != Incidental {
			absent = append(absent, t.spellings(c)...)
		}
	}
	absent = slices.DeleteFunc(absent, func(spelling string) bool { return len(spelling) < shortest })
	if meant := input.Nearest(strings.TrimSpace(heading), absent, 2); meant != "" {
		return fmt.Errorf("unknown column %q: did you mean %q? Rename it to that, or to something unlike it",
			heading, meant)
	}
	return nil
}

// row is one line of a file, still as text. Its slices go by column.
type row struct {
	*table
	line      int
	values    []string
	positions []int  // where each value stood, from 1: a CSV field or a byte of JSON; 0 if it was absent
	nulls     []bool // which values are empty because the file has a marker such as NULL
}

func (t *table) newRow() *row {
	n := len(t.headings)
	return &row{table: t, values: make([]string, n), positions: make([]int, n), nulls: make([]bool, n)}
}

// rows is a file being read.
type rows interface {
	// next fills in the next row that is not empty, or returns io.EOF.
	next(r *row) error
}

// invalidLine words a problem with a whole line.
func invalidLine(path string, line int, format string, args ...any) error {
	return input.Errorf("%s:%d: %w", path, line, fmt.Errorf(format, args...))
}

// invalidValue words a problem with one value.
func (r *row) invalidValue(path string, c int, err error) error {
	if r.nulls[c] {
		err = fmt.Errorf(
			`%w: the line has a marker such as NULL or \N there. If NULL is meant as text, put it in quotes`, err,
		)
	}
	if r.positions[c] == 0 {
		return invalidLine(path, r.line, "column %s: %w", r.headings[c], err)
	}
	return invalidLine(path, r.line, "column %d (%s): %w", r.positions[c], r.headings[c], err)
}
