package workload

import (
	"maps"
	"slices"

	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/store"
	"grind/sim/eventfile"
	"grind/sim/load"
	"grind/sim/traffic"
	"grind/units"
)

// Domain is all that the rest of grind knows of one kind of game data, such as XP or leaderboards. The package
// sim/domains lists them. Every function but Generate, EventFormat and New may be nil.
type Domain struct {
	Name    config.Domain
	Designs []Design
	// Defines reports whether a variant spells out a design of this domain itself, in place of naming one.
	Defines func(v config.Variant) bool
	// Builtin is the scenario that runs when the user names only designs of this domain.
	Builtin string

	// Keys and VariantKeys list the keys that have been set, of those that this domain takes and another may not.
	Keys        func(s *config.Scenario) []string
	VariantKeys func(v config.Variant) []string
	// Check reports what is wrong with the scenario's settings for this domain.
	Check func(s *config.Scenario, invalid Invalid)
	// ResolveVariant fills in a variant's defaults and checks it, once its store is known.
	ResolveVariant func(v *config.Variant, invalid Invalid)
	// Compile is the last check, of a variant that is otherwise valid. Its errors name their own files and lines.
	Compile func(s *config.Scenario, v config.Variant) error
	// Nodes is how many containers grind starts for a variant, unless the scenario says. 0 leaves that to the store.
	Nodes units.Count
	// HasJobs says that some of its designs have a job.
	HasJobs bool
	// SpansDatacenters says that its targets write in both datacenters, and audit through DatacenterSessions.
	SpansDatacenters bool
	// Lacks gives the reason for each feature that this domain does not have.
	Lacks map[config.Feature]string

	// EntryCost adjusts what a store's driver says that one of this domain's events usually costs to load.
	EntryCost func(s *config.Scenario, v config.Variant, usual store.EntryCost) store.EntryCost
	// Served is nil for a domain that `grind serve` does not have.
	Served *Served

	// Generate returns all the traffic of a scenario that has no event file.
	Generate func(s *config.Scenario) traffic.Source
	// EventFormat says what the scenario's event files hold. New is given a source that was read with it.
	EventFormat func(s *config.Scenario) eventfile.Format
	// New prepares a workload. Nothing is played yet.
	New func(setup Setup) (Workload, error)
	// SimulateLabel names the step Workload.Simulate in the progress shown, if "Simulating" would be untrue.
	SimulateLabel string
}

// Design is a row of a domain's table of designs.
type Design struct {
	Name, Write, Read, Weakness string
}

// Invalid is told of each setting that is wrong, by its key.
type Invalid func(key, reason string)

// Under returns a callback for the keys inside one.
func (invalid Invalid) Under(prefix string) Invalid {
	return func(key, reason string) { invalid(prefix+"."+key, reason) }
}

// SetKeys returns, in order, the keys that are marked as set. It is for writing Keys and VariantKeys.
func SetKeys(isSet map[string]bool) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(isSet)) {
		if isSet[key] {
			keys = append(keys, key)
		}
	}
	return keys
}

// GrantKeys lists the keys that have been set, of those that shape generated grants.
func GrantKeys(s *config.Scenario) []string {
	usual := traffic.Defaults()
	return SetKeys(map[string]bool{
		"traffic.minis":    s.Traffic.Minis != usual.Minis,
		"traffic.amounts":  !slices.Equal(s.Traffic.Amounts, usual.Amounts),
		"traffic.veterans": s.Traffic.Veterans != usual.Veterans,
	})
}

// Served is a domain's part in `grind serve`.
type Served struct {
	DefaultDesign string
	// Configure has a service run a resolved variant's design.
	Configure func(service *api.Config, v config.Variant)
	// Running returns the design that a service says it runs, with its settings. The design is "" if it runs none.
	Running func(info api.Info) config.Variant
}

// Setup is what a workload is made from.
type Setup struct {
	// Scenario has been resolved.
	Scenario *config.Scenario
	// Source is all the traffic, whether generated or read from event files.
	Source traffic.Source
	// Worker, from 0, is this process's number among the Workers that divide the traffic. Workers is 1 if it is alone.
	Worker, Workers int
	Clock           load.Clock
	// Scratch is the folder for any temporary files, which the workload removes when it is closed.
	Scratch string
	// Prefix is unique to the run. It keeps the run's players apart from any others on a service.
	Prefix string
}

// Share returns this worker's range of the players.
func (s Setup) Share() traffic.Source {
	if s.Workers <= 1 {
		return s.Source
	}
	return traffic.Divide(s.Source, s.Worker, s.Workers)
}
