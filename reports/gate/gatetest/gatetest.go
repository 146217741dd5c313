// Package gatetest puts real runs through the default gate, for the tests on every store.
package gatetest

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"grind/reports"
	"grind/reports/gate"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/sim"
	"grind/units"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Run plays a scenario, and returns its result as it is read back from its file.
func Run(t testing.TB, s *scenarios.Scenario, options sim.Options) *result.Result {
	t.Helper()
	options.Scratch = t.TempDir()
	r, err := sim.Run(t.Context(), s, options)
	must(t, err)
	folder, err := reports.Folder{Path: t.TempDir()}.Save(r)
	must(t, err)
	r, err = result.Open(folder)
	must(t, err)
	return r
}

// Objections lists the verdicts of the default gate that are not passes, by variant.
func Objections(t testing.TB, r, baseline *result.Result) map[string][]string {
	t.Helper()
	verdicts, err := gate.Judge(r, gate.Options{Baseline: baseline})
	must(t, err)
	objections := map[string][]string{}
	for _, v := range verdicts {
		if v.Outcome != result.Passed {
			text := fmt.Sprintf("%s %s: %s, then %s %s", v.Outcome, v.Threshold, shown(v.Baseline), shown(v.Value),
				v.Reason)
			objections[v.Variant] = append(objections[v.Variant], text)
		}
	}
	return objections
}

func shown(figure *float64) string {
	if figure == nil {
		return "none"
	}
	return fmt.Sprintf("%.6g", *figure)
}

// OpenCompressed reads a result that is kept with gzip.
func OpenCompressed(t testing.TB, path string) *result.Result {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	text, err := io.ReadAll(unzipped)
	must(t, err)
	plain := filepath.Join(t.TempDir(), result.File)
	must(t, os.WriteFile(plain, text, 0o600))
	r, err := result.Open(plain)
	must(t, err)
	return r
}

// PassesBaselines runs each built-in scenario that an earlier release has left a baseline of, on one store.
// The baselines are in a folder for each release. It returns the scenarios' names.
func PassesBaselines(t *testing.T, testdata, store string, options sim.Options) (names []string) {
	paths, err := filepath.Glob(filepath.Join(testdata, "*", "*."+store+".json.gz"))
	must(t, err)
	for _, path := range paths {
		baseline := OpenCompressed(t, path)
		names = append(names, baseline.Name)
		t.Run(strings.Join([]string{baseline.Versions.Tool, baseline.Name, store}, "_"), func(t *testing.T) {
			scenario := repeatOf(t, baseline, store)
			if options.Cluster != nil {
				keepWhatOneNodeRuns(scenario, baseline)
			}
			for variant, objections := range Objections(t, Run(t, scenario, options), baseline) {
				t.Errorf("%s:\n%s", variant, strings.Join(objections, "\n"))
			}
		})
	}
	return names
}

// keepWhatOneNodeRuns takes the variants that need a secondary or a cache out of a scenario and its baseline.
func keepWhatOneNodeRuns(s *scenarios.Scenario, baseline *result.Result) {
	s.Variants = slices.DeleteFunc(s.Variants, func(v scenarios.Variant) bool {
		needsMore := v.ReadFrom == config.Secondary || v.Cache == config.Memcached
		if needsMore {
			baseline.Variants = slices.DeleteFunc(baseline.Variants, func(old result.Variant) bool {
				return old.Name == v.Name
			})
		}
		return needsMore
	})
}

// repeatOf is today's built-in scenario, at the size and pace of a baseline.
func repeatOf(t testing.TB, baseline *result.Result, store string) *scenarios.Scenario {
	settings, err := baseline.Settings()
	must(t, err)
	var duration units.Duration
	must(t, duration.UnmarshalText([]byte(settings.Measure.Duration)))
	s, err := scenarios.Load(baseline.Name, scenarios.Overrides{
		Store: store, Players: new(units.Count(baseline.Traffic.Players)),
		Weeks: new(units.Count(baseline.Traffic.Weeks)),
		Rate:  new(units.Count(settings.Measure.Rate)), Duration: &duration,
	})
	must(t, err)
	return s
}
