package result

import "grind/units"

// Fault is an injected fault that was really done. Began and Ended are in seconds from the start of the traffic.
type Fault struct {
	Kind  string     `json:"do"`
	Node  int64      `json:"node,omitempty"`
	At    units.Time `json:"at"` // in the traffic's time
	Began float64    `json:"began"`
	Ended float64    `json:"ended"` // when it was undone; a node that is started then takes a while to answer
}

// UnderFaults is how a variant fared. All of it is measured.
type UnderFaults struct {
	// Redeliveries counts the attempts at writes whose first had failed.
	Redeliveries    int64 `json:"redeliveries"`
	JobVisitsFailed int64 `json:"job_visits_failed"`
	// Recoveries has, for each fault, the seconds from its end until a second with no error and no slow operation
	// began. One is null if the traffic ended first, and the longest is then null too.
	Recoveries      []*float64 `json:"recovery_seconds"`
	LongestRecovery *float64   `json:"longest_recovery_seconds"`
	Timeline        []Point    `json:"timeline"`
}

// Point is the reads and writes that were due in about one second.
type Point struct {
	At         float64  `json:"at"`
	Operations int64    `json:"operations"`
	Errors     int64    `json:"errors"`
	P50        *float64 `json:"p50_ms"`
	P99        *float64 `json:"p99_ms"`
}
