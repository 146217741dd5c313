package reports

import (
	"io"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"grind/reports/result"
)

// Terminal writes a result's Summary as text.
func Terminal(out io.Writer, r *result.Result, width int) error { return Summary(r).Text(out, width) }

// Text writes plain text. It wraps prose at width, unless that is 0.
func (d Document) Text(out io.Writer, width int) error {
	var blocks []string
	for _, b := range d.shown() {
		lines := slices.Clone(b.Lines)
		for i := 0; i < len(lines) && width > 0 && b.Class != toCopy; i++ {
			lines[i] = text.WrapSoft(lines[i], width)
		}
		if b.Heading != "" {
			lines = slices.Insert(lines, 0, b.Heading)
		}
		if len(b.Table.Rows) > 0 {
			lines = append(lines, b.Table.Text(b.leftColumns()))
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	_, err := io.WriteString(out, strings.Join(blocks, "\n\n")+"\n")
	return err
}

// Text lays a table out in plain text, with the first so many columns on the left and the others on the right.
func (t Table) Text(leftColumns int) string {
	layout := table.NewWriter()
	style := layout.Style()
	style.Options = table.OptionsNoBordersAndSeparators
	style.Box.PaddingLeft = "  "
	style.Box.PaddingRight = ""
	layout.SuppressTrailingSpaces()
	var numeric []table.ColumnConfig
	for i := leftColumns; i < len(t.Header); i++ {
		numeric = append(numeric, table.ColumnConfig{Number: i + 1, Align: text.AlignRight})
	}
	layout.SetColumnConfigs(numeric)
	for _, cells := range append([][]string{t.Header}, t.Rows...) {
		row := make(table.Row, len(cells))
		for i, cell := range cells {
			row[i] = cell
		}
		layout.AppendRow(row)
	}
	return layout.Render()
}
