package eventfile

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"grind/input"
	"grind/sim/traffic"
)

// Line is one delivery, as it is written.
type Line struct {
	traffic.Delivery
	Player string
	// EventName is "" where it is just the id.
	EventName string
	// Values has one for each column that is the event's own: a Label, an Amount or a packed one.
	Values []string
}

// Writer writes an event file. It must be flushed.
type Writer struct {
	format Format
	out    *bufio.Writer
	table  *csv.Writer
	write  func(cells []string) error
	cells  []string
}

// NewWriter starts a file in the syntax csv or jsonl.
func NewWriter(out io.Writer, syntax string, format Format) (*Writer, error) {
	w := &Writer{format: format, out: bufio.NewWriterSize(out, 64<<10)}
	switch syntax {
	case "jsonl":
		w.write = w.writeJSON
		return w, nil
	case "csv":
		w.table = csv.NewWriter(w.out) // it adopts a bufio.Writer, so flushing that is enough
		w.write = w.writeCSV
		return w, w.table.Write(format.Names())
	}
	return nil, input.Errorf("unknown format %q: choose csv or jsonl", syntax)
}

// Write adds one delivery.
func (w *Writer) Write(l Line) error {
	layout := cmp.Or(w.format.TimeLayout, time.RFC3339Nano)
	w.cells = w.cells[:0]
	for _, c := range w.format.Columns {
		var cell string
		switch c.Kind {
		case EventID:
			cell = cmp.Or(l.EventName, l.ID.String())
		case Player:
			cell = l.Player
		case OccurredAt:
			cell = l.Time.UTC().Format(layout)
		case DeliveredAt:
			cell = l.At.UTC().Format(layout)
		default:
			cell = l.Values[0]
			l.Values = l.Values[1:]
		}
		w.cells = append(w.cells, cell)
	}
	return w.write(w.cells)
}

// Flush writes what is buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

func (k Kind) isNumber() bool { return k == Amount || k == Whole || k == Fraction }

func (w *Writer) writeJSON(cells []string) error {
	line := append(w.out.AvailableBuffer(), '{')
	for i, c := range w.format.Columns {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(gjson.AppendJSONString(line, c.Name), ':')
		switch {
		case c.Kind.isNumber() || c.Kind == Bool:
			line = append(line, cells[i]...)
		case c.Kind == NameSet:
			line = appendJSONList(line, splitNames(cells[i]))
		default:
			line = gjson.AppendJSONString(line, cells[i])
		}
	}
	_, err := w.out.Write(append(line, "}\n"...))
	return err
}

func appendJSONList(line []byte, names []string) []byte {
	if len(names) == 0 {
		return append(line, "null"...)
	}
	line = append(line, '[')
	for i, name := range names {
		if i > 0 {
			line = append(line, ',')
		}
		line = gjson.AppendJSONString(line, name)
	}
	return append(line, ']')
}

func (w *Writer) writeCSV(cells []string) error {
	for i, c := range w.format.Columns {
		if c.Kind == NameSet {
			cells[i] = listCell(splitNames(cells[i]))
		}
		if !c.Kind.isNumber() {
			cells[i] = input.AsCell(cells[i])
		}
	}
	if slices.ContainsFunc(cells, isNullMarker) {
		return writeQuoted(w.out, cells)
	}
	return w.table.Write(cells)
}

// listCell puts plus signs between names, unless they would then be read back as other names.
func listCell(names []string) string {
	cell := strings.Join(names, "+")
	if strings.ContainsAny(strings.Join(names, ""), listMarks) || isBracketed(cell) || mayMeanNull(cell) {
		return string(appendJSONList(nil, names))
	}
	return cell
}

// writeQuoted keeps a text such as NULL from being read back as no value. csv.Writer cannot be told to quote.
func writeQuoted(out *bufio.Writer, cells []string) error {
	for i, cell := range cells {
		cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	_, err := out.WriteString(strings.Join(cells, ",") + "\n")
	return err
}
