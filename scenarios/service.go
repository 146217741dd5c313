package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"grind/input"
	"grind/service/store"
	"grind/sim/domains"
)

// Adopt leaves one variant on a service: the one with the service's own design, whose settings it takes. A built-in
// that lacks that design gets it. Thresholds that were only about the other variants go with them. It returns a note
// that says what it did, if that was anything.
func Adopt(s *Scenario, service store.Address, running Variant) (note string, _ error) {
	design := running.Design
	if design == "" {
		return "", input.Errorf("%s has no %s, which its store cannot hold", service, s.Domain)
	}
	there := func(v Variant) bool { return v.Store == service }
	chosen := slices.IndexFunc(s.Variants, func(v Variant) bool { return there(v) && v.Design == design })
	all := s.Variants
	if _, err := domains.OfDesign(design); err != nil {
		return "", input.Errorf("%s runs a design that this grind does not know: %w", service, err)
	} else if first := all[slices.IndexFunc(all, there)]; chosen < 0 && !s.AnyDesign {
		return "", input.Errorf("%s runs %s, which is not among the variants: start it with --design %s, "+
			"or pass --designs %[2]s", service, design, first.Design)
	} else if chosen < 0 {
		chosen = len(all)
		all = append(all, Variant{
			Name: design + strings.TrimPrefix(first.Name, first.Design), Design: design, Store: service,
		})
	}
	all[chosen].Period = running.Period
	all[chosen].Grace = running.Grace
	all[chosen].Skew = running.Skew

	var kept []int
	var dropped []string
	for i, v := range all {
		if i == chosen || !there(v) {
			kept = append(kept, i)
		} else {
			dropped = append(dropped, v.Name)
		}
	}
	keepOnly(s, all, kept, &origins{})
	if len(dropped) > 0 {
		note = fmt.Sprintf("%s runs %s, so these are left out, with the thresholds that were only about them: %s.",
			service, design, strings.Join(dropped, ", "))
	}
	return note, nil
}
