package profilesim

import (
	"fmt"
	"strings"
	"time"

	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/profile"
	"grind/service/store"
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
		Check: func(s *config.Scenario, invalid workload.Invalid) {
			s.Profiles.Check(invalid.Under("profiles"))
		},
		ResolveVariant: resolveVariant,
		Nodes:          3, // the system modelled is a replica set
		Lacks: map[config.Feature]string{
			config.Faults:     "are for the designs of xp and of leaderboards",
			config.Keeping:    "--keep and --reuse are for the XP designs on a database",
			config.Workers:    "--workers is for XP and for designs of your own",
			config.EventFiles: "is for the designs of xp, and your own",
			config.Replay:     "replay is for the XP designs",
		},
		EntryCost: func(s *config.Scenario, _ config.Variant) (time.Duration, int64) {
			return 35 * time.Microsecond, 100 + int64(traffic.ImageShare*float64(s.Profiles.ImageBytes))
		},
		Served: &workload.Served{
			DefaultDesign: "normalized",
			Configure:     func(service *api.Config, v config.Variant) { service.Info.Profiles = v.Design },
			Running:       func(info api.Info) config.Variant { return config.Variant{Design: info.Profiles} },
		},
		Generate: func(s *config.Scenario) traffic.Source { return traffic.NewProfiles(s.Traffic, s.Profiles, s.Seed) },
		New: func(setup workload.Setup) (workload.Workload, error) {
			return New(setup.Scenario, setup.Clock), nil
		},
	}
}

func designs() (all []workload.Design) {
	for _, k := range profile.Kinds() {
		all = append(all, workload.Design{Name: string(k.Name), Write: k.Write, Read: k.Read, Weakness: k.Weakness})
	}
	return all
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
	onMongo := v.Store.Protocol() == store.MongoDB
	switch {
	case v.Store.Protocol() == store.CQL:
		invalid("store",
			"cannot hold profiles, which are documents: choose embedded, memory, mongo or a mongodb:// URL")
	case v.BuildIndex && !onMongo:
		invalid("build_index", "needs MongoDB")
	case v.ReadFrom == config.Secondary && (!onMongo || v.Nodes == 1):
		invalid("read_from", "needs a MongoDB replica set: the store mongo with 3 nodes, or the URL of one")
	case v.ReadFrom == config.Secondary && v.ReadConcern == "linearizable":
		invalid("read_from", "must be primary under the read concern linearizable")
	case v.Cache == config.Memcached && (v.Store == store.Memory || v.Store.IsService()):
		invalid("cache", "needs a database to stand in front of")
	}
}
