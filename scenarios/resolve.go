package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"grind/input"
	"grind/reports/threshold"
	"grind/scenarios/config"
	"grind/sim/domains"
	"grind/sim/support"
	"grind/sim/workload"
	"grind/units"
)

const (
	maxProblems = 20
	maxVariants = 64
	maxAges     = 32
	maxRate     = 10_000_000
	maxWorkers  = 10_000
)

// Resolve fills in each variant's defaults and checks every setting. Load has done so already; a scenario built
// or changed in Go needs it.
func Resolve(s *Scenario) error { return resolveScenario(s, func(key string) string { return key }) }

// ResolveFlags is Resolve for a scenario whose every setting came from the flag of the same name.
func ResolveFlags(s *Scenario) error { return resolveScenario(s, flagOf) }

// flagOf names the flag that sets a key.
func flagOf(key string) string {
	return "--" + strings.ReplaceAll(key[strings.LastIndexByte(key, '.')+1:], "_", "-")
}

func resolveScenario(s *Scenario, locate func(key string) string) error {
	var problems []error
	invalid := workload.Invalid(func(key, reason string) {
		found := fmt.Errorf("%s: %s", locate(key), reason)
		// Variants share options, and so may share a problem.
		if !slices.ContainsFunc(problems, func(earlier error) bool { return earlier.Error() == found.Error() }) {
			problems = append(problems, found)
		}
	})
	domain := domains.Of(s)
	s.Domain = domain.Name
	// A nil list would be saved as null, which no scenario may have.
	s.Measure.Ages = append([]units.Count{}, s.Measure.Ages...)
	s.Thresholds = append([]string{}, s.Thresholds...)

	if !printable(s.Name) {
		invalid("name", "must be one line of at most 100 characters")
	}
	if s.DateOrder != "" && s.DateOrder != "dmy" && s.DateOrder != "mdy" {
		invalid("date_order", "must be dmy or mdy")
	}
	s.Traffic.Check(invalid.Under("traffic"))
	checkDomain(s, domain, invalid)
	checkMeasure(s.Measure, invalid.Under("measure"))
	resolveStores(s, domain, invalid)
	resolveVariants(s, domain, invalid)
	if len(problems) == 0 {
		resolveFeatures(s, invalid)
	}
	checkThresholds(s, invalid)
	for i := 0; i < len(s.Variants) && len(problems) == 0 && domain.Compile != nil; i++ {
		if err := domain.Compile(s, s.Variants[i]); err != nil {
			problems = append(problems, err)
		}
	}
	if len(problems) > 0 {
		return input.Errorf("%w", errors.Join(problems[:min(len(problems), maxProblems)]...))
	}
	return nil
}

// resolveFeatures checks what the scenario asks of its stores, once each is known to hold its variants.
func resolveFeatures(s *Scenario, invalid workload.Invalid) {
	if reason := support.ScenarioRefusal(config.EventFiles, s); s.Events != "" && reason != "" {
		invalid("events", reason)
	}
	resolveSaturation(s, invalid.Under("saturation"))
	resolveFaults(s, invalid)
}

func resolveVariants(s *Scenario, domain workload.Domain, invalid workload.Invalid) {
	if len(s.Variants) == 0 || len(s.Variants) > maxVariants {
		invalid("variants",
			fmt.Sprintf("must list from 1 to %d variants, such as [{design: ledger}, {design: rollup-safe}]",
				maxVariants))
	}
	for i := range s.Variants {
		v := &s.Variants[i]
		inVariant := invalid.Under(fmt.Sprintf("variants.%d", i))
		v.FillNames()
		if !printable(v.Name) {
			inVariant("name", "must be one line of at most 100 characters")
		}
		resolveDesign(v, domain, inVariant)
		if slices.ContainsFunc(s.Variants[:i], func(other Variant) bool { return other.Name == v.Name }) {
			inVariant("name", fmt.Sprintf("another variant is called %q: give each a name of its own", v.Name))
		}
	}
}

func checkThresholds(s *Scenario, invalid workload.Invalid) {
	for i, text := range s.Thresholds {
		key := fmt.Sprintf("thresholds.%d", i)
		if t, err := threshold.Parse(text); err != nil {
			invalid(key, err.Error())
		} else if len(s.Variants) > 0 && len(selected(s.Variants, t)) == 0 {
			invalid(key, fmt.Sprintf("no variant is called %q: %s", t.Selector,
				input.Suggest(t.Selector, names(s.Variants))))
		}
	}
}

func printable(name string) bool {
	return len([]rune(name)) <= 100 && !strings.ContainsFunc(name, unicode.IsControl)
}

func checkMeasure(m config.Measure, invalid workload.Invalid) {
	if len(m.Ages) > maxAges || slices.Contains(m.Ages, 0) {
		invalid("ages", fmt.Sprintf("must list up to %d ages, in weeks from 1", maxAges))
	}
	if m.Rate < 1 || m.Rate > maxRate {
		invalid("rate", "must be from 1 to 10M operations a second")
	}
	if m.Duration < units.Millisecond || m.Duration > units.Day {
		invalid("duration", "must be from 1ms to 1d; to time nothing, use the memory store")
	}
	if m.Workers < 1 || m.Workers > maxWorkers {
		invalid("workers", fmt.Sprintf("must be from 1 to %d", maxWorkers))
	}
	m.Check(m.Duration, invalid)
	if m.WritesPerRead > 1e6 {
		invalid("writes_per_read", "must be from 1 to 1M")
	}
	if m.ReadsPerWrite < 1 || m.ReadsPerWrite > 1e6 {
		invalid("reads_per_write", "must be from 1 to 1M")
	}
}

func names(variants []Variant) (all []string) {
	for _, v := range variants {
		all = append(all, v.Name)
	}
	return all
}

// selected returns the indexes of the variants that a threshold is about.
func selected(variants []Variant, t threshold.Threshold) (indexes []int) {
	all := names(variants)
	for i, v := range variants {
		if t.Applies(v.Name, v.Design, all) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
