package eventfile

import (
	"bytes"
	"strings"
)

// Many exports write no quotes of their own, so a quote in one is only part of a value, such as a player's chat. Two of
// those read as a quoted value, which takes in all that lies between them.

// checkQuotes refuses a record that is more likely to be the work of two stray quotes.
func (c *csvRows) checkQuotes(fields []string, line int) error {
	if c.source.linesInRecord > 1 {
		lines := strings.Split(strings.Trim(string(c.source.record), "\n"), "\n")
		if c.layout.holdsTwoEvents(lines) {
			return invalidLine(c.path, line, "a quote opens here and closes on line %d, "+
				"so lines that look like events would be read as one value. "+
				"If the quotes are only text, export the file with its values quoted, or as JSON Lines",
				line+len(lines)-1)
		}
	}
	if c.layout.separator == '\t' && len(fields) < c.layout.width &&
		bytes.Count(c.source.record, []byte("\t")) == c.layout.width-1 {
		return invalidLine(c.path, line, "a pair of quotes joins two columns, so the line has fewer than the header. "+
			"If the quotes are only text, export the file with its values quoted, or as JSON Lines")
	}
	return nil
}

// isQuoted takes the index of one of the last record's fields.
func (c *csvRows) isQuoted(field int) bool {
	if bytes.IndexByte(c.source.record, '"') < 0 {
		return false
	}
	line, column := c.reader.FieldPos(field)
	lines := bytes.Split(c.source.record, []byte("\n"))
	return bytes.HasPrefix(lines[line-1-c.source.linesBefore][column-1:], []byte(`"`))
}

// holdsTwoEvents looks at the first line last, which spares a record with an ordinary note the costly part.
func (l *csvLayout) holdsTwoEvents(lines []string) bool {
	found := 0
	for _, line := range lines[1:] {
		if l.looksLikeEvent(line) {
			found++
		}
	}
	return found > 1 || found == 1 && l.looksLikeEvent(lines[0])
}

// looksLikeEvent reports whether a line, with or without regard to quotes, has a time where the header has occurred_at.
func (l *csvLayout) looksLikeEvent(line string) bool {
	needed := 0
	for c, position := range l.positions {
		if l.Columns[c].Need == Required {
			needed = max(needed, position)
		}
	}
	if strings.Count(line, string(l.separator))+1 < needed {
		return false
	}
	reader := newCSVReader(strings.NewReader(line), l.separator)
	reader.LazyQuotes = true
	quoted, _ := reader.Read() // a line that cannot be split has no fields
	position := l.positions[l.columnOf(OccurredAt)]
	for _, fields := range [][]string{quoted, strings.Split(line, string(l.separator))} {
		if len(fields) >= needed && looksLikeTime(strings.Trim(fields[position-1], `" `)) {
			return true
		}
	}
	return false
}
