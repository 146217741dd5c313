package reports

import (
	"slices"

	"grind/reports/result"
	"grind/scenarios/config"
)

func durabilityOf(v *result.Variant) string {
	if v.Database == nil {
		return ""
	}
	return v.Database.Durability
}

// durabilityBasis says what an acknowledged write is worth on each store, wherever that bears on the figures: between
// stores that differ in it, on one that keeps its data in memory, and after a kill.
func durabilityBasis(r *result.Result) (lines []string) {
	known := variantsOf(r).where(func(v *result.Variant) bool { return durabilityOf(v) != "" })
	for _, v := range known {
		alike := known.where(func(other *result.Variant) bool {
			return storeName(other) == storeName(v) && durabilityOf(other) == durabilityOf(v)
		})
		if alike[0] == v {
			lines = append(lines, "Durability of "+list(alike.names())+", on "+storeName(v)+": "+durabilityOf(v))
		}
	}
	wasKilled := slices.ContainsFunc(r.Faults, func(f result.Fault) bool {
		return f.Kind == string(config.Kill) || f.Kind == string(config.Restart)
	})
	if len(lines) < 2 && !wasKilled && !slices.ContainsFunc(known, isInMemory) {
		return nil
	}
	return lines
}

func isInMemory(v *result.Variant) bool { return v.Storage != nil && v.Storage.MemoryBytes != nil }

// memoryColumns is for the table of what stores say, if any of them keeps its data in memory.
func memoryColumns(all variants) []column {
	if !slices.ContainsFunc(all, isInMemory) {
		return nil
	}
	return []column{
		columnOf("in memory", func(v *result.Variant) *int64 { return v.Storage.MemoryBytes }, sizeAt),
		{"bytes per player", func(v *result.Variant) string { return optional(v.Storage.MemoryPerPlayer) }},
	}
}
