package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"grind/reports/compare"
	"grind/reports/result"
)

// alike is the ratio under which two costs are not told apart.
const alike = 1.1

// isExamined reports whether a read's cost is known from the store. A built-in design's is simulated, exactly, but a
// user's own may look through many rows to return one.
func isExamined(v *result.Variant) bool {
	rows := v.Read.RowsExamined()
	return v.IsOwnDesign() && rows != nil && *rows > 0
}

func readCost(v *result.Variant) float64 {
	if isExamined(v) {
		return *v.Read.RowsExamined()
	}
	return *v.Read.RowsPerRead
}

// byRows settles a tie in favour of the design that cannot go wrong.
func byRows(a, b *result.Variant) int {
	return cmp.Or(cmp.Compare(readCost(a), readCost(b)), byRisk(a.Risk, b.Risk))
}

// savingClause praises the sound variant whose reads cost least, with whatever the run measured against it.
func savingClause(all variants, rows string) string {
	ranked := all.where(hasRows)
	verb := "reads"
	// Rows that came back cannot be ranked against rows that were examined.
	if examined := ranked.where(isExamined); len(examined.where(isSound)) > 0 {
		ranked = examined
		verb = "examines"
	}
	sound := ranked.where(isSound)
	if len(sound) == 0 {
		return ""
	}
	// Cassandra does not count the partitions that a scan passes over, so a scan may seem cheap.
	if keyed := sound.where(func(v *result.Variant) bool { return !scansEverything(v) }); len(keyed) > 0 {
		sound = keyed
	}
	best := cheapest(sound)
	dearest := slices.MaxFunc(ranked, byRows)
	least, most := readCost(best), readCost(dearest)
	if most/least < alike {
		if least == 1 {
			rows = strings.TrimSuffix(rows, "s")
		}
		return fmt.Sprintf("%s %s %s %s per read and is right for every player%s", best.Name, verb, figure(least), rows,
			reservations(best, sound))
	}
	return fmt.Sprintf("%s %s %sx fewer %s than %s (%s against %s) and is right for every player%s",
		best.Name, verb, figure(most/least), rows, dearest.Name, figure(least), figure(most), reservations(best, sound))
}

// cheapest lets the run's other figures decide among the designs whose reads examine about as much.
func cheapest(sound variants) *result.Variant {
	first := slices.MinFunc(sound, byRows)
	tied := sound.where(func(v *result.Variant) bool { return isExamined(v) && readCost(v) < alike*readCost(first) })
	if unbeaten := tied.where(func(v *result.Variant) bool { return reservations(v, tied) == "" }); len(unbeaten) > 0 {
		return slices.MinFunc(unbeaten, byRows)
	}
	return first
}

// reservations ends a clause of praise with the first way in which another design on the same store did clearly better.
func reservations(praised *result.Variant, sound variants) string {
	if scansEverything(praised) {
		return ", though one of its statements looks through every player's rows"
	}
	rivals := sound.where(func(v *result.Variant) bool {
		return designOf(v) != designOf(praised) && v.Store == praised.Store
	})
	for _, beats := range []func(rival, praised *result.Variant) string{holdsMore, keepsUp, costsLess, readsFaster} {
		for _, rival := range rivals {
			if text := beats(rival, praised); text != "" {
				return ", though " + text
			}
		}
	}
	return ""
}

func holdsMore(rival, praised *result.Variant) string {
	const clearly = 1.5 // searches of one design differ by a third
	ours, theirs := praised.Saturation, rival.Saturation
	if ours == nil || theirs == nil || ours.IsLowerBound() || theirs.Rate <= clearly*ours.Rate {
		return ""
	}
	return fmt.Sprintf("it holds %s operations a second against %s for %s", figure(ours.Rate), figure(theirs.Rate),
		rival.Name)
}

func keepsUp(rival, praised *result.Variant) string {
	if praised.Load == nil || rival.Load == nil || praised.Load.Behind != "target" || rival.Load.Behind != "" {
		return ""
	}
	return "it fell behind a rate that " + rival.Name + " kept"
}

func costsLess(rival, praised *result.Variant) string {
	const clearly = 1.25
	ours, theirs := costOf(praised), costOf(rival)
	if ours == nil || theirs == nil || ours.Total <= clearly*theirs.Total {
		return ""
	}
	return fmt.Sprintf("its total cost is %s against %s for %s", figure(ours.Total), figure(theirs.Total), rival.Name)
}

func readsFaster(rival, praised *result.Variant) string {
	change, err := compare.Latency{}.Change(compare.Pair{A: rival, B: praised}, compare.Pair{}, compare.QuietMachine)
	if err != nil || change.Low <= 0 || praised.Read.Latency.P50 <= rival.Read.Latency.P50 {
		return ""
	}
	return fmt.Sprintf("its median read takes %s ms against %s for %s", figure(praised.Read.Latency.P50),
		figure(rival.Read.Latency.P50), rival.Name)
}
