package eventfile

import (
	"fmt"
	"slices"
	"strings"
)

const maxLinesAboveHeader = 50

// csvLayout is where the columns are.
type csvLayout struct {
	separator  rune
	linesAbove int      // above the first row of data: titles and the header
	header     []string // nil if the file has none
	places     [columns]int
	width      int
}

// findLayout takes for the header the line, and the separator, that name the most columns.
func findLayout(path, head string) (csvLayout, error) {
	var best csvLayout
	var bare *csvLayout
	most, seenText := 0, false
	lines := strings.SplitN(head, "\n", maxLinesAboveHeader+1)
	for above, line := range lines[:min(len(lines), maxLinesAboveHeader)] {
		for _, separator := range ",;\t|" {
			reader := newCSVReader(strings.NewReader(line), separator)
			reader.LazyQuotes = true
			fields, _ := reader.Read() // a line that cannot be split is not the header
			if named := countHeadings(fields); named > most {
				most, best = named, csvLayout{separator: separator, linesAbove: above + 1, header: fields, width: len(fields)}
			}
			if !seenText && isBareRow(fields) {
				bare = &csvLayout{separator: separator, width: int(columns), places: [...]int{1, 2, 3, 4, 5, 6}}
			}
		}
		seenText = seenText || strings.TrimSpace(line) != ""
	}
	switch {
	case bare != nil:
		return *bare, nil
	case most < 2:
		return best, faultAt(path, 1, "no header with the columns %s; add one (in cqlsh: COPY ... WITH HEADER = true)",
			strings.Join(columnNames(), ", "))
	}
	if err := best.placeColumns(); err != nil {
		return best, faultAt(path, best.linesAbove, "%w", err)
	}
	return best, nil
}

func countHeadings(fields []string) (named int) {
	for _, field := range fields {
		if _, known := findColumn(field); known {
			named++
		}
	}
	return named
}

// isBareRow reports whether a first line is data with every column in the documented order.
func isBareRow(fields []string) bool {
	isTime := func(field string) bool {
		_, err := new(timeParser).parse(strings.TrimSpace(field))
		return err == nil
	}
	if len(fields) != int(columns) || slices.ContainsFunc(fields[:amount], isTime) {
		return false
	}
	_, err := parseAmount(strings.TrimSpace(fields[amount]))
	return err == nil && isTime(fields[occurredAt]) && (fields[deliveredAt] == "" || isTime(fields[deliveredAt]))
}

func (l *csvLayout) placeColumns() error {
	var unknown []string
	for i, heading := range l.header {
		c, known := findColumn(heading)
		switch {
		case !known:
			unknown = append(unknown, heading)
		case l.places[c] != 0:
			return fmt.Errorf("column %d: %s is also column %d", i+1, c, l.places[c])
		default:
			l.places[c] = i + 1
		}
	}
	for _, heading := range unknown {
		if err := misspelling(heading, l.places); err != nil {
			return err
		}
	}
	for c, place := range l.places {
		if place == 0 && !column(c).optional() {
			return fmt.Errorf("the header has no column %s", column(c))
		}
	}
	return nil
}
