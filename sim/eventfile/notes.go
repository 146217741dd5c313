package eventfile

import (
	"fmt"
	"slices"
	"strings"
)

// notes lists what was assumed, or is odd enough to be a mistake.
func (p *parser) notes() (notes []string) {
	noteWhere := func(applies func(*part) bool, text string) {
		if paths := p.parts.where(applies); len(paths) > 0 {
			notes = append(notes, Describe(paths)+": "+text)
		}
	}
	note := func(format string, args ...any) {
		noteWhere(func(*part) bool { return true }, fmt.Sprintf(format, args...))
	}
	if len(p.headerless) > 0 {
		notes = append(notes, fmt.Sprintf("%s has no header, so its columns were read as %s.", Describe(p.headerless),
			strings.Join(p.WithoutHeader, ", ")))
	}
	noteWhere(func(f *part) bool { return f.events == 0 }, "there is a header, but no event.")
	for _, kind := range []Kind{DeliveredAt, EventID} {
		c := p.columnOf(kind)
		noteWhere(func(f *part) bool { return f.lacks(c) }, whatIsLost(p.Columns[c]))
	}
	if lacking := p.lackingEverywhere(Required); len(lacking) > 0 {
		note("%s is empty on every line.", strings.Join(lacking, ", "))
	}
	if lacking := p.lackingEverywhere(Optional); len(lacking) > 0 {
		note("no line has a value for %s, so the default was taken.", strings.Join(lacking, ", "))
	}
	if p.times.zoneless {
		note("times without a zone were read as UTC.")
	}
	if p.early > 0 {
		note("%d of %d lines were delivered before they occurred; they were played as written.", p.early, p.lines)
	}
	for _, names := range append([]dictionary{p.players, p.labels}, p.names...) {
		if one, other, found := names.lookalikes(); found {
			note("%q and %q look like one name, but were kept apart.", one, other)
		}
		if i := slices.IndexFunc(names.names, mayMeanNull); i >= 0 {
			note("%q may stand for a missing value, but was read as a name.", names.names[i])
		}
	}
	return notes
}

func whatIsLost(lacking Column) string {
	if lacking.Kind == DeliveredAt {
		return fmt.Sprintf("no line has a %s, so no message is late.", lacking.Name)
	}
	return fmt.Sprintf("no line has an %s, so each is its own event and none is a redelivery.", lacking.Name)
}

// lackingEverywhere returns the columns of packed values, with a need, that some file has on none of its lines.
func (p *parser) lackingEverywhere(need Need) (names []string) {
	for c, column := range p.Columns {
		isLacking := slices.ContainsFunc(p.parts, func(f *part) bool { return f.lacks(c) })
		if isLacking && column.Need == need && column.Kind.isPacked() {
			names = append(names, column.Name)
		}
	}
	return names
}
