package config

import "slices"

// Feature is something that grind can do with a scenario, but perhaps not for every domain on every store.
// The package sim/support says where each one works.
type Feature string

// The values of Feature, as messages and the docs name them.
const (
	Running    Feature = "run"
	Timing     Feature = "timing"
	Saturating Feature = "--saturate"
	Planning   Feature = "plan"
	Keeping    Feature = "--keep and --reuse"
	Workers    Feature = "--workers"
	EventFiles Feature = "event files"
	Replay     Feature = "replay"
	ExportK6   Feature = "export k6"
	Audit      Feature = "audit"
	// Caching is a variant's option, which only conflicts with other features.
	Caching Feature = "cache: memcached"

	// Faults stands for all of those that follow it.
	Faults           Feature = "faults"
	ConnectionFaults Feature = "delay, reset, lose-replies"
	JobFaults        Feature = "crash-job, double-job, skew"
	NodeFaults       Feature = "kill, pause, restart"
	Elections        Feature = "election"
	Partitions       Feature = "partition"
)

// IsFault reports whether the feature is that of some kinds of fault.
func (f Feature) IsFault() bool {
	return slices.ContainsFunc(FaultKinds(), func(kind FaultKind) bool { return kind.Feature() == f })
}
