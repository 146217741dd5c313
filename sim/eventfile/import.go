package eventfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"grind/input"
	"grind/service/custom"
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
	// Own, if there are any, are the columns that take the place of mini and amount. Their values come packed in Mini.
	Own []custom.Field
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
			options.DateOrder = newTable(options.Own, options.Headings).findDateOrder(ctx, paths)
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
				order = cmp.Or(evidentOrder(trim(r.values[occurredAt])), evidentOrder(trim(r.values[deliveredAt])))
			}
			return err
		})
	}
	return order
}

// load sorts twice: by event, to find redeliveries and contradictions, and then by player.
func load(ctx context.Context, paths []string, options Options, advance progress.Advance) (*Spool, error) {
	spool := &Spool{sorter: sorter{dir: options.Scratch, chunk: cmp.Or(options.sortChunk, 100_000)}}
	writer, err := newSpoolWriter(spool)
	if err != nil {
		return nil, err
	}

	p := newParser(newTable(options.Own, options.Headings), options.DateOrder)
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
	s.minis = p.minis.names
	s.players = slices.Sorted(slices.Values(p.players.names))
	ranks := make([]int, len(s.players))
	for rank, name := range s.players {
		ranks[p.players.numbers[name]] = rank
	}
	return ranks
}

// contradiction returns an error if two lines with one event id tell different stories.
func (s *Spool) contradiction(a, b *record) error {
	if a.Player == b.Player && a.mini == b.mini && a.Amount == b.Amount && a.packed == b.packed && a.Time == b.Time {
		return nil
	}
	if a.line > b.line {
		a, b = b, a
	}
	describe := func(r *record) string {
		if r.packed != "" {
			return fmt.Sprintf("player %q, values %.200q, occurred_at %s", s.players[r.Player],
				strings.Split(r.packed, traffic.PackedSeparator), r.Time)
		}
		return fmt.Sprintf("player %q, mini %q, amount %d, occurred_at %s", s.players[r.Player], s.minis[r.mini],
			r.Amount, r.Time)
	}
	path, line := s.parts.locate(b.line)
	return faultAt(path, line,
		"event_id %q has two different contents; a redelivery may differ only in delivered_at\n  %s: %s\n  %s: %s",
		cmp.Or(b.eventName, b.ID.String()), s.parts.name(a.line), describe(a), s.parts.name(b.line), describe(b))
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
