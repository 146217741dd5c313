package serve

import (
	"cmp"
	"strings"

	"grind/input"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/store"
	"grind/sim/domains"
)

// configure gives the service a design for each domain. It returns the default domain's variant, which has the store
// and its options, checked as a scenario's would be.
func (o Options) configure(service *api.Config) (main scenarios.Variant, _ error) {
	chosen, err := o.chosenDesigns()
	if err != nil {
		return main, err
	}
	for _, domain := range domains.All() {
		if domain.Served == nil {
			continue
		}
		v := scenarios.Variant{Design: cmp.Or(chosen[domain.Name], domain.Served.DefaultDesign)}
		if domain.Name == domains.Default().Name {
			main, err = o.resolve(v.Design)
			if err != nil {
				return main, err
			}
			v = main
		}
		domain.Served.Configure(service, v)
	}
	return main, nil
}

// chosenDesigns sorts the designs that the user has named by their domains.
func (o Options) chosenDesigns() (map[config.Domain]string, error) {
	chosen := map[config.Domain]string{}
	for _, typed := range o.Designs {
		design := strings.ToLower(strings.TrimSpace(typed))
		domain, err := domains.OfDesign(design)
		if err != nil {
			return nil, input.Errorf("--design: %w", err)
		}
		if domain.Served == nil {
			return nil, input.Errorf("--design: %s is for %s, which grind serve does not have", design, domain.Name)
		}
		if earlier, taken := chosen[domain.Name]; taken {
			return nil, input.Errorf("--design: %s and %s are both for %s; choose one", earlier, design, domain.Name)
		}
		chosen[domain.Name] = design
	}
	return chosen, nil
}

func (o Options) resolve(design string) (scenarios.Variant, error) {
	s := config.Defaults()
	s.Store = cmp.Or(o.Store, store.Embedded)
	s.Options = o.StoreOptions
	s.Variants = []scenarios.Variant{{Design: design, Period: o.Period, Grace: o.Grace}}
	if err := scenarios.ResolveFlags(&s); err != nil {
		return scenarios.Variant{}, err
	}
	if s.Store.IsService() {
		return scenarios.Variant{}, input.Errorf("--store: a service needs a database, not another service")
	}
	return s.Variants[0], nil
}

// designsOf lists the designs that a service runs.
func designsOf(info api.Info) (designs []string) {
	for _, domain := range domains.All() {
		if domain.Served != nil && domain.Served.Running(info).Design != "" {
			designs = append(designs, domain.Served.Running(info).Design)
		}
	}
	return designs
}
