package support

import (
	"fmt"
	"slices"
	"strings"

	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/domains"
)

// Stores returns an address for each column of the table: each store by its name, and each kind of URL.
func Stores() (all []store.Address) {
	for _, d := range drivers.All() {
		if d.HasName() {
			all = append(all, store.Address(d.Name))
		}
		if d.ExampleURL != "" {
			all = append(all, store.Address(d.ExampleURL))
		}
	}
	return all
}

// Heading names a column: a store's name, or a URL's scheme.
func Heading(address store.Address) string {
	if address.IsURL() {
		return address.Scheme() + "://"
	}
	return string(address)
}

// Markdown returns a table for each domain, the reasons that their cells refer to, and the features that conflict.
func Markdown() string {
	var page strings.Builder
	var reasons []string
	writeRow := func(cells ...string) { page.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	for _, domain := range domains.All() {
		fmt.Fprintf(&page, "## Designs of %s\n\n", domain.Name)
		headings := []string{"feature"}
		for _, address := range Stores() {
			headings = append(headings, "`"+Heading(address)+"`")
		}
		writeRow(headings...)
		writeRow(slices.Repeat([]string{"---"}, len(headings))...)
		for _, feature := range Features() {
			cells := []string{string(feature)}
			for _, address := range Stores() {
				reason := Refusal(feature, domain, address)
				if reason == "" {
					cells = append(cells, "**yes**")
					continue
				}
				if !slices.Contains(reasons, reason) {
					reasons = append(reasons, reason)
				}
				cells = append(cells, fmt.Sprintf("no (%d)", slices.Index(reasons, reason)+1))
			}
			writeRow(cells...)
		}
		page.WriteString("\n")
	}
	page.WriteString("## Reasons\n\n")
	for i, reason := range reasons {
		fmt.Fprintf(&page, "%d. %s\n", i+1, reason)
	}
	page.WriteString("\n## Features that cannot go together\n\n")
	for _, c := range conflicts() {
		fmt.Fprintf(&page, "- %s\n", Conflict(c.one, c.other))
	}
	return page.String()
}
