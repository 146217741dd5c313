package eventfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"

	"grind/service/custom"
	"grind/sim/traffic"
	"grind/units"
)

const (
	maxMinis = 50_000
	// maxAmountOverall keeps every sum in an int64, even a counter's that takes each redelivery.
	maxAmountOverall = 1e18
)

// parser turns rows into records, and keeps what must be known of all the files.
type parser struct {
	*table
	times          timeParser
	marks          decimalMarks
	players, minis dictionary

	parts      parts
	part       *part // the one that is being read
	lastLine   int
	headerless []string

	lines, early int64
	amounts      int64
	first, last  units.Time
}

func newParser(columns *table, order DateOrder) *parser {
	p := &parser{table: columns, times: timeParser{order: order}, first: units.Forever, last: units.Beginning}
	if p.own != nil {
		p.minis.names = []string{""}
	}
	return p
}

// read emits a record for every row of one more file.
func (p *parser) read(path string, text io.Reader, emit func(*record) error) error {
	file, err := p.openRows(path, text, func() { p.headerless = append(p.headerless, path) })
	if err != nil {
		return err
	}
	p.part = &part{path: path, linesBefore: p.lastLine}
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
		parsed := &record{line: p.lastLine}
		for c := range column(len(p.headings)) {
			if p.headings[c] == "" {
				continue
			}
			if c >= standardColumns && r.places[c] == 0 { // a key that a line of JSON lacks
				return r.fault(path, c, errEmpty)
			}
			if err := p.parseValue(parsed, c, trim(r.values[c])); err != nil {
				return r.fault(path, c, err)
			}
		}
		p.lines++
		p.part.events++
		if err := emit(parsed); err != nil {
			return err
		}
	}
}

func (p *parser) parseValue(r *record, c column, text string) (err error) {
	switch c {
	case eventID:
		return p.parseID(r, text)
	case player:
		r.Player, err = p.players.number(text, traffic.MaxPlayers)
	case mini:
		r.mini, err = p.minis.number(text, maxMinis)
	case amount:
		if r.Amount, err = parseAmount(text); err != nil {
			return err
		}
		p.amounts += max(r.Amount, -r.Amount)
		if p.amounts > maxAmountOverall {
			return errors.New("the amounts so far add up to more than 10^18")
		}
	case occurredAt:
		r.Time, err = p.times.parse(text)
		p.first = min(p.first, r.Time)
		p.last = max(p.last, r.Time)
	case deliveredAt:
		if text == "" || mayMeanNull(text) {
			r.At = r.Time
			p.part.undated++
		} else if r.At, err = p.times.parse(text); r.At < r.Time {
			p.early++
		}
	default:
		if c > standardColumns {
			r.packed += traffic.PackedSeparator
		}
		text, err = p.parseOwn(p.own[c-standardColumns].Kind, text)
		r.packed += text
	}
	return err
}

// parseOwn returns a value in the one spelling that custom.Value reads.
func (p *parser) parseOwn(kind custom.Kind, text string) (string, error) {
	switch kind {
	case custom.Int:
		n, err := parseAmount(text)
		return strconv.FormatInt(n, 10), err
	case custom.Float:
		fraction, err := parseFraction(text)
		if err != nil {
			return "", err
		}
		return fraction, p.marks.check(text)
	case custom.Time:
		at, err := p.times.parse(text)
		return at.String(), err
	case custom.Bool:
		truth, err := strconv.ParseBool(strings.ToLower(text))
		if err != nil {
			err = fmt.Errorf("%q is not true or false", text)
		}
		return strconv.FormatBool(truth), err
	}
	if strings.Contains(text, traffic.PackedSeparator) {
		return "", fmt.Errorf("%.60q holds a NUL character", text)
	}
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%.60q is not UTF-8 text: save the file as CSV UTF-8", text)
	}
	return norm.NFC.String(text), nil
}

// nilUUID is what Go, C# and ClickHouse write for an id that was never set.
const nilUUID = "00000000-0000-0000-0000-000000000000"

// parseID keeps a UUID as it is, and hashes any other id to 128 bits.
func (p *parser) parseID(r *record, text string) error {
	if text == "" || mayMeanNull(text) || text == nilUUID {
		p.part.nameless++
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

// notes lists what was assumed, or is odd enough to be a mistake.
func (p *parser) notes() (notes []string) {
	noteOn := func(paths []string, text string) {
		if len(paths) > 0 {
			notes = append(notes, Describe(paths)+": "+text)
		}
	}
	note := func(applies bool, format string, args ...any) {
		if applies {
			noteOn(p.parts.where(func(*part) bool { return true }), fmt.Sprintf(format, args...))
		}
	}
	if len(p.headerless) > 0 {
		notes = append(notes, fmt.Sprintf("%s has no header, so its columns were read as %s.", Describe(p.headerless),
			strings.Join(columnNames(), ", ")))
	}
	noteOn(p.parts.where(func(f *part) bool { return f.events == 0 }), "there is a header, but no event.")
	noteOn(p.parts.where(func(f *part) bool { return f.events > 0 && f.undated == f.events }),
		"no line has a delivered_at, so no message is late.")
	noteOn(p.parts.where(func(f *part) bool { return f.events > 0 && f.nameless == f.events }),
		"no line has an event_id, so each is its own event and none is a redelivery.")
	note(p.times.zoneless, "times without a zone were read as UTC.")
	note(p.early > 0, "%d of %d lines were delivered before they occurred; they were played as written.", p.early,
		p.lines)
	for _, names := range []dictionary{p.players, p.minis} {
		one, other, found := names.lookalikes()
		note(found, "%q and %q look like one name, but were kept apart.", one, other)
		if i := slices.IndexFunc(names.names, mayMeanNull); i >= 0 {
			note(true, "%q may stand for a missing value, but was read as a name.", names.names[i])
		}
	}
	return notes
}

// dictionary numbers names in the order that they are met.
type dictionary struct {
	names   []string
	numbers map[string]int // by every spelling met
}

func (d *dictionary) number(text string, limit int) (int, error) {
	if n, met := d.numbers[text]; met {
		return n, nil
	}
	text = strings.Clone(text) // or it would keep its whole line alive
	name, err := parseName(text)
	if err != nil {
		return 0, err
	}
	if d.numbers == nil {
		d.numbers = map[string]int{}
	}
	n, met := d.numbers[name]
	if !met {
		n = len(d.names)
		if n == limit {
			return 0, fmt.Errorf("the file has more than %d different values here", limit)
		}
		d.names, d.numbers[name] = append(d.names, name), n
	}
	d.numbers[text] = n
	return n, nil
}

// lookalikes finds two names that differ only in letter case, letter width, or a closing full stop or ".0", as pandas
// adds to a number.
func (d *dictionary) lookalikes() (one, other string, found bool) {
	folded := make(map[string]string, len(d.names))
	for _, name := range d.names {
		lower := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")
		lower = strings.TrimSuffix(lower, ".0")
		if twin, met := folded[lower]; met {
			return twin, name, true
		}
		folded[lower] = name
	}
	return "", "", false
}
