package config

import "grind/units"

// Fault is something that really goes wrong while the traffic is played.
type Fault struct {
	Do FaultKind `yaml:"do" json:"do"`
	// At is in the traffic's time, from its start. Lasts is in real time.
	At    *units.Duration `yaml:"at" json:"at"`
	Lasts units.Duration  `yaml:"lasts" json:"lasts"`
	// Node, from 1, is the one that is hit. A fault of connections hits every node unless it names one.
	Node units.Count `yaml:"node" json:"node,omitempty"`
	// By is how long replies are delayed, or how far the writers' clocks are behind.
	By units.Duration `yaml:"by" json:"by,omitempty"`
	// Optional leaves it out where it cannot be done, in place of refusing the run.
	Optional bool `yaml:"optional" json:"optional,omitempty"`
}

// FaultKind is what a fault does.
type FaultKind string

// The values of FaultKind.
const (
	Kill        FaultKind = "kill"
	Pause       FaultKind = "pause"
	Restart     FaultKind = "restart"
	Election    FaultKind = "election"
	Partition   FaultKind = "partition"
	Delay       FaultKind = "delay"
	Reset       FaultKind = "reset"
	LoseReplies FaultKind = "lose-replies"
	CrashJob    FaultKind = "crash-job"
	DoubleJob   FaultKind = "double-job"
	Skew        FaultKind = "skew"
	// AnyFault is one of those that can be done, by the seed.
	AnyFault FaultKind = "any"
)

// FaultKinds lists all that can be done.
func FaultKinds() []FaultKind {
	return []FaultKind{Kill, Pause, Restart, Election, Partition, Delay, Reset, LoseReplies, CrashJob, DoubleJob, Skew}
}

// Feature returns the feature that this kind of fault belongs to.
func (k FaultKind) Feature() Feature {
	switch k {
	case Kill, Pause, Restart:
		return NodeFaults
	case Delay, Reset, LoseReplies:
		return ConnectionFaults
	case CrashJob, DoubleJob, Skew:
		return JobFaults
	case Election:
		return Elections
	case Partition:
		return Partitions
	}
	return Faults
}

// HitsNode reports whether it stops a container.
func (k FaultKind) HitsNode() bool { return k.Feature() == NodeFaults }

// HitsConnections reports whether it needs a proxy.
func (k FaultKind) HitsConnections() bool { return k.Feature() == ConnectionFaults }
