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
	positions  []int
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
			if !seenText && t.isBareRow(fields) {
				bare = &csvLayout{table: t, separator: separator, width: len(fields), positions: t.barePositions()}
			}
		}
		seenText = seenText || strings.TrimSpace(line) != ""
	}
	switch {
	case bare != nil:
		return *bare, nil
	case most < 2:
		return best, invalidLine(path, 1,
			"no header with the columns %s; add one (in cqlsh: COPY ... WITH HEADER = true)",
			t)
	}
	if err := best.locateColumns(); err != nil {
		return best, invalidLine(path, best.linesAbove, "%w", err)
	}
	// Lines above the header are skipped as titles. Sorting a file, or joining two, can put events there.
	if above := slices.IndexFunc(lines[:best.linesAbove-1], best.looksLikeEvent); above >= 0 {
		return best, invalidLine(path, above+1,
			"this looks like an event, but the header is below it, on line %d: move the header to the top",
			best.linesAbove)
	}
	return best, nil
}

func (t *table) countHeadings(fields []string) (named int) {
	for _, field := range fields {
		if t.findColumn(field) >= 0 {
			named++
		}
	}
	return named
}

// barePositions returns where each column is in a file without a header.
func (t *table) barePositions() (positions []int) {
	for _, c := range t.Columns {
		positions = append(positions, 1+slices.Index(t.WithoutHeader, c.Name))
	}
	return positions
}

// isBareRow reports whether a first line is data with every column in the documented order.
func (t *table) isBareRow(fields []string) bool {
	if t.WithoutHeader == nil || len(fields) != len(t.WithoutHeader) || !slices.Equal(t.headings, t.Names()) {
		return false
	}
	for c, position := range t.barePositions() {
		if !t.Columns[c].Kind.couldBe(fields[position-1]) {
			return false
		}
	}
	return true
}

// couldBe tells times, amounts and names apart.
func (k Kind) couldBe(text string) bool {
	switch k {
	case Amount:
		_, err := parseAmount(strings.TrimSpace(text))
		return err == nil
	case OccurredAt:
		return looksLikeTime(text)
	case DeliveredAt:
		return text == "" || mayMeanNull(text) || looksLikeTime(text)
	}
	return !looksLikeTime(text)
}

func (l *csvLayout) locateColumns() error {
	var unknown []string
	l.positions = make([]int, len(l.headings))
	for i, heading := range l.header {
		c := l.findColumn(heading)
		switch {
		case c < 0:
			unknown = append(unknown, heading)
		case l.positions[c] != 0:
			return fmt.Errorf("column %d: %s is also column %d", i+1, l.headings[c], l.positions[c])
		default:
			l.positions[c] = i + 1
		}
	}
	for _, heading := range unknown {
		if err := l.misspelling(heading, l.positions); err != nil {
			return err
		}
	}
	for c, position := range l.positions {
		if position == 0 && l.isRequired(c) {
			return fmt.Errorf("the header has no column %s", l.headings[c])
		}
	}
	return nil
}
