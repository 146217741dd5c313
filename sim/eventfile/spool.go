package eventfile

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/google/uuid"

	"grind/sim/traffic"
	"grind/units"
)

// Spool is a file's deliveries, kept on disk player by player. It is a traffic.Source.
type Spool struct {
	// Notes lists what was assumed in reading the file.
	Notes []string

	format          Format
	parts           parts
	file            *os.File
	offsets         []int64 // where each player's records begin, and then where the last ones end
	players, labels []string
	start, end      units.Time
	size            int64
	sorter          sorter
}

// Players implements traffic.Source.
func (s *Spool) Players() int { return len(s.players) }

// Name implements traffic.Source.
func (s *Spool) Name(player int) string {
	if player < 0 {
		return traffic.GuestName(player)
	}
	return s.players[player]
}

// Span implements traffic.Source.
func (s *Spool) Span() (start, end units.Time) { return s.start, s.end }

// Size implements traffic.Source.
func (s *Spool) Size() int64 { return s.size }

// each visits a player's records in order until visit returns false.
func (s *Spool) each(player int, visit func(r record, eventName []byte) bool) error {
	encoded := make([]byte, s.offsets[player+1]-s.offsets[player])
	if _, err := s.file.ReadAt(encoded, s.offsets[player]); err != nil {
		return fmt.Errorf("reading the sorted events: %w", err)
	}
	for len(encoded) > 0 {
		r, eventName, rest := decodeRecord(encoded)
		r.Mini = s.labels[r.label] + r.packed
		encoded = rest
		if !visit(r, eventName) {
			break
		}
	}
	return nil
}

// History implements traffic.Source.
func (s *Spool) History(player int, until units.Time, buffer []traffic.Delivery) ([]traffic.Delivery, error) {
	history := buffer[:0]
	err := s.each(player, func(r record, _ []byte) bool {
		if r.At < until {
			history = append(history, r.Delivery)
		}
		return r.At < until
	})
	return history, err
}

// EventName implements traffic.Source. An event that had no id is named by its line.
func (s *Spool) EventName(player int, id uuid.UUID) string {
	name := id.String()
	_ = s.each(player, func(r record, eventName []byte) bool { // on failure the id will do
		if r.ID == id && r.nameless {
			name = s.parts.name(r.line)
		} else if r.ID == id {
			name = cmp.Or(string(eventName), name)
		}
		return r.ID != id
	})
	return name
}

// Stream implements traffic.Source.
func (s *Spool) Stream(
	ctx context.Context, extra []traffic.Addressed, emit func(traffic.Addressed, string) error,
) error {
	byArrival := func(a, b *record) int { return traffic.CompareAddressed(a.Addressed, b.Addressed) }
	return s.sorter.sort(ctx, byArrival, func(emit func(*record) error) (err error) {
		for i := 0; i < len(extra) && err == nil; i++ {
			err = emit(&record{Addressed: extra[i], label: slices.Index(s.labels, extra[i].Mini)})
		}
		for player := 0; player < len(s.players) && err == nil; player++ {
			readErr := s.each(player, func(r record, eventName []byte) bool {
				r.eventName = string(eventName)
				err = emit(&r)
				return err == nil
			})
			err = cmp.Or(err, readErr)
		}
		return err
	}, func(r *record) error {
		r.Mini = s.labels[r.label] + r.packed
		return emit(r.Addressed, r.eventName)
	})
}

// Close removes the spool from the disk.
func (s *Spool) Close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }

// spoolWriter fills a Spool with records that come ordered by player.
type spoolWriter struct {
	spool   *Spool
	out     *bufio.Writer
	written int64
	history int // records of the current player
}

func newSpoolWriter(spool *Spool) (w *spoolWriter, err error) {
	spool.file, err = os.CreateTemp(spool.sorter.dir, "events-")
	return &spoolWriter{spool: spool, out: bufio.NewWriterSize(spool.file, 1<<20)}, err
}

func (w *spoolWriter) add(r *record) error {
	if r.Player == len(w.spool.offsets) {
		w.spool.offsets = append(w.spool.offsets, w.written)
		w.history = 0
	}
	w.history++
	if w.history > traffic.MaxHistory {
		path, line := w.spool.parts.locate(r.line)
		return invalidLine(path, line, "player %q has more than %d lines, which is the limit",
			w.spool.players[r.Player],
			traffic.MaxHistory)
	}
	n, err := w.out.Write(r.appendTo(w.out.AvailableBuffer()))
	w.written += int64(n)
	return err
}

func (w *spoolWriter) finish() error {
	w.spool.offsets = append(w.spool.offsets, w.written)
	return w.out.Flush()
}
