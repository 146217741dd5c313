package support

import (
	"fmt"
	"slices"

	"grind/input"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/domains"
)

// conflict is two features that one run cannot have together, whatever its domain and store.
type conflict struct {
	one, other config.Feature
	reason     string
}

func conflicts() []conflict {
	return []conflict{
		{config.Faults, config.Keeping, "a run with faults loads nothing beforehand, so it has no dataset to keep"},
		{config.Faults, config.Saturating, "a run with faults plays all its traffic at one rate"},
		{config.Faults, config.Workers, "faults follow one clock and one set of proxies, which are in one process"},
		{config.Keeping, config.Workers, "a kept dataset records where one process stopped writing"},
		{config.Caching, config.Workers, "grind starts the cache in Docker, where pods could not share it"},
	}
}

// Conflict says why two features cannot go together. It returns "" if they can.
func Conflict(one, other config.Feature) string {
	for _, c := range conflicts() {
		if c.one == one && c.other == other || c.one == other && c.other == one {
			return fmt.Sprintf("%s cannot go with %s: %s", c.one, c.other, c.reason)
		}
	}
	return ""
}

// Require refuses a resolved scenario for which a command or its flags ask more features than it can have.
func Require(s *config.Scenario, features ...config.Feature) error {
	all := slices.Clone(features)
	if len(s.Faults) > 0 {
		all = append(all, config.Faults)
	}
	if slices.ContainsFunc(s.Variants, func(v config.Variant) bool { return v.Cache == config.Memcached }) {
		all = append(all, config.Caching)
	}
	for _, feature := range features {
		if reason := ScenarioRefusal(feature, s); reason != "" {
			return input.Errorf("%s: %s", feature, reason)
		}
		for _, other := range all {
			if reason := Conflict(feature, other); reason != "" {
				return input.Errorf("%s", reason)
			}
		}
	}
	return nil
}

// ScenarioRefusal returns the first refusal of a feature on any store of a scenario. Variants on the memory store are
// only simulated, so they may stand beside others for which the feature works.
func ScenarioRefusal(feature config.Feature, s *config.Scenario) string {
	hasRealStore := slices.ContainsFunc(s.Variants, func(v config.Variant) bool { return v.Store != store.Memory })
	for _, v := range s.Variants {
		if v.Store == store.Memory && hasRealStore {
			continue
		}
		if reason := Refusal(feature, domains.Of(s), v.Store); reason != "" {
			return reason
		}
	}
	return ""
}
