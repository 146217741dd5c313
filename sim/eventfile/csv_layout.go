package eventfile

import (
	"fmt"
	"slices"
	"strings"
)

const maxLinesAboveHeader = 50

// csvLayout is where the columns are.
type csvLayout struct {
	*table
	separator  rune
	linesAbove int      // above the first row of data: titles and the header
	header     []string // nil if the file has none
	places     []int
	width      int
}

// findLayout takes for the header the line, and the separator, that name the most columns.
func (t *table) findLayout(path, head string) (csvLayout, error) {
	var best csvLayout
	var bare *csvLayout
	most, seenText := 0, false
	lines := strings.SplitN(head, "\n", maxLinesAboveHeader+1)
	for above, line := range lines[:min(len(lines), maxLinesAboveHeader)] {
		for _, separator := range ",;\t|" {
			reader := newCSVReader(strings.NewReader(line), separator)
			reader.LazyQuotes = true
			fields, _ := reader.Read() // a line that cannot be split is not the header
			if named := t.countHeadings(fields); named > most {
				most = named
				best = csvLayout{
					table: t, separator: separator, linesAbove: above + 1, header: fields, width: len(fields),
				}
			}
			if !seenText && slices.Equal(t.headings, columnNames()) && isBareRow(fields) {
				bare = &csvLayout{
					table: t, separator: separator, width: int(standardColumns), places: []int{1, 2, 3, 4, 5, 6},
				}
			}
		}
		seenText = seenText || strings.TrimSpace(line) != ""
	}
	switch {
	case bare != nil:
		return *bare, nil
	case most < 2:
		return best, faultAt(path, 1, "no header with the columns %s; add one (in cqlsh: COPY ... WITH HEADER = true)",
			t)
	}
	if err := best.placeColumns(); err != nil {
		return best, faultAt(path, best.linesAbove, "%w", err)
	}
	// Lines above the header are skipped as titles. Sorting a file, or joining two, can put events there.
	if above := slices.IndexFunc(lines[:best.linesAbove-1], best.looksLikeEvent); above >= 0 {
		return best, faultAt(path, above+1,
			"this looks like an event, but the header is below it, on line %d: move the header to the top",
			best.linesAbove)
	}
	return best, nil
}

func (t *table) countHeadings(fields []string) (named int) {
	for _, field := range fields {
		if _, known := t.findColumn(field); known {
			named++
		}
	}
	return named
}

// isBareRow reports whether a first line is data with every column in the documented order.
func isBareRow(fields []string) bool {
	if len(fields) != int(standardColumns) || slices.ContainsFunc(fields[:amount], looksLikeTime) {
		return false
	}
	_, err := parseAmount(strings.TrimSpace(fields[amount]))
	delivered := fields[deliveredAt]
	return err == nil && looksLikeTime(fields[occurredAt]) &&
		(delivered == "" || mayMeanNull(delivered) || looksLikeTime(delivered))
}

func (l *csvLayout) placeColumns() error {
	var unknown []string
	l.places = make([]int, len(l.headings))
	for i, heading := range l.header {
		c, known := l.findColumn(heading)
		switch {
		case !known:
			unknown = append(unknown, heading)
		case l.places[c] != 0:
			return fmt.Errorf("column %d: %s is also column %d", i+1, l.headings[c], l.places[c])
		default:
			l.places[c] = i + 1
		}
	}
	for _, heading := range unknown {
		if err := l.misspelling(heading, l.places); err != nil {
			return err
		}
	}
	for c, place := range l.places {
		// one that was renamed is meant to be there
		if place == 0 && l.headings[c] != "" && (!column(c).optional() || l.headings[c] != columnNames()[c]) {
			return fmt.Errorf("the header has no column %s", l.headings[c])
		}
	}
	return nil
}
