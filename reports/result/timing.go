package result

// Loaded is what was really written.
type Loaded struct {
	Basis   Basis   `json:"basis"`
	Players int64   `json:"players"`
	Entries int64   `json:"entries"`
	Seconds float64 `json:"seconds"` // variants on one store are loaded together, and share this time
	// Retries counts what was sent again while nothing was being timed: in loading, warming up and auditing.
	Retries      int64  `json:"retries" since:"0.5.0"`
	FirstRetried string `json:"first_retried_error,omitempty"`
}

// Timing is how long operations took.
type Timing struct {
	// Count is the operations timed; on the memory store, which times nothing, those whose rows were counted.
	Count      int64    `json:"count"`
	Errors     int64    `json:"errors"`
	Timeouts   int64    `json:"timeouts"`
	FirstError string   `json:"first_error,omitempty"`
	Latency    *Latency `json:"latency_ms"` // from when it was due; successes and timeouts
	Service    *Latency `json:"service_ms"` // from when it began
	Failures   *Latency `json:"failures_ms"`
	Rounds     []Round  `json:"rounds,omitempty"`
}

// Round is the operations that were due in one stretch of a variant's schedule.
type Round struct {
	// from the start of the schedule; results before 0.5.0 lack it
	At      *float64 `json:"at_seconds,omitempty"`
	Offered float64  `json:"offered_per_second" since:"0.3.0"` // reads and writes together
	Count   int64    `json:"count"`
	P50     float64  `json:"p50_ms"`
	P99     float64  `json:"p99_ms"`
}

// Load says whether the rate was kept.
type Load struct {
	Offered      float64  `json:"offered_per_second"`
	Achieved     float64  `json:"achieved_per_second"`
	Seconds      float64  `json:"seconds"`
	Unsent       int64    `json:"unsent"`
	SendLateness *Latency `json:"send_lateness_ms"`
	// Behind is "generator" or "target" if one of them could not keep up.
	Behind string `json:"behind,omitempty"`
	// WorkersNeeded is set if the generator fell behind for want of workers, and is about how many would do.
	WorkersNeeded int64 `json:"workers_needed,omitempty"`
	// UntimedWrites were unsent or had failed, and were delivered after their turn.
	UntimedWrites int64   `json:"untimed_writes"`
	Stalls        []Stall `json:"stalls,omitempty"`
}

// Stall is a stretch of the schedule in which operations had been sent and none was answered.
type Stall struct {
	At      float64 `json:"at_seconds"`
	Seconds float64 `json:"seconds"`
}
