package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"grind/scenarios/config"
	"grind/service/store/drivers"
	"grind/sim/domains"
	"grind/sim/support"
	"grind/sim/workload"
)

// DefaultFor returns the built-in to run when none is named: that of the first design's domain.
func DefaultFor(designs []string) string {
	if len(designs) > 0 {
		if domain, err := domains.OfDesign(strings.TrimSpace(designs[0])); err == nil {
			return domain.Builtin
		}
	}
	return Default
}

// checkDomain checks the domain's own settings, and refuses any other's, which would change nothing.
func checkDomain(s *Scenario, domain workload.Domain, invalid workload.Invalid) {
	if domain.Check != nil {
		domain.Check(s, invalid)
	}
	checkColumns(s, domain, invalid)
	refuseForeignKeys(domain, invalid, func(d workload.Domain) []string {
		if d.Keys == nil {
			return nil
		}
		return d.Keys(s)
	})
}

// resolveDesign checks that a variant's design is of the scenario's domain, and has that fill in its defaults.
func resolveDesign(v *Variant, domain workload.Domain, invalid workload.Invalid) {
	own, err := domains.OfVariant(*v)
	if err != nil {
		invalid("design", err.Error())
		return
	}
	if own.Name != domain.Name {
		invalid("design", fmt.Sprintf("%s is a design of %s, and the first is of %s: a run plays one domain", v.Name,
			own.Name, domain.Name))
		return
	}
	refuseForeignKeys(domain, invalid, func(d workload.Domain) []string {
		if d.VariantKeys == nil {
			return nil
		}
		return d.VariantKeys(*v)
	})
	if reason := support.Refusal(config.Running, domain, v.Store); reason != "" {
		if _, unknown := drivers.Find(v.Store); unknown == nil { // which has been reported
			invalid("store", reason)
		}
		return
	}
	if domain.ResolveVariant != nil {
		domain.ResolveVariant(v, invalid)
	}
}

// refuseForeignKeys reports each key that has been set, and that only other domains take.
func refuseForeignKeys(domain workload.Domain, invalid workload.Invalid, keysOf func(workload.Domain) []string) {
	seen := keysOf(domain)
	for _, other := range domains.All() {
		for _, key := range keysOf(other) {
			if !slices.Contains(seen, key) {
				seen = append(seen, key)
				invalid(key, fmt.Sprintf("is for the designs of %s, and these are of %s", other.Name, domain.Name))
			}
		}
	}
}
