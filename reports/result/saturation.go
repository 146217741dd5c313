package result

// Saturation is the highest rate that a variant held within a latency goal, at the final age. All of it is measured.
type Saturation struct {
	// The goal is that percentile of reads, and of writes, under so many milliseconds, with no error.
	Percentile float64 `json:"goal_percentile"`
	GoalMillis float64 `json:"goal_ms"`
	// Rate is reads and writes together, or 0 if no rate held.
	Rate      float64 `json:"per_second"`
	LimitedBy Limit   `json:"limited_by"`

	// The CPU time of an operation, near that rate. The server's is that of all its nodes, and is known only in
	// containers.
	GeneratorMicros      *float64 `json:"generator_cpu_us"`
	ServerMicros         *float64 `json:"server_cpu_us"`
	ServerMicrosPerRead  *float64 `json:"server_cpu_us_per_read"`
	ServerMicrosPerWrite *float64 `json:"server_cpu_us_per_write"`

	// Answers is of the reads of all the trials. A result from before 0.5.0 has none.
	*Answers

	Trials []Trial `json:"trials"` // in the order they were made; if a rate held, the last is that rate's
}

// Limit is what kept a rate from being higher.
type Limit string

// The values of Limit.
const (
	ByTarget    Limit = "target"
	ByGenerator Limit = "generator"
	ByProcess   Limit = "process" // the store is inside grind
	ByMaxRate   Limit = "max-rate"
)

// IsLowerBound reports whether the store may hold more than was found.
func (s *Saturation) IsLowerBound() bool {
	return s.LimitedBy == ByGenerator || s.LimitedBy == ByMaxRate
}

// Trial is one rate, offered for a while. Its latencies are those of the slower of reads and writes.
type Trial struct {
	Offered    float64 `json:"offered_per_second"`
	Achieved   float64 `json:"achieved_per_second"`
	Seconds    float64 `json:"seconds"`
	P50        float64 `json:"p50_ms"`
	AtGoal     float64 `json:"at_goal_percentile_ms"`
	SentLate   float64 `json:"sent_late_ms"` // at the same percentile
	Errors     int64   `json:"errors"`
	FirstError string  `json:"first_error,omitempty"`
	Unsent     int64   `json:"unsent"`
	Held       bool    `json:"held"`
	// How many cores each side kept busy.
	GeneratorCores float64  `json:"generator_cores"`
	ServerCores    *float64 `json:"server_cores"`
}
