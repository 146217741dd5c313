package sim

import (
	"slices"
	"time"

	"grind/docker"
	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/domains"
	"grind/sim/load"
	"grind/sim/progress"
)

// Options is where a run may work and whom it tells. The zero value is usable.
type Options struct {
	// Scratch is the folder in which the run makes, and then removes, its own. The default is the system's.
	Scratch  string
	Progress progress.Reporter
	// Clock paces and times operations. The default is the wall clock.
	Clock load.Clock
	// Keep leaves the rows on their servers, if the run completes, and names them in the result's Dataset.
	Keep bool
	// Reuse names such a dataset, to time and audit in place of loading one. It stays kept.
	Reuse string
	// Cluster takes the place of the containers that the run would start, and is left running. It must be like them.
	Cluster *docker.Cluster
	// Baseline is what thresholds mean by that word.
	Baseline *result.Result
	// AuditOnly writes and times nothing, but audits a service that something else has given the traffic.
	AuditOnly bool
	// Prefix is what that, or an export, puts before the names of players and tracks. A run makes up its own.
	Prefix string

	member
	// around lets a trial of the gate slow one variant's turns down.
	around func(variant string, turn load.Turn) load.Turn
}

func (o Options) keeps() bool { return o.Keep || o.Reuse != "" }

func (o Options) now() time.Time {
	if o.Clock == nil {
		return time.Now()
	}
	return o.Clock.Now()
}

func checkOptions(s *scenarios.Scenario, options Options) error {
	on := func(kind func(store.Address) bool) bool {
		return slices.ContainsFunc(s.Variants, func(v scenarios.Variant) bool { return kind(v.Store) })
	}
	switch {
	case options.Reuse != "" && !datasetName.MatchString(options.Reuse):
		return input.Errorf("--reuse takes the name that a run with --keep printed, such as grind_20270102_k3vq7zpa2m")
	case options.keeps() && (domains.Of(s).Lacks[config.Keeping] != "" || on(store.Address.IsService)):
		return input.Errorf("--keep and --reuse are for the XP designs on a database")
	case options.keeps() && len(s.Faults) > 0:
		return input.Errorf("--keep and --reuse are not for a scenario with faults, which loads nothing beforehand")
	case options.AuditOnly &&
		(len(s.Variants) != 1 || !on(store.Address.IsService) || domains.Of(s).Lacks[config.Audit] != ""):
		return input.Errorf("an audit by itself is for one grind serve; a design of your own is audited by grind run")
	case options.keeps() &&
		(!on(store.Address.IsServer) || on(func(a store.Address) bool { return a == store.Embedded })):
		return input.Errorf("--keep and --reuse are for Cassandra, ScyllaDB and MongoDB; " +
			"the embedded store is loaded afresh for each run")
	}
	return nil
}
