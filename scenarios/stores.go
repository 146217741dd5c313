package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/mongo"
)

// resolveStores gives each variant its store and its options, and checks them.
func resolveStores(s *Scenario, fault func(key, reason string)) {
	valid := true
	resolve := func(key string, address *store.Address) {
		if err := address.Resolve(); err != nil {
			fault(key, err.Error())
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

	for _, key := range s.Options.Without(s.Options.For(stores...)).Keys() {
		fault("options."+key, "no store of this run takes that option; docs/databases.md says which do")
	}
	if s.Options.NamesImage() && len(sharingImage) > 1 {
		fault("options.image",
			fmt.Sprintf("cannot serve both %s and %s: set it for each variant", sharingImage[0], sharingImage[1]))
	}
	for i := range s.Variants {
		own := s.Variants[i].Keys()
		// the system modelled is a replica set
		if v := &s.Variants[i]; s.Domain == config.Profiles && v.Store == store.Mongo {
			v.Nodes = cmp.Or(v.Nodes, s.Options.Nodes, 3)
		}
		resolveOptions(&s.Variants[i], s.Options, func(key, reason string) {
			if option, _, _ := strings.Cut(key, "."); slices.Contains(own, option) {
				fault(fmt.Sprintf("variants.%d.%s", i, key), reason)
			} else {
				fault("options."+key, reason)
			}
		})
	}
}

func resolveOptions(v *Variant, shared store.Options, fault func(key, reason string)) {
	for _, key := range v.Without(v.For(v.Store)).Keys() {
		fault(key, fmt.Sprintf("the store %s takes no such option", v.Store))
	}
	v.Options = v.Or(shared).For(v.Store)
	v.Check(v.Store, fault)
	for i, index := range v.Indexes {
		if err := mongo.CheckIndex(index); err != nil {
			fault(fmt.Sprintf("indexes.%d", i), err.Error())
		}
	}
}
