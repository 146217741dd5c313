package profilesim

import (
	"fmt"
	"slices"
	"strings"

	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// Domain is profiles: each player's counters and lists, kept as documents.
func Domain() workload.Domain {
	return workload.Domain{
		Name:    config.Profiles,
		Designs: designs(),
		Builtin: "profiles",
		Keys: func(s *config.Scenario) []string {
			return workload.SetKeys(map[string]bool{"profiles": s.Profiles != traffic.DefaultProfiles()})
		},
		VariantKeys: func(v config.Variant) []string {
			return workload.SetKeys(map[string]bool{
				"read_from": v.ReadFrom != "", "cache": v.Cache != "", "build_index": v.BuildIndex,
			})
		},
		Check:          checkSettings,
		ResolveVariant: resolveVariant,
		Nodes:          3, // the system modelled is a replica set
		EntryCost:      entryCost,
		Served: &workload.Served{
			DefaultDesign: "normalized",
			Configure:     func(service *api.Config, v config.Variant) { service.Info.Profiles = v.Design },
			Running:       func(info api.Info) config.Variant { return config.Variant{Design: info.Profiles} },
		},
		Generate: func(s *config.Scenario) traffic.Source {
			return traffic.NewProfiles(s.Traffic, s.Profiles, s.Seed)
		},
		EventFormat: eventFormat,
		New:         func(setup workload.Setup) (workload.Workload, error) { return New(setup) },
	}
}

func designs() (all []workload.Design) {
	for _, k := range profile.Kinds() {
		all = append(all, workload.Design{Name: string(k.Name), Write: k.Write, Read: k.Read, Weakness: k.Weakness})
	}
	return all
}

func entryCost(s *config.Scenario, _ config.Variant, cost store.EntryCost) store.EntryCost {
	cost.DiskBytes += int64(traffic.ImageShare * float64(s.Profiles.ImageBytes))
	return cost
}

func buildsIndexes(d store.Driver) bool { return d.BuildsIndexes }

func hasSecondaries(d store.Driver) bool { return d.Secondaries }

func checkSettings(s *config.Scenario, invalid workload.Invalid) {
	s.Profiles.Check(invalid.Under("profiles"))
	if len(s.Faults) > 0 && slices.ContainsFunc(s.Variants, func(v config.Variant) bool { return v.BuildIndex }) {
		invalid("faults", "cannot go with build_index, which builds its index while a loaded dataset is timed")
	}
}

// resolveVariant checks the options that say how profiles are read.
func resolveVariant(v *config.Variant, invalid workload.Invalid) {
	choose := func(key string, value *string, usual, other string) {
		*value = strings.ToLower(strings.TrimSpace(*value))
		if *value != "" && *value != usual && *value != other {
			invalid(key, fmt.Sprintf("must be %s or %s", usual, other))
		}
	}
	choose("read_from", &v.ReadFrom, "primary", config.Secondary)
	choose("cache", &v.Cache, "none", config.Memcached)
	driver := drivers.Of(v.Store)
	switch {
	case v.BuildIndex && !buildsIndexes(driver):
		invalid("build_index", "needs "+drivers.Titles(buildsIndexes, "or"))
	case v.ReadFrom == config.Secondary && (!hasSecondaries(driver) || v.Nodes == 1):
		invalid("read_from", fmt.Sprintf("needs a %s replica set: the store %s with 3 nodes, or the URL of one",
			drivers.Titles(hasSecondaries, "or"), drivers.Names(hasSecondaries)))
	case v.ReadFrom == config.Secondary && v.ReadConcern == "linearizable":
		invalid("read_from", "must be primary under the read concern linearizable")
	case v.Cache == config.Memcached && (v.Store == store.Memory || v.Store.IsService()):
		invalid("cache", "needs a database to stand in front of")
	}
}
