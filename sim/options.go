package sim

import (
	"time"

	"grind/docker"
	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/sim/load"
	"grind/sim/progress"
	"grind/sim/support"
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

// checkOptions refuses options that make no sense, or that a resolved scenario cannot have.
func (o Options) checkOptions(s *scenarios.Scenario) error {
	if o.Reuse != "" && !datasetName.MatchString(o.Reuse) {
		return input.Errorf("--reuse takes the name that a run with --keep printed, such as grind_20270102_k3vq7zpa2m")
	}
	if err := support.Require(s, o.Features()...); err != nil {
		return err
	}
	if o.AuditOnly && len(s.Variants) != 1 {
		return input.Errorf("an audit by itself is of one variant on one service: choose it with --designs")
	}
	return nil
}

// Features lists those that the options ask for.
func (o Options) Features() (features []config.Feature) {
	if o.team != nil {
		features = append(features, config.Workers)
	}
	if o.keeps() {
		features = append(features, config.Keeping)
	}
	if o.AuditOnly {
		features = append(features, config.Audit)
	}
	return features
}
