package xpsim

import (
	"grind/scenarios/config"
	"grind/service/store/memory"
	"grind/service/xp"
	"grind/sim/workload"
	"grind/units"
)

// variant is a design with its settings.
type variant struct {
	// The target is complete only for a variant that has a backend.
	workload.Target
	kind     xp.Kind
	settings xp.Settings
	design   xp.Design
	requests xp.Requests
	roller   xp.Roller // nil without a job
	races    bool

	changeAt      units.Time // Forever if the curve stays
	changedDesign xp.Design

	backend *attachment // nil on the memory store
}

func newVariant(spec config.Variant, s *config.Scenario, change *curveChange) (*variant, error) {
	kind, err := xp.FindKind(spec.Design)
	if err != nil {
		return nil, err
	}
	design, settings := spec.XPDesign(xp.NewCurve(s.XP.Curve))
	v := &variant{
		Target: workload.Target{Variant: spec}, kind: kind, settings: settings, design: design,
		races:    s.Traffic.Races > 0,
		changeAt: units.Forever,
	}
	v.requests = memory.RequestsOf(design, settings.Grace)
	v.roller, _ = v.design.(xp.Roller)
	if change != nil {
		settings.Curve = change.curve
		v.changeAt = change.at
		v.changedDesign = kind.New(settings)
	}
	return v, nil
}

// designFor returns the design for an account that has been played up to, but not including, t.
func (v *variant) designFor(t units.Time) xp.Design {
	if v.changeAt < t {
		return v.changedDesign
	}
	return v.design
}

// cycle is how long it takes for a read's cost to come round again: whole periods, and at least a day.
func (v *variant) cycle() units.Duration {
	if v.roller == nil {
		return units.Day
	}
	period := v.settings.Period
	return (units.Day + period - 1) / period * period
}

// quietUntil returns the first moment from t on at which something other than a delivery may change an account.
func (v *variant) quietUntil(t units.Time) units.Time {
	until := units.Forever
	if v.roller != nil {
		until = (t - 1).Next(v.settings.Period)
	}
	if v.changeAt >= t {
		until = min(until, v.changeAt)
	}
	return until
}
