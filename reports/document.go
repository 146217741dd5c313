package reports

import (
	"io"
	"slices"

	"grind/reports/result"
)

// Document is something to read, in a form that can be written as text, Markdown or a page.
type Document struct {
	Title   string
	Finding string // in a sentence
	Blocks  []Block
}

// Block is any of a heading, some lines, a table and charts, in that order.
type Block struct {
	Heading string
	Lines   []string
	Class   class
	Table   Table
	// Words is set for a table that has more words than numbers, whose columns are all aligned left.
	Words      bool
	Charts     []*captionedChart
	OnlyOnPage bool
}

// class is a kind of line, and its name in a page's style.
type class string

const (
	warning class = "warning"
	toCopy  class = "command" // and so never wrapped
)

func prose(lines ...string) Block {
	return Block{Lines: slices.DeleteFunc(lines, func(line string) bool { return line == "" })}
}

func notes(warnings []string) Block {
	b := Block{Class: warning}
	for _, text := range warnings {
		b.Lines = append(b.Lines, "Note: "+text)
	}
	return b
}

func (b Block) leftColumns() int {
	if b.Words {
		return len(b.Table.Header)
	}
	return 1
}

// shown returns the finding, and the blocks that have anything in them, for any format but a page.
func (d Document) shown() []Block {
	return slices.DeleteFunc(append([]Block{prose(d.Finding)}, d.Blocks...), func(b Block) bool {
		return b.OnlyOnPage || len(b.Lines)+len(b.Table.Rows) == 0
	})
}

// HTML writes one page that needs no network and no script.
func (d Document) HTML(out io.Writer) error { return fill(out, "document", d) }

// Summary is a result's finding, one table, and then what a reader needs in order to trust them.
func Summary(r *result.Result) Document {
	all := variantsOf(r)
	blocks := []Block{{Table: MainTable(r)}, prose(Basis(r)...)}
	for _, s := range Sections(r) {
		blocks = append(blocks, Block{Lines: []string{s.Caption}, Table: s.Table, OnlyOnPage: s.OnlyOnPage})
	}
	if said := storeTable(all.where(isOnServer)); said.hasFigures() {
		blocks = append(blocks, Block{Lines: []string{storeCaption}, Table: said})
	}
	var cases []string
	for _, c := range Cases(r) {
		cases = append(cases, c.Variant+": "+Explain(c.Example))
	}
	closing := append(Verdicts(r), Kept(r)...)
	if r.Command != "" {
		closing = append(closing, "Repeat with: "+r.Command)
	}
	return Document{Title: r.Name, Finding: Finding(r), Blocks: append(blocks,
		saturationBlock(all), prose(limits(all)...), prose(domainOf(r).advice(r)), prose(cases...), notes(Warnings(r)),
		Block{Lines: closing, Class: toCopy},
	)}
}
