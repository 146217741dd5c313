package scenarios

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"grind/input"
	"grind/scenarios/config"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
	"grind/units"
)

// Design is a row of a domain's table of designs.
type Design struct {
	Domain                      config.Domain
	Name, Write, Read, Weakness string
}

// Designs lists those of every domain.
func Designs() (all []Design) {
	for _, k := range xp.Kinds() {
		all = append(all, Design{config.XPDomain, k.Name, k.Write, k.Read, k.Weakness})
	}
	for _, k := range leaderboard.Kinds() {
		all = append(all, Design{config.Leaderboards, k.Name, k.Write, k.Read, k.Weakness})
	}
	for _, k := range profile.Kinds() {
		all = append(all, Design{config.Profiles, string(k.Name), k.Write, k.Read, k.Weakness})
	}
	return all
}

// FindDesign looks one up by name.
func FindDesign(name string) (Design, error) {
	var names []string
	for _, design := range Designs() {
		if design.Name == name {
			return design, nil
		}
		names = append(names, design.Name)
	}
	return Design{}, input.Errorf("unknown design %q: %s", name, input.Suggest(name, names))
}

// DefaultFor returns the built-in to run when none is named: Default, unless the designs are of another domain.
func DefaultFor(designs []string) string {
	if design, _ := FindDesign(strings.TrimSpace(append(designs, "")[0])); design.Domain != "" &&
		design.Domain != config.XPDomain {
		return string(design.Domain)
	}
	return Default
}

// domainOf returns that of the first variant with a design that is known.
func domainOf(s *Scenario) config.Domain {
	for _, v := range s.Variants {
		fillNames(&v)
		if v.Design == config.OwnDesign || v.IsSet() {
			return config.Own
		} else if design, err := FindDesign(v.Design); err == nil {
			return design.Domain
		}
	}
	return config.XPDomain
}

// checkDomain checks the domain's own settings, and refuses any other's, which would change nothing.
func checkDomain(s *Scenario, fault func(key, reason string)) {
	domain, usual := s.Domain, config.Defaults()
	under := func(key, reason string) { fault(string(domain)+"."+key, reason) }
	switch domain {
	case config.XPDomain:
		checkXP(s, under)
	case config.Leaderboards:
		s.Leaderboards.Check(s.Traffic.Weeks, under)
	case config.Profiles:
		s.Profiles.Check(under)
	case config.Own:
		checkOwn(s, fault)
	}
	hasXPFields := domain == config.Own && s.Traffic.Fields == nil
	for _, setting := range []struct {
		key     string
		of      config.Domain
		changed bool
	}{
		{"xp", config.XPDomain, !reflect.DeepEqual(s.XP, usual.XP)},
		{"events", config.XPDomain, s.Events != "" && domain != config.Own},
		{"traffic.minis", config.XPDomain, s.Traffic.Minis != usual.Traffic.Minis && !hasXPFields},
		{"traffic.amounts", config.XPDomain, !slices.Equal(s.Traffic.Amounts, usual.Traffic.Amounts) && !hasXPFields},
		{"traffic.veterans", config.XPDomain, s.Traffic.Veterans != usual.Traffic.Veterans && !hasXPFields},
		{"traffic.fields", config.Own, s.Traffic.Fields != nil},
		{"expect", config.Own, s.Expect != nil},
		{"columns", config.Own, s.Columns != nil},
		{"measure.writes_per_read", config.Own, s.Measure.WritesPerRead > 0},
		{"leaderboards", config.Leaderboards, s.Leaderboards != usual.Leaderboards},
		{"profiles", config.Profiles, s.Profiles != usual.Profiles},
	} {
		if setting.changed && setting.of != domain {
			fault(setting.key, fmt.Sprintf("is for the designs of %s, and these are of %s", setting.of, domain))
		}
	}
	if s.XP.CurveChange != nil && slices.ContainsFunc(s.Variants, func(v Variant) bool {
		return cmp.Or(v.Store, s.Store).IsService()
	}) {
		fault("xp.curve_change", "cannot be played on a service, which keeps one curve")
	}
}

// checkReading checks the options that say how profiles are read.
func checkReading(v *Variant, domain config.Domain, fault func(key, reason string)) {
	choose := func(key string, value *string, usual, other string) {
		*value = strings.ToLower(strings.TrimSpace(*value))
		if *value != "" && *value != usual && *value != other {
			fault(key, fmt.Sprintf("must be %s or %s", usual, other))
		}
	}
	choose("read_from", &v.ReadFrom, "primary", config.Secondary)
	choose("cache", &v.Cache, "none", config.Memcached)
	onMongo := v.Store.Protocol() == store.MongoDB
	switch {
	case domain != config.XPDomain && len(v.Indexes) > 0:
		fault("indexes", "are for the collections of the XP designs")
	case domain != config.Profiles && (v.ReadFrom != "" || v.Cache != "" || v.BuildIndex):
		fault("design", "takes no read_from, cache or build_index: those are for the designs of profiles")
	case domain == config.Profiles && v.Store.Protocol() == store.CQL:
		fault("store", "cannot hold profiles, which are documents: choose embedded, memory, mongo or a mongodb:// URL")
	case v.BuildIndex && !onMongo:
		fault("build_index", "needs MongoDB")
	case v.ReadFrom == config.Secondary && (!onMongo || v.Nodes == 1):
		fault("read_from", "needs a MongoDB replica set: the store mongo with 3 nodes, or the URL of one")
	case v.ReadFrom == config.Secondary && v.ReadConcern == "linearizable":
		fault("read_from", "must be primary under the read concern linearizable")
	case v.Cache == config.Memcached && (v.Store == Memory || v.Store.IsService()):
		fault("cache", "needs a database to stand in front of")
	}
}

func orZero(d *units.Duration) units.Duration {
	if d == nil {
		return 0
	}
	return *d
}
