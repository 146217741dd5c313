package gatetest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"grind/reports/compare"
	"grind/reports/result"
	"grind/scenarios"
	"grind/sim"
)

// Change is one variant before and after somebody has edited it.
// Both are the keys of a variant, as in a YAML flow mapping.
type Change struct {
	Name, Before, After string
	// Fails lists figures on which the default gate must fail. A harmless change has none, and must pass.
	Fails []string
	// Passes lists figures that must not be what gives a worse change away.
	Passes []string
}

// Table is some changes that share two runs. Scenario is their file without its variants.
type Table struct {
	Scenario string
	// ScenarioAfter takes its place in the second run, if it is set.
	ScenarioAfter string
	Changes       []Change
	Options       sim.Options
}

// Load reads a scenario from its text.
func Load(t testing.TB, text string) *scenarios.Scenario {
	t.Helper()
	path := filepath.Join(t.TempDir(), "changes.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	s, err := scenarios.Load(path, scenarios.Overrides{})
	must(t, err)
	return s
}

func (table Table) run(t *testing.T, scenario string, keysOf func(Change) string) *result.Result {
	scenario += "\nvariants:\n"
	for _, c := range table.Changes {
		scenario += fmt.Sprintf("  - {name: %s, %s}\n", c.Name, strings.ReplaceAll(keysOf(c), "\n", " "))
	}
	return Run(t, Load(t, scenario), table.Options)
}

// Check makes both runs, and requires the gate and a comparison to judge each change rightly.
func (table Table) Check(t *testing.T) (before, after *result.Result) {
	before = table.run(t, table.Scenario, func(c Change) string { return c.Before })
	after = table.run(t, cmp.Or(table.ScenarioAfter, table.Scenario), func(c Change) string {
		return cmp.Or(c.After, c.Before)
	})
	objections := Objections(t, after, before)
	comparison, err := compare.Of(before, after, compare.Options{})
	must(t, err)
	if whole := objections["every variant"]; whole != nil {
		t.Fatal(whole)
	}
	for _, c := range table.Changes {
		t.Run(c.Name, func(t *testing.T) { c.check(t, objections[c.Name], comparison) })
	}
	return before, after
}

func (c Change) check(t *testing.T, objections []string, comparison *compare.Comparison) {
	t.Log(strings.Join(objections, "\n"))
	failed := func(metric string) bool {
		return slices.ContainsFunc(objections, func(text string) bool {
			return strings.HasPrefix(text, "failed "+metric+" ")
		})
	}
	shownWorse := func(metric string) bool {
		return slices.ContainsFunc(comparison.Differences, func(d compare.Difference) bool {
			return d.Variant == c.Name && strings.Fields(d.Metric)[0] == metric && d.Differs() && d.B > d.A
		})
	}
	if len(c.Fails) == 0 && len(objections) > 0 {
		t.Error("the gate objects to a harmless change")
	}
	for _, metric := range c.Fails {
		if !failed(metric) || !shownWorse(metric) {
			t.Errorf("%s: the gate fails it: %t; compare shows it worse: %t", metric, failed(metric),
				shownWorse(metric))
		}
	}
	for _, metric := range c.Passes {
		if failed(metric) {
			t.Errorf("%s was meant to stay the same", metric)
		}
	}
}
