package eventfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"grind/input"
)

// cqlsh writes a quote as \" where CSV has "". Its files are known by its spelling of a time. An escaped quote
// passes through the CSV parser as a character that no text holds.
var cqlshTime = regexp.MustCompile(`\d \d\d:\d\d:\d\d(\.\d+)?[+-]\d{4}\b`)

const escapedQuote = "\uFFFF"

type csvRows struct {
	path   string
	source *csvSource
	reader *csv.Reader
	layout csvLayout
	// fewestFields is over the events so far.
	fewestFields int
}

func (t *table) newCSVRows(path string, text *bufio.Reader, head []byte, headerless func()) (rows, error) {
	source := &csvSource{text: text, cqlsh: cqlshTime.Match(head)}
	layout, err := t.findLayout(path, string(source.asCSV(head)))
	if err != nil {
		return nil, err
	}
	if layout.header == nil {
		headerless()
	}
	r := &csvRows{path: path, layout: layout, source: source}
	for range layout.linesAbove {
		_, _ = text.ReadString('\n') // these lines are in head, so they have been read already
	}
	r.reader = newCSVReader(r.source, layout.separator)
	return r, nil
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t' // it would swallow empty fields
	return reader
}

func (c *csvRows) next(r *row) error {
	for {
		c.source.startRecord()
		fields, err := c.reader.Read()
		if err != nil {
			return c.readError(err, r.line)
		}
		line, _ := c.reader.FieldPos(0)
		r.line = c.layout.linesAbove + line
		used := usedFields(fields)
		if used == 0 || slices.Equal(fields, c.layout.header) { // joined exports repeat their header
			continue
		}
		if used == 1 {
			return invalidLine(c.path, r.line,
				"%.60q is not an event: it has only one column, and the header's are split by %q", fields[0],
				c.layout.separator)
		}
		if used > c.layout.width {
			return invalidLine(c.path, r.line,
				"column %d: the line has more columns than the header; put quotes round a value that holds %q",
				c.layout.width+1, c.layout.separator)
		}
		if err := cmp.Or(c.checkQuotes(fields, r.line), c.checkWhole(fields, r.line)); err != nil {
			return err
		}
		copy(r.positions, c.layout.positions)
		for col, position := range r.positions {
			isThere := position > 0 && position <= len(fields)
			r.values[col] = ""
			r.nulls[col] = isThere && c.isNull(fields, position-1)
			if isThere && !r.nulls[col] {
				r.values[col] = c.unescape(fields[position-1])
			}
		}
		return nil
	}
}

// isNull takes a marker in quotes for text, as PostgreSQL does.
func (c *csvRows) isNull(fields []string, field int) bool {
	text := strings.TrimSpace(fields[field])
	return isNullMarker(text) && (text == `\N` || !c.isQuoted(field))
}

// checkWhole refuses a last line that was cut short, as by a broken download. Its last value could be read as another.
func (c *csvRows) checkWhole(fields []string, line int) error {
	if len(fields) < c.fewestFields && !bytes.HasSuffix(c.source.record, []byte("\n")) {
		return invalidLine(c.path, line, "the file seems to be cut short: its last line has fewer columns than the "+
			"others, and no line end. If it is whole, add one")
	}
	c.fewestFields = min(cmp.Or(c.fewestFields, len(fields)), len(fields))
	return nil
}

// usedFields is the number of fields up to the last that is not blank.
func usedFields(fields []string) int {
	n := len(fields)
	for n > 0 && strings.TrimSpace(fields[n-1]) == "" {
		n--
	}
	return n
}

func (c *csvRows) unescape(field string) string {
	if c.source.cqlsh {
		field = strings.ReplaceAll(field, escapedQuote, `"`)
	}
	if quoted, found := strings.CutPrefix(field, "'"); found && input.LooksLikeFormula(quoted) {
		return quoted
	}
	return field
}

func (c *csvRows) readError(err error, lastLine int) error {
	if errors.Is(err, io.EOF) {
		return err
	}
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return invalidLine(c.path, c.layout.linesAbove+syntax.StartLine, "column %d (in characters): %w", syntax.Column,
			syntax.Err)
	}
	return invalidLine(c.path, max(lastLine, c.layout.linesAbove)+1, "%w", err)
}

// csvSource feeds the CSV parser a line at a time, so that it can undo cqlsh's escapes and stop a runaway record.
type csvSource struct {
	text   *bufio.Reader
	cqlsh  bool
	unread []byte
	// record is the text of the record that is being read, with any empty lines before it.
	record                     []byte
	linesBefore, linesInRecord int
}

func (s *csvSource) startRecord() {
	s.linesBefore += s.linesInRecord
	s.record, s.linesInRecord = s.record[:0], 0
}

func (s *csvSource) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		line, err := s.text.ReadSlice('\n')
		if len(line) == 0 {
			return 0, err
		}
		if len(s.record)+len(line) > maxLineBytes {
			return 0, errLongLine
		}
		s.unread = s.asCSV(line)
		s.record = append(s.record, s.unread...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			s.linesInRecord++
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *csvSource) asCSV(text []byte) []byte {
	if !s.cqlsh || bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	return []byte(strings.NewReplacer(`\\`, `\`, `\"`, escapedQuote).Replace(string(text)))
}
