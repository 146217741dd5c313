package eventfile

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"grind/input"
	"grind/sim/traffic"
	"grind/units"
)

// Writer writes an event file. It must be flushed.
type Writer struct {
	out   *bufio.Writer
	write func(Line) error
}

// Line is one delivery. As JSON it is a line of JSON Lines.
type Line interface {
	// Cells is the same as a line of CSV.
	Cells() []string
}

// GrantColumns heads a CSV file of grants.
func GrantColumns() string { return strings.Join(columnNames(), ",") }

type line struct {
	EventID     string     `json:"event_id"`
	Player      string     `json:"player"`
	Mini        string     `json:"mini"`
	Amount      int64      `json:"amount"`
	OccurredAt  units.Time `json:"occurred_at"`
	DeliveredAt units.Time `json:"delivered_at"`
}

// NewGrantLine takes an eventName that is "" where it is just the id.
func NewGrantLine(player, eventName string, d traffic.Delivery) Line {
	return line{cmp.Or(eventName, d.ID.String()), player, d.Mini, d.Amount, d.Time, d.At}
}

func (l line) Cells() []string {
	return []string{
		input.AsCell(l.EventID), input.AsCell(l.Player), input.AsCell(l.Mini), strconv.FormatInt(l.Amount, 10),
		l.OccurredAt.String(), l.DeliveredAt.String(),
	}
}

// NewWriter starts a file in the format csv or jsonl.
func NewWriter(out io.Writer, format, columns string) (*Writer, error) {
	w := &Writer{out: bufio.NewWriterSize(out, 64<<10)}
	switch format {
	case "jsonl":
		encoder := json.NewEncoder(w.out)
		w.write = func(l Line) error { return encoder.Encode(l) }
		return w, nil
	case "csv":
		table := csv.NewWriter(w.out) // it adopts a bufio.Writer, so flushing that is enough
		w.write = func(l Line) error {
			cells := l.Cells()
			if slices.ContainsFunc(cells, isNullMarker) {
				return writeQuoted(w.out, cells)
			}
			return table.Write(cells)
		}
		return w, table.Write(strings.Split(columns, ","))
	}
	return nil, input.Errorf("unknown format %q: choose csv or jsonl", format)
}

// writeQuoted keeps a text such as NULL from being read back as no value. csv.Writer cannot be told to quote.
func writeQuoted(out *bufio.Writer, cells []string) error {
	for i, cell := range cells {
		cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	_, err := out.WriteString(strings.Join(cells, ",") + "\n")
	return err
}

// Write adds one delivery.
func (w *Writer) Write(l Line) error { return w.write(l) }

// Flush writes what is buffered.
func (w *Writer) Flush() error { return w.out.Flush() }
