package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"grind/input"
	"grind/reports/threshold"
	"grind/scenarios/config"
	"grind/service/xp"
	"grind/units"
)

const (
	maxFaults   = 20
	maxVariants = 64
	maxAges     = 32
	maxSteps    = 1_000
	maxStep     = 1_000_000_000_000
	maxRate     = 10_000_000
	maxWorkers  = 10_000
	maxPeriod   = 52 * units.Week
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
	s.Domain = domainOf(s)
	var faults []error
	fault := func(key, reason string) {
		found := fmt.Errorf("%s: %s", locate(key), reason)
		// variants share options
		if !slices.ContainsFunc(faults, func(earlier error) bool { return earlier.Error() == found.Error() }) {
			faults = append(faults, found)
		}
	}
	under := func(prefix string) func(key, reason string) {
		return func(key, reason string) { fault(prefix+"."+key, reason) }
	}

	if !printable(s.Name) {
		fault("name", "must be one line of at most 100 characters")
	}
	if s.DateOrder != "" && s.DateOrder != "dmy" && s.DateOrder != "mdy" {
		fault("date_order", "must be dmy or mdy")
	}
	s.Traffic.Check(under("traffic"))
	checkDomain(s, fault)
	checkMeasure(s.Measure, under("measure"))
	resolveStores(s, fault)
	resolveSaturation(s, under("saturation"))

	if len(s.Variants) == 0 || len(s.Variants) > maxVariants {
		fault("variants",
			fmt.Sprintf("must list from 1 to %d variants, such as [{design: ledger}, {design: rollup-safe}]",
				maxVariants))
	}
	for i := range s.Variants {
		v := &s.Variants[i]
		inVariant := under(fmt.Sprintf("variants.%d", i))
		resolveVariant(v, s.Domain, inVariant)
		if slices.ContainsFunc(s.Variants[:i], func(other Variant) bool { return other.Name == v.Name }) {
			inVariant("name", fmt.Sprintf("another variant is called %q: give each a name of its own", v.Name))
		}
	}
	if len(faults) == 0 {
		resolveFaults(s, fault)
	}
	for i, text := range s.Thresholds {
		key := fmt.Sprintf("thresholds.%d", i)
		if t, err := threshold.Parse(text); err != nil {
			fault(key, err.Error())
		} else if len(s.Variants) > 0 && len(selected(s.Variants, t)) == 0 {
			fault(key, fmt.Sprintf("no variant is called %q: %s", t.Selector,
				input.Suggest(t.Selector, names(s.Variants))))
		}
	}
	// whose errors know their own lines
	for i := 0; i < len(s.Variants) && len(faults) == 0 && s.Domain == config.Own; i++ {
		if _, err := s.OwnDesign(s.Variants[i]); err != nil {
			faults = append(faults, err)
		}
	}
	if len(faults) > 0 {
		return input.Errorf("%w", errors.Join(faults[:min(len(faults), maxFaults)]...))
	}
	return nil
}

func printable(name string) bool {
	return len([]rune(name)) <= 100 && !strings.ContainsFunc(name, unicode.IsControl)
}

func checkXP(s *Scenario, fault func(key, reason string)) {
	checkCurve := func(key string, steps []int64) {
		if len(steps) == 0 || len(steps) > maxSteps || slices.Min(steps) < 1 || slices.Max(steps) > maxStep {
			fault(key, fmt.Sprintf("must list the XP from each level to the next: up to %d steps, each from 1 to 10^12",
				maxSteps))
		}
	}
	checkCurve("curve", s.XP.Curve)
	if change := s.XP.CurveChange; change != nil {
		checkCurve("curve_change.curve", change.Curve)
		if s.Events == "" && change.At >= units.Duration(s.Traffic.Weeks)*units.Week {
			fault("curve_change.at", fmt.Sprintf("is after the last of the %d weeks", s.Traffic.Weeks))
		}
	}
}

func checkMeasure(m config.Measure, fault func(key, reason string)) {
	if len(m.Ages) > maxAges || slices.Contains(m.Ages, 0) {
		fault("ages", fmt.Sprintf("must list up to %d ages, in weeks from 1", maxAges))
	}
	if m.Rate < 1 || m.Rate > maxRate {
		fault("rate", "must be from 1 to 10M operations a second")
	}
	if m.Duration < units.Millisecond || m.Duration > units.Day {
		fault("duration", "must be from 1ms to 1d; to time nothing, use the memory store")
	}
	if m.Workers < 1 || m.Workers > maxWorkers {
		fault("workers", fmt.Sprintf("must be from 1 to %d", maxWorkers))
	}
	m.Check(m.Duration, fault)
	if m.WritesPerRead > 1e6 {
		fault("writes_per_read", "must be from 1 to 1M")
	}
	if m.ReadsPerWrite < 1 || m.ReadsPerWrite > 1e6 {
		fault("reads_per_write", "must be from 1 to 1M")
	}
}

// fillNames lets a variant give only its design, or only a name that is a design's.
func fillNames(v *Variant) {
	if v.IsSet() {
		v.Design = cmp.Or(v.Design, config.OwnDesign)
	}
	v.Design = strings.ToLower(cmp.Or(v.Design, v.Name))
	v.Name = cmp.Or(v.Name, v.Design)
}

func resolveVariant(v *Variant, domain config.Domain, fault func(key, reason string)) {
	fillNames(v)
	if !printable(v.Name) {
		fault("name", "must be one line of at most 100 characters")
	}
	if isOwn := v.IsSet() || v.Design == config.OwnDesign; isOwn && domain == config.Own {
		checkReading(v, domain, fault)
		resolveOwn(v, fault)
		return
	} else if isOwn {
		fault("name", fmt.Sprintf("is a design of your own, and the first is of %s: a run plays one domain", domain))
		return
	} else if v.Headers != nil || v.Settle != 0 {
		fault("design", "takes no headers or settle: those are for a design of your own")
	}
	if design, err := FindDesign(v.Design); err != nil {
		fault("design", err.Error())
		return
	} else if design.Domain != domain {
		fault("design", fmt.Sprintf("%s is a design of %s, and the first is of %s: a run plays one domain", v.Design,
			design.Domain, domain))
	}
	checkReading(v, domain, fault)
	kind, _ := xp.FindKind(v.Design) // those of the other domains have no durations
	option := func(key string, set **units.Duration, fallback, least units.Duration) {
		switch {
		case fallback == 0 && *set != nil:
			fault(key, fmt.Sprintf("the design %s has no %s", v.Design, key))
		case fallback != 0 && *set == nil:
			*set = &fallback
		case *set != nil && (**set < least || **set > maxPeriod):
			fault(key, fmt.Sprintf("must be from %s to %s", least, maxPeriod))
		}
	}
	option("period", &v.Period, kind.Settings.Period, units.Minute)
	option("grace", &v.Grace, kind.Settings.Grace, 0)
	option("skew", &v.Skew, kind.Settings.Skew, 0)
	// An exact design's job must see every acknowledged write, wherever that was made.
	if v.Datacenters == 2 && kind.Exact && v.Period != nil {
		v.JobConsistency = cmp.Or(v.JobConsistency, "EACH_QUORUM")
	}
	if v.Skew != nil && v.Grace != nil && *v.Grace <= *v.Skew {
		fault("grace", fmt.Sprintf("must be longer than the clock skew allowed for (%s)", v.Skew))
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
