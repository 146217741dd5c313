package config

import (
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

// LongestPeriod bounds a design's period, grace and skew.
const LongestPeriod = 52 * units.Week

// The values of a variant's ReadFrom and Cache, beside "primary" and "none".
const (
	Secondary = "secondary"
	Memcached = store.Memcached
)

// XPDesign returns a resolved variant's design, with its settings.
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
