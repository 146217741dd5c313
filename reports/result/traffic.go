package result

import (
	"slices"

	"grind/units"
)

// LateFrom is the shortest delay that makes an event of a file late.
// In a real export every message spends some time on the network.
const LateFrom = units.Second

// Traffic is what was played.
type Traffic struct {
	Players int64   `json:"players"`
	Weeks   float64 `json:"weeks"`
	// PlayerWeeks adds up, for each player, the time from their first event to their last, rounded up to whole weeks.
	PlayerWeeks int64 `json:"player_weeks,omitempty"`
	Entries     int64 `json:"entries"` // distinct events
	Deliveries  int64 `json:"deliveries"`
	// Late counts the events whose first delivery was delayed, except those that Lateness.Brief counts.
	Late     int64    `json:"late"`
	Lateness Lateness `json:"lateness"`
}

// Lateness is how long after it happened each event first arrived. The percentiles are over all events.
type Lateness struct {
	P50   units.Duration `json:"p50,omitempty"`
	P90   units.Duration `json:"p90,omitempty"`
	P99   units.Duration `json:"p99"`
	P999  units.Duration `json:"p999"`
	P9999 units.Duration `json:"p9999"`
	Max   units.Duration `json:"max"`
	// Brief counts the events of a file that were delayed by less than LateFrom.
	// They are not late, and are in no bucket.
	Brief   int64            `json:"brief,omitempty"`
	Buckets []LatenessBucket `json:"buckets"`
}

// LatenessBucket counts the late events that were later than Over, and no later than the next bucket's.
type LatenessBucket struct {
	Over   units.Duration `json:"over"`
	Events int64          `json:"events"`
}

// WithEveryDelayLate counts the brief delays as late. That suits generated traffic, in which a message is
// delayed only because the scenario makes it late.
func (t Traffic) WithEveryDelayLate() Traffic {
	if brief := t.Lateness.Brief; brief > 0 && len(t.Lateness.Buckets) > 0 {
		t.Late += brief
		t.Lateness.Buckets = slices.Clone(t.Lateness.Buckets)
		t.Lateness.Buckets[0].Events += brief
		t.Lateness.Brief = 0
	}
	return t
}

// Comparable returns the figures that results of every release have, so that the same events always give equal values.
func (t Traffic) Comparable() Traffic {
	t = t.WithEveryDelayLate()
	t.PlayerWeeks, t.Lateness.P50, t.Lateness.P90 = 0, 0, 0
	return t
}
