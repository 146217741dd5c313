// Package eventfile reads and writes files of deliveries: CSV or JSON Lines with the columns event_id, player,
// mini, amount, occurred_at and delivered_at. It reads them as spreadsheets and cqlsh save them, in any order and
// of any size, and refuses what it would have to guess at.
package eventfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"grind/input"
)

type column int

const (
	eventID column = iota
	player
	mini
	amount
	occurredAt
	deliveredAt
	columns
)

func columnNames() []string {
	return []string{"event_id", "player", "mini", "amount", "occurred_at", "delivered_at"}
}

func (c column) String() string { return columnNames()[c] }

func (c column) optional() bool { return c == eventID || c == deliveredAt }

// findColumn matches a heading whatever its letter case and punctuation: "Event ID" and eventId are event_id.
func findColumn(heading string) (column, bool) {
	if exact := slices.Index(columnNames(), heading); exact >= 0 {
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
	found := slices.IndexFunc(columnNames(), func(name string) bool { return letters(name) == heading })
	return column(found), found >= 0
}

// row is one line of a file, still as text.
type row struct {
	line   int
	values [columns]string
	places [columns]int // where each value stood, from 1: a CSV field or a byte of JSON; 0 if it was absent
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
	if r.places[c] == 0 {
		return faultAt(path, r.line, "column %s: %w", c, err)
	}
	return faultAt(path, r.line, "column %d (%s): %w", r.places[c], c, err)
}

// misspelling returns an error if a heading that means nothing looks meant for a column that is absent. Reading on
// without delivered_at would make every message punctual and every design right.
func misspelling(heading string, places [columns]int) error {
	var absent []string
	for c, place := range places {
		if place == 0 {
			absent = append(absent, column(c).String())
		}
	}
	if meant := input.Nearest(strings.TrimSpace(heading), absent, 2); meant != "" {
		return fmt.Errorf("unknown column %q: did you mean %q? Rename it to that, or to something unlike it", heading, meant)
	}
	return nil
}
