package gatetest

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"grind/reports/compare"
	"grind/reports/result"
	"grind/sim"
)

// Repeat runs one scenario again and again, and gates each run against the one before. As different runners would, the
// runs take 1, 2 and 8 threads in turn. It reports how many passed, and for each figure that moved, the largest
// share of its room that it used between two runs up to ten apart.
func Repeat(b *testing.B, scenario string, runs int, options sim.Options) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results []*result.Result
	passed := 0
	for n := range runs + 1 {
		runtime.GOMAXPROCS([]int{1, 2, 8}[n%3])
		results = append(results, Run(b, Load(b, scenario), options))
		if n == 0 {
			continue
		}
		objections := Objections(b, results[n], results[n-1])
		if len(objections) == 0 {
			passed++
		}
		for variant, texts := range objections {
			b.Logf("run %d, %s: %s", n, variant, strings.Join(texts, "; "))
		}
	}
	b.ReportMetric(float64(runs), "runs")
	b.ReportMetric(float64(passed), "passed")
	used := roomUsed(results)
	for _, metric := range slices.Sorted(maps.Keys(used)) {
		b.ReportMetric(100*used[metric], "%room/"+metric)
	}
}

func roomUsed(results []*result.Result) map[string]float64 {
	used := map[string]float64{}
	for i, a := range results {
		for _, b := range results[max(i-10, 0):min(i+11, len(results))] {
			for _, pair := range compare.ByName(a, b) {
				for _, f := range compare.Figures(a, b, pair) {
					if f.A != nil && f.B != nil && f.Unsteady == "" && !(compare.Room{Times: 1}).Allows(*f.A, *f.B) {
						used[f.Metric] = max(used[f.Metric], (*f.B-*f.A)/(f.Room.Limit(*f.A)-*f.A))
					}
				}
			}
		}
	}
	return used
}
