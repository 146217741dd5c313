package scenarios

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"grind/input"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
	"grind/units"
)

// Domain is what a scenario is about. Its designs decide which.
type Domain string

// The values of Domain. Each but the last is also the key of its own settings.
const (
	XPDomain     Domain = "xp"
	Leaderboards Domain = "leaderboards"
	Profiles     Domain = "profiles"
	// Own is the domain of the variants that have steps of their own.
	Own Domain = "your own"
)

// Design is a row of a domain's table of designs.
type Design struct {
	Domain                      Domain
	Name, Write, Read, Weakness string
}

// Designs lists those of every domain.
func Designs() (all []Design) {
	for _, k := range xp.Kinds() {
		all = append(all, Design{XPDomain, k.Name, k.Write, k.Read, k.Weakness})
	}
	for _, k := range leaderboard.Kinds() {
		all = append(all, Design{Leaderboards, k.Name, k.Write, k.Read, k.Weakness})
	}
	for _, k := range profile.Kinds() {
		all = append(all, Design{Profiles, string(k.Name), k.Write, k.Read, k.Weakness})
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
		design.Domain != XPDomain {
		return string(design.Domain)
	}
	return Default
}

// Domain is that of the first variant with a design that is known.
func (s *Scenario) Domain() Domain {
	for _, v := range s.Variants {
		v.fillNames()
		if v.Design == OwnDesign || v.IsSet() {
			return Own
		} else if design, err := FindDesign(v.Design); err == nil {
			return design.Domain
		}
	}
	return XPDomain
}

// checkDomain checks the domain's own settings, and refuses any other's, which would change nothing.
func (s *Scenario) checkDomain(fault func(key, reason string)) {
	domain, usual := s.Domain(), Defaults()
	under := func(key, reason string) { fault(string(domain)+"."+key, reason) }
	switch domain {
	case XPDomain:
		s.checkXP(under)
	case Leaderboards:
		s.Leaderboards.Check(s.Traffic.Weeks, under)
	case Profiles:
		s.Profiles.Check(under)
	case Own:
		s.checkOwn(fault)
	}
	hasXPFields := domain == Own && s.Traffic.Fields == nil
	for _, setting := range []struct {
		key     string
		of      Domain
		changed bool
	}{
		{"xp", XPDomain, !reflect.DeepEqual(s.XP, usual.XP)},
		{"events", XPDomain, s.Events != "" && domain != Own},
		{"traffic.minis", XPDomain, s.Traffic.Minis != usual.Traffic.Minis && !hasXPFields},
		{"traffic.amounts", XPDomain, !slices.Equal(s.Traffic.Amounts, usual.Traffic.Amounts) && !hasXPFields},
		{"traffic.veterans", XPDomain, s.Traffic.Veterans != usual.Traffic.Veterans && !hasXPFields},
		{"traffic.fields", Own, s.Traffic.Fields != nil},
		{"expect", Own, s.Expect != nil},
		{"columns", Own, s.Columns != nil},
		{"measure.writes_per_read", Own, s.Measure.WritesPerRead > 0},
		{"leaderboards", Leaderboards, s.Leaderboards != usual.Leaderboards},
		{"profiles", Profiles, s.Profiles != usual.Profiles},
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

// The values of a variant's ReadFrom and Cache, beside "primary" and "none".
const (
	Secondary = "secondary"
	Memcached = store.Memcached
)

// checkReading checks the options that say how profiles are read.
func (v *Variant) checkReading(domain Domain, fault func(key, reason string)) {
	choose := func(key string, value *string, usual, other string) {
		*value = strings.ToLower(strings.TrimSpace(*value))
		if *value != "" && *value != usual && *value != other {
			fault(key, fmt.Sprintf("must be %s or %s", usual, other))
		}
	}
	choose("read_from", &v.ReadFrom, "primary", Secondary)
	choose("cache", &v.Cache, "none", Memcached)
	onMongo := v.Store.Protocol() == store.MongoDB
	switch {
	case domain != XPDomain && len(v.Indexes) > 0:
		fault("indexes", "are for the collections of the XP designs")
	case domain != Profiles && (v.ReadFrom != "" || v.Cache != "" || v.BuildIndex):
		fault("design", "takes no read_from, cache or build_index: those are for the designs of profiles")
	case domain == Profiles && v.Store.Protocol() == store.CQL:
		fault("store", "cannot hold profiles, which are documents: choose embedded, memory, mongo or a mongodb:// URL")
	case v.BuildIndex && !onMongo:
		fault("build_index", "needs MongoDB")
	case v.ReadFrom == Secondary && (!onMongo || v.Nodes == 1):
		fault("read_from", "needs a MongoDB replica set: the store mongo with 3 nodes, or the URL of one")
	case v.ReadFrom == Secondary && v.ReadConcern == "linearizable":
		fault("read_from", "must be primary under the read concern linearizable")
	case v.Cache == Memcached && (v.Store == Memory || v.Store.IsService()):
		fault("cache", "needs a database to stand in front of")
	}
}

// XPDesign returns a resolved variant's, with its settings.
func (v Variant) XPDesign(curve xp.Curve) (xp.Design, xp.Settings) {
	kind, _ := xp.FindKind(v.Design)
	settings := xp.Settings{Period: orZero(v.Period), Grace: orZero(v.Grace), Skew: orZero(v.Skew), Curve: curve}
	return kind.New(settings), settings
}

func orZero(d *units.Duration) units.Duration {
	if d == nil {
		return 0
	}
	return *d
}
