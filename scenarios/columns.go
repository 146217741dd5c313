package scenarios

import (
	"maps"
	"slices"

	"grind/input"
	"grind/sim/workload"
)

// checkColumns sees that each renamed column is one of the domain's, and has a heading of its own.
func checkColumns(s *Scenario, domain workload.Domain, invalid workload.Invalid) {
	known := domain.EventFormat(s).Names()
	renamedTo := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s.Columns)) {
		heading := s.Columns[name]
		if !slices.Contains(known, name) {
			invalid("columns."+name, "is not a column: "+input.Suggest(name, known))
		} else if other := renamedTo[heading]; other != "" && heading != "" {
			invalid("columns."+name, "has the same heading as "+other)
		}
		renamedTo[heading] = name
	}
}
