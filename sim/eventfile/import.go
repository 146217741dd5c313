package eventfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"grind/input"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/units"
)

// Options says how to read the files.
type Options struct {
	// Scratch is a folder for the sorted copy, which needs up to about twice the file's size.
	Scratch   string
	DateOrder DateOrder
	Progress  progress.Reporter
	Format    Format
	// Headings has the file's own, by grind's names for the columns.
	Headings map[string]string

	sortChunk int
}

// Import reads some files as if they were one, checks them, and sorts them by player into a Spool. Each has its own
// format and header. It keeps the players' names in memory, but not their lines.
func Import(ctx context.Context, paths []string, options Options) (*Spool, error) {
	size, err := Size(paths)
	if err != nil {
		return nil, err
	}
	var spool *Spool
	// Reading is about half of the work; the two sorts share the rest.
	err = options.Progress.Step("Reading events", 2*size, func(advance progress.Advance) error {
		spool, err = load(ctx, paths, options, advance)
		if errors.Is(err, errAmbiguousDate) && canReread(paths) {
			options.DateOrder = newTable(options.Format, options.Headings).findDateOrder(ctx, paths)
			if options.DateOrder != "" {
				spool, err = load(ctx, paths, options, advance)
			}
		}
		return cmp.Or(ctx.Err(), err)
	})
	return spool, err
}

// findDateOrder looks for a date that can be read only one way.
func (t *table) findDateOrder(ctx context.Context, paths []string) (order DateOrder) {
	for i := 0; i < len(paths) && order == ""; i++ {
		// A file that cannot be read settles nothing.
		_ = withFile(ctx, paths[i], func(file io.Reader) error {
			lines, err := t.openRows(paths[i], file, func() {})
			for r := t.newRow(); err == nil && order == "" && lines.next(r) == nil; {
				for c, column := range t.Columns {
					if column.Kind.isTime() {
						order = cmp.Or(order, evidentOrder(trim(r.values[c])))
					}
				}
			}
			return err
		})
	}
	return order
}

// load sorts twice: by event, to find redeliveries and contradictions, and then by player.
func load(ctx context.Context, paths []string, options Options, advance progress.Advance) (*Spool, error) {
	spool := &Spool{
		format: options.Format, sorter: sorter{dir: options.Scratch, chunk: cmp.Or(options.sortChunk, 100_000)},
	}
	writer, err := newSpoolWriter(spool)
	if err != nil {
		return nil, err
	}

	p := newParser(newTable(options.Format, options.Headings), options.DateOrder)
	counted := &countingReader{advance: advance}
	readAll := func(emit func(*record) error) error {
		for _, path := range paths {
			err := withFile(ctx, path, func(file io.Reader) error {
				counted.source = file
				return p.read(path, counted, emit)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	ranks := sync.OnceValue(func() []int { return spool.takeNames(p) })
	halfLine := func() { advance(counted.bytes / p.lines / 2) }
	var original *record
	err = spool.sorter.sort(ctx, byPlayer, func(emit func(*record) error) error {
		return spool.sorter.sort(ctx, byEvent, readAll, func(r *record) error {
			r.Player = ranks()[r.Player]
			r.Repeat = original != nil && original.ID == r.ID
			if !r.Repeat {
				original = r
			} else if err := spool.contradiction(original, r); err != nil {
				return err
			}
			halfLine()
			return emit(r)
		})
	}, func(r *record) error {
		halfLine()
		return writer.add(r)
	})
	if err == nil && p.lines == 0 {
		err = input.Errorf("%s: the file has a header but no events", Describe(paths))
	}
	if err = cmp.Or(err, writer.finish()); err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	spool.start = p.first.Floor(units.Day)
	spool.end = p.last.Next(units.Day)
	spool.size = p.lines
	spool.Notes = p.notes()
	return spool, nil
}

func byEvent(a, b *record) int {
	if order := bytes.Compare(a.ID[:], b.ID[:]); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.line, b.line))
}

func byPlayer(a, b *record) int {
	if a.Player != b.Player {
		return cmp.Compare(a.Player, b.Player)
	}
	return traffic.CompareDeliveries(a.Delivery, b.Delivery)
}

// takeNames keeps the players in the order of their names, and returns each one's new number by its old.
func (s *Spool) takeNames(p *parser) []int {
	s.parts = p.parts
	s.labels = p.labels.names
	s.players = slices.Sorted(slices.Values(p.players.names))
	ranks := make([]int, len(s.players))
	for rank, name := range s.players {
		ranks[p.players.numbers[name]] = rank
	}
	return ranks
}

// contradiction returns an error if two lines with one event id tell different stories.
func (s *Spool) contradiction(a, b *record) error {
	if a.Player == b.Player && a.label == b.label && a.Amount == b.Amount && a.packed == b.packed && a.Time == b.Time {
		return nil
	}
	if a.line > b.line {
		a, b = b, a
	}
	path, line := s.parts.locate(b.line)
	idColumn := slices.IndexFunc(s.format.Columns, func(c Column) bool { return c.Kind == EventID })
	return invalidLine(path, line,
		"%s %q has two different contents; a redelivery may differ only in delivered_at\n  %s: %s\n  %s: %s",
		s.format.Columns[idColumn].Name, cmp.Or(b.eventName, b.ID.String()),
		s.parts.name(a.line), s.describe(a), s.parts.name(b.line), s.describe(b))
}

// describe lists the values that every delivery of an event must share.
func (s *Spool) describe(r *record) string {
	var described []string
	packed := Values{r.packed}
	for _, c := range s.format.Columns {
		var value string
		switch c.Kind {
		case EventID, DeliveredAt:
			continue
		case Player:
			value = strconv.Quote(s.players[r.Player])
		case Label:
			value = strconv.Quote(s.labels[r.label])
		case Amount:
			value = strconv.FormatInt(r.Amount, 10)
		case OccurredAt:
			value = r.Time.String()
		case NameSet:
			value = fmt.Sprintf("%q", packed.Names())
		case Name, Text:
			value = fmt.Sprintf("%.200q", packed.Text())
		default:
			value = packed.Text()
		}
		described = append(described, c.Name+" "+value)
	}
	return strings.Join(described, ", ")
}

type countingReader struct {
	source  io.Reader
	bytes   int64
	advance progress.Advance
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.bytes += int64(n)
	c.advance(int64(n))
	return n, err
}
