package eventfile

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"grind/input"
	"grind/sim/traffic"
	"grind/units"
)

// Writer writes an event file. It must be flushed.
type Writer struct {
	out   *bufio.Writer
	write func(line) error
}

type line struct {
	EventID     string     `json:"event_id"`
	Player      string     `json:"player"`
	Mini        string     `json:"mini"`
	Amount      int64      `json:"amount"`
	OccurredAt  units.Time `json:"occurred_at"`
	DeliveredAt units.Time `json:"delivered_at"`
}

// NewWriter starts a file in the format csv or jsonl.
func NewWriter(out io.Writer, format string) (*Writer, error) {
	w := &Writer{out: bufio.NewWriterSize(out, 64<<10)}
	switch format {
	case "jsonl":
		encoder := json.NewEncoder(w.out)
		w.write = func(l line) error { return encoder.Encode(l) }
		return w, nil
	case "csv":
		table := csv.NewWriter(w.out) // it adopts a bufio.Writer, so flushing that is enough
		w.write = func(l line) error {
			return table.Write([]string{
				asText(l.EventID), asText(l.Player), asText(l.Mini),
				strconv.FormatInt(l.Amount, 10), l.OccurredAt.String(), l.DeliveredAt.String(),
			})
		}
		return w, table.Write(columnNames())
	}
	return nil, input.Errorf("unknown format %q: choose csv or jsonl", format)
}

// Write adds one delivery. eventName is "" where it is just the id.
func (w *Writer) Write(player, eventName string, d traffic.Delivery) error {
	return w.write(line{cmp.Or(eventName, d.ID.String()), player, d.Mini, d.Amount, d.Time, d.At})
}

// Flush writes what is buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

// looksLikeFormula reports whether a spreadsheet would run text, once any leading apostrophes are gone.
func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && strings.IndexByte("=+-@", text[0]) >= 0
}

// asText guards a cell with an apostrophe, which the reader takes off again.
func asText(text string) string {
	if looksLikeFormula(text) {
		return "'" + text
	}
	return text
}
