// Package config holds what a scenario says: what traffic to play, through which variants, how to time them, and what
// must be true afterwards. It is plain data. The package scenarios reads and checks it.
package config

import (
	"cmp"
	"strings"

	"grind/service/custom"
	"grind/service/store"
	"grind/service/xp"
	"grind/sim/traffic"
	"grind/units"
)

// Scenario is one file, or one built-in, with its defaults filled in.
// A field with the tag `domain` holds that domain's settings.
type Scenario struct {
	Name        string         `yaml:"name" json:"name"`
	Description string         `yaml:"description" json:"description,omitempty"`
	Seed        uint64         `yaml:"seed" json:"seed"`
	Traffic     traffic.Config `yaml:"traffic" json:"traffic"`
	// Events is a file to play in place of generated traffic.
	Events string `yaml:"events" json:"events,omitempty"`
	// MoreEvents are played with it. A scenario names them by making events a list.
	MoreEvents   []string                  `json:"-"`
	DateOrder    string                    `yaml:"date_order" json:"date_order,omitempty"`
	Columns      Columns                   `yaml:"columns" json:"columns,omitempty"`
	Expect       *Expect                   `yaml:"expect" json:"expect,omitempty"`
	XP           XP                        `yaml:"xp" json:"xp,omitzero" domain:"xp"`
	Leaderboards traffic.LeaderboardConfig `yaml:"leaderboards" json:"leaderboards,omitzero" domain:"leaderboards"`
	Profiles     traffic.ProfileConfig     `yaml:"profiles" json:"profiles,omitzero" domain:"profiles"`
	Store        store.Address             `yaml:"store" json:"store"` // for the variants that name none
	// for the variants whose stores take them
	Options    store.Options `yaml:"options" json:"options,omitzero"`
	Variants   []Variant     `yaml:"variants" json:"variants"`
	Measure    Measure       `yaml:"measure" json:"measure"`
	Faults     []Fault       `yaml:"faults" json:"faults,omitempty"`
	Saturation *Saturation   `yaml:"saturation" json:"saturation,omitempty"`
	Thresholds []string      `yaml:"thresholds" json:"thresholds"`

	// Domain is what the scenario is about. Its designs decide that, when it is resolved.
	Domain Domain `json:"-"`
	// Chosen says what Load chose, if it fitted the size or the pace to a server.
	Chosen string `json:"-"`
	// AnyDesign is set for a built-in whose designs the user has left open.
	AnyDesign bool `json:"-"`
}

// EventFiles returns the paths of all the event files.
func (s *Scenario) EventFiles() []string {
	if s.Events == "" {
		return nil
	}
	return append([]string{s.Events}, s.MoreEvents...)
}

// XP is the game's rules.
type XP struct {
	Curve       []int64      `yaml:"curve" json:"curve"` // XP from each level to the next; the last step repeats
	CurveChange *CurveChange `yaml:"curve_change" json:"curve_change,omitempty"`
}

// CurveChange replaces the curve during the run.
type CurveChange struct {
	At    units.Duration `yaml:"at" json:"at,omitempty"` // from the start; 0 means half-way
	Curve []int64        `yaml:"curve" json:"curve"`
	// Compensate grants each demoted mini the XP that restores its level.
	Compensate bool `yaml:"compensate" json:"compensate"`
}

// Variant is one design on one store with one set of options. The durations are nil where the design has none.
type Variant struct {
	Name   string          `yaml:"name" json:"name"`
	Design string          `yaml:"design" json:"design"`
	Store  store.Address   `yaml:"store" json:"store"`
	Period *units.Duration `yaml:"period" json:"period,omitempty"`
	Grace  *units.Duration `yaml:"grace" json:"grace,omitempty"`
	Skew   *units.Duration `yaml:"skew" json:"skew,omitempty"`

	// How profiles are read: from "primary" or Secondary, through the cache "none" or Memcached, and while an index is
	// built.
	ReadFrom   string `yaml:"read_from" json:"read_from,omitempty"`
	Cache      string `yaml:"cache" json:"cache,omitempty"`
	BuildIndex bool   `yaml:"build_index" json:"build_index,omitempty"`
	// OnlyOn has Load leave the variant out unless its store has this name.
	OnlyOn store.Address `yaml:"only_on" json:"-"`

	custom.Spec   `yaml:",inline"`
	store.Options `yaml:",inline"`
}

// FillNames lets a variant give only its design, or only a name that is also that of a design.
func (v *Variant) FillNames() {
	if v.IsSet() {
		v.Design = cmp.Or(v.Design, OwnDesign)
	}
	v.Design = strings.ToLower(cmp.Or(v.Design, v.Name))
	v.Name = cmp.Or(v.Name, v.Design)
}

// Measure says when and how hard to time the variants.
type Measure struct {
	Ages          []units.Count  `yaml:"ages" json:"ages"` // in weeks; the end of the traffic is always measured
	Rate          units.Count    `yaml:"rate" json:"rate"` // operations a second
	Duration      units.Duration `yaml:"duration" json:"duration"`
	Workers       units.Count    `yaml:"workers" json:"workers"`
	ReadsPerWrite units.Count    `yaml:"reads_per_write" json:"reads_per_write"`
	// WritesPerRead, for a design of the user's own, takes the place of that.
	WritesPerRead units.Count `yaml:"writes_per_read" json:"writes_per_read,omitempty"`
	traffic.Shape `yaml:",inline"`
}

// WritesAmong is how many of some operations are writes.
func (m Measure) WritesAmong(operations int) int {
	if m.WritesPerRead > 0 {
		return operations * int(m.WritesPerRead) / int(1+m.WritesPerRead)
	}
	return operations / int(1+m.ReadsPerWrite)
}

// ReadsForEachWrite is the same mix, as a weight.
func (m Measure) ReadsForEachWrite() float64 {
	if m.WritesPerRead > 0 {
		return 1 / float64(m.WritesPerRead)
	}
	return float64(m.ReadsPerWrite)
}

// Defaults is a scenario that sets nothing and has no variants yet.
func Defaults() Scenario {
	return Scenario{
		Seed: 1, Traffic: traffic.Defaults(), XP: XP{Curve: xp.DefaultSteps()}, Store: store.Embedded,
		Leaderboards: traffic.DefaultLeaderboards(), Profiles: traffic.DefaultProfiles(),
		Measure: Measure{
			Ages: []units.Count{1, 4, 13}, Rate: 1000, Duration: units.Second, Workers: 64, ReadsPerWrite: 3,
		},
		Thresholds: []string{},
	}
}
