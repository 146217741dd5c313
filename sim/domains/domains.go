// Package domains is the table of the domains: the kinds of game data that grind can play. Nothing else names one.
package domains

import (
	"grind/input"
	"grind/scenarios/config"
	"grind/sim/workload"
	"grind/sim/workload/boardsim"
	"grind/sim/workload/customsim"
	"grind/sim/workload/profilesim"
	"grind/sim/workload/xpsim"
)

// All lists every domain. The first is the default.
func All() []workload.Domain {
	return []workload.Domain{
		xpsim.Domain(),
		boardsim.Domain(),
		profilesim.Domain(),
		customsim.Domain(),
	}
}

// Default is the domain of a scenario that names no design that is known.
func Default() workload.Domain { return All()[0] }

// Of returns the domain of a scenario's first variant whose design is known. All its variants must share that.
func Of(s *config.Scenario) workload.Domain {
	for _, v := range s.Variants {
		v.FillNames()
		if domain, err := OfVariant(v); err == nil {
			return domain
		}
	}
	return Default()
}

// OfVariant returns the domain whose design a variant spells out or names.
func OfVariant(v config.Variant) (workload.Domain, error) {
	for _, domain := range All() {
		if domain.Defines != nil && domain.Defines(v) {
			return domain, nil
		}
	}
	return OfDesign(v.Design)
}

// OfDesign returns the domain that has a built-in design.
func OfDesign(name string) (workload.Domain, error) {
	var names []string
	for _, domain := range All() {
		for _, design := range domain.Designs {
			if design.Name == name {
				return domain, nil
			}
			names = append(names, design.Name)
		}
	}
	return workload.Domain{}, input.Errorf("unknown design %q: %s", name, input.Suggest(name, names))
}
