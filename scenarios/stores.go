package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/workload"
)

// resolveStores gives each variant its store and its options, and checks them.
func resolveStores(s *Scenario, domain workload.Domain, invalid workload.Invalid) {
	valid := true
	resolve := func(key string, address *store.Address) {
		if err := drivers.Resolve(address); err != nil {
			invalid(key, err.Error())
			valid = false
		}
	}
	resolve("store", &s.Store)
	var stores, sharingImage []store.Address
	for i := range s.Variants {
		v := &s.Variants[i]
		if v.Store != "" {
			resolve(fmt.Sprintf("variants.%d.store", i), &v.Store)
		}
		v.Store = cmp.Or(v.Store, s.Store)
		stores = append(stores, v.Store)
		if v.Store.IsContainer() && !v.NamesImage() && !slices.Contains(sharingImage, v.Store) {
			sharingImage = append(sharingImage, v.Store)
		}
	}
	if !valid {
		return
	}

	for _, key := range s.Options.Without(drivers.OptionsFor(s.Options, stores...)).Keys() {
		invalid("options."+key, "no store of this run takes that option; docs/databases.md says which do")
	}
	if s.Options.NamesImage() && len(sharingImage) > 1 {
		invalid("options.image",
			fmt.Sprintf("cannot serve both %s and %s: set it for each variant", sharingImage[0], sharingImage[1]))
	}
	for i := range s.Variants {
		own := s.Variants[i].Keys()
		if v := &s.Variants[i]; v.Store.IsContainer() && domain.Nodes > 0 {
			v.Nodes = cmp.Or(v.Nodes, s.Options.Nodes, domain.Nodes)
		}
		resolveOptions(&s.Variants[i], s.Options, func(key, reason string) {
			if option, _, _ := strings.Cut(key, "."); slices.Contains(own, option) {
				invalid(fmt.Sprintf("variants.%d.%s", i, key), reason)
			} else {
				invalid("options."+key, reason)
			}
		})
	}
}

func resolveOptions(v *Variant, shared store.Options, invalid workload.Invalid) {
	for _, key := range v.Without(drivers.OptionsFor(v.Options, v.Store)).Keys() {
		invalid(key, fmt.Sprintf("the store %s takes no such option", v.Store))
	}
	v.Options = drivers.OptionsFor(v.Or(shared), v.Store)
	drivers.CheckOptions(&v.Options, v.Store, invalid)
}
