package drivers

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"grind/service/store"
)

// Where returns the drivers that pass a test.
func Where(passes func(store.Driver) bool) []store.Driver {
	return slices.DeleteFunc(All(), func(d store.Driver) bool { return !passes(d) })
}

// Titles names the stores that pass a test, as in "Cassandra, ScyllaDB or MongoDB".
func Titles(passes func(store.Driver) bool, conjunction string) string {
	var titles []string
	for _, d := range Where(passes) {
		titles = append(titles, d.Title)
	}
	return series(titles, conjunction)
}

// Names lists the names that --store takes for the stores that pass a test, as in "cassandra, scylla or mongo".
func Names(passes func(store.Driver) bool) string { return series(namesOf(Where(passes)), "or") }

// Schemes lists how the URLs of the stores that pass a test begin, as in "cql:// or mongodb://".
func Schemes(passes func(store.Driver) bool) string {
	var schemes []string
	for _, d := range Where(passes) {
		if len(d.Schemes) > 0 {
			schemes = append(schemes, d.Schemes[0]+"://")
		}
	}
	return series(schemes, "or")
}

// Choices lists all that --store takes for the stores that pass a test, as in "embedded, mongo, or a mongodb:// URL".
func Choices(passes func(store.Driver) bool) string {
	names := namesOf(Where(passes))
	schemes := Schemes(passes)
	switch {
	case schemes == "":
		return series(names, "or")
	case len(names) == 0:
		return "a " + schemes + " URL"
	}
	return strings.Join(names, ", ") + ", or a " + schemes + " URL"
}

func namesOf(some []store.Driver) (names []string) {
	for _, d := range some {
		if d.HasName() {
			names = append(names, d.Name)
		}
	}
	return names
}

func series(words []string, conjunction string) string { return english.WordSeries(words, conjunction) }
