package xpsim

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"grind/scenarios/config"
	"grind/service/store/drivers"
	"grind/service/xp"
	"grind/sim/workload"
	"grind/units"
)

const (
	maxSteps = 1_000
	maxStep  = 1_000_000_000_000
)

func keys(s *config.Scenario) []string {
	set := workload.SetKeys(map[string]bool{"xp": !reflect.DeepEqual(s.XP, config.Defaults().XP)})
	return append(set, workload.GrantKeys(s)...)
}

func variantKeys(v config.Variant) []string {
	return workload.SetKeys(map[string]bool{
		"period": v.Period != nil, "grace": v.Grace != nil, "skew": v.Skew != nil, "indexes": len(v.Indexes) > 0,
	})
}

func checkSettings(s *config.Scenario, invalid workload.Invalid) {
	checkCurve("xp.curve", s.XP.Curve, invalid)
	change := s.XP.CurveChange
	if change == nil {
		return
	}
	checkCurve("xp.curve_change.curve", change.Curve, invalid)
	if s.Events == "" && change.At >= units.Duration(s.Traffic.Weeks)*units.Week {
		invalid("xp.curve_change.at", fmt.Sprintf("is after the last of the %d weeks", s.Traffic.Weeks))
	}
	if slices.ContainsFunc(s.Variants, func(v config.Variant) bool { return cmp.Or(v.Store, s.Store).IsService() }) {
		invalid("xp.curve_change", "cannot be played on a service, which keeps one curve")
	}
	if len(s.Faults) > 0 {
		invalid("faults", "cannot go with a curve change")
	}
}

func checkCurve(key string, steps []int64, invalid workload.Invalid) {
	if len(steps) == 0 || len(steps) > maxSteps || slices.Min(steps) < 1 || slices.Max(steps) > maxStep {
		invalid(key, fmt.Sprintf("must list the XP from each level to the next: up to %d steps, each from 1 to 10^12",
			maxSteps))
	}
}

func resolveVariant(v *config.Variant, invalid workload.Invalid) {
	kind, _ := xp.FindKind(v.Design) // it is by the design that the domain was found
	resolve := func(key string, set **units.Duration, usual, least units.Duration) {
		switch {
		case usual == 0 && *set != nil:
			invalid(key, fmt.Sprintf("the design %s has no %s", v.Design, key))
		case usual != 0 && *set == nil:
			*set = &usual
		case *set != nil && (**set < least || **set > config.LongestPeriod):
			invalid(key, fmt.Sprintf("must be from %s to %s", least, config.LongestPeriod))
		}
	}
	resolve("period", &v.Period, kind.Settings.Period, units.Minute)
	resolve("grace", &v.Grace, kind.Settings.Grace, 0)
	resolve("skew", &v.Skew, kind.Settings.Skew, 0)
	// An exact design's job must see every acknowledged write, wherever that was made.
	if across := drivers.Of(v.Store).Datacenters; across != nil && v.Datacenters == 2 && kind.Exact && v.Period != nil {
		v.JobConsistency = cmp.Or(v.JobConsistency, across.AuditConsistency)
	}
	if v.Skew != nil && v.Grace != nil && *v.Grace <= *v.Skew {
		invalid("grace", fmt.Sprintf("must be longer than the clock skew allowed for (%s)", v.Skew))
	}
}
