package eventfile

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"

	"grind/sim/traffic"
	"grind/units"
)

const (
	maxLabels = 50_000
	// maxAmountOverall keeps every sum in an int64, even a counter's that takes each redelivery.
	maxAmountOverall = 1e18
)

// parser turns rows into records, and keeps what must be known of all the files.
type parser struct {
	*table
	times           timeParser
	marks           decimalMarks
	players, labels dictionary
	names           []dictionary // by column: what has been met in those of the kinds Name and NameSet
	packed          []string     // the values of the line that is being read

	parts      parts
	part       *part // the one that is being read
	lastLine   int
	headerless []string

	lines, early int64
	amounts      int64
	first, last  units.Time
}

func newParser(columns *table, order DateOrder) *parser {
	p := &parser{
		table: columns, times: timeParser{order: order}, names: make([]dictionary, len(columns.Columns)),
		first: units.Forever, last: units.Beginning,
	}
	if p.columnOf(Label) < 0 {
		p.labels.names = []string{""}
	}
	return p
}

// read emits a record for every row of one more file.
func (p *parser) read(path string, text io.Reader, emit func(*record) error) error {
	file, err := p.openRows(path, text, func() { p.headerless = append(p.headerless, path) })
	if err != nil {
		return err
	}
	p.part = &part{path: path, linesBefore: p.lastLine, defaulted: make([]int64, len(p.Columns))}
	p.marks = decimalMarks{}
	p.parts = append(p.parts, p.part)
	r := p.newRow()
	for {
		if err := file.next(r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		p.lastLine = p.part.linesBefore + r.line
		parsed, err := p.parseRow(path, r)
		if err != nil {
			return err
		}
		p.lines++
		p.part.events++
		if err := emit(parsed); err != nil {
			return err
		}
	}
}

func (p *parser) parseRow(path string, r *row) (*record, error) {
	parsed := &record{line: p.lastLine}
	parsed.At = units.Beginning
	p.packed = p.packed[:0]
	for c := range p.Columns {
		if r.positions[c] == 0 && p.Columns[c].Need == Required { // a key that a line of JSON lacks
			return nil, r.invalidValue(path, c, errEmpty)
		}
		if err := p.parseValue(parsed, c, trim(r.values[c])); err != nil {
			return nil, r.invalidValue(path, c, err)
		}
	}
	if parsed.At == units.Beginning {
		parsed.At = parsed.Time
	} else if parsed.At < parsed.Time {
		p.early++
	}
	if p.Complete != nil {
		if err := p.Complete(p.packed); err != nil {
			return nil, invalidLine(path, r.line, "%w", err)
		}
	}
	parsed.packed = strings.Join(p.packed, traffic.PackedSeparator)
	return parsed, nil
}

func (p *parser) parseValue(r *record, c int, text string) (err error) {
	switch p.Columns[c].Kind {
	case EventID:
		return p.parseID(r, c, text)
	case Player:
		r.Player, err = p.players.number(text, traffic.MaxPlayers)
	case Label:
		r.label, err = p.labels.number(text, maxLabels)
	case Amount:
		if r.Amount, err = parseAmount(text); err != nil {
			return err
		}
		p.amounts += max(r.Amount, -r.Amount)
		if p.amounts > maxAmountOverall {
			return errors.New("the amounts so far add up to more than 10^18")
		}
	case OccurredAt:
		r.Time, err = p.times.parse(text)
		p.first = min(p.first, r.Time)
		p.last = max(p.last, r.Time)
	case DeliveredAt:
		if text == "" || mayMeanNull(text) {
			p.part.defaulted[c]++
		} else {
			r.At, err = p.times.parse(text)
		}
	default:
		text, err = p.parsePacked(c, text)
		p.packed = append(p.packed, text)
	}
	return err
}

// nilUUID is what Go, C# and ClickHouse write for an id that was never set.
const nilUUID = "00000000-0000-0000-0000-000000000000"

// parseID keeps a UUID as it is, and hashes any other id to 128 bits.
func (p *parser) parseID(r *record, c int, text string) error {
	if text == "" || mayMeanNull(text) || text == nilUUID {
		p.part.defaulted[c]++
		r.ID = xxh3.HashString128("\x00line " + strconv.Itoa(r.line)).Bytes()
		r.nameless = true
		return nil
	}
	if len(text) == 36 {
		if id, err := uuid.Parse(text); err == nil {
			r.ID = id
			return nil
		}
	}
	name, err := parseName(text)
	r.ID = xxh3.HashString128(name).Bytes()
	r.eventName = strings.Clone(name)
	return err
}
