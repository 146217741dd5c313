// Package fault plays a whole traffic against a real cluster in real time, while things really go wrong. Every variant
// plays at once, and so meets the same faults. A write is delivered again until it is acknowledged.
package fault

import (
	"context"
	"sort"
	"time"

	"grind/input"
	"grind/sim/traffic"
	"grind/units"
)

// mostOperations bounds a variant's operations, each of which is remembered.
const mostOperations = 2_000_000

// Script is every delivery, each followed by its reads, at an even pace. That ties the traffic's time to real time.
type Script struct {
	deliveries []traffic.Addressed
	perWrite   int // operations
	rate       float64
}

// NewScript holds the whole traffic in memory.
func NewScript(ctx context.Context, source traffic.Source, readsPerWrite int, rate float64) (*Script, error) {
	s := &Script{perWrite: 1 + readsPerWrite, rate: rate}
	err := source.Stream(ctx, nil, func(d traffic.Addressed, _ string) error {
		s.deliveries = append(s.deliveries, d)
		if s.Len() > mostOperations {
			return input.Errorf("with faults every operation is really made, and there may be at most 2M: " +
				"play fewer players or weeks")
		}
		return nil
	})
	if err == nil && s.Len() == 0 {
		err = input.Errorf("the traffic has no events: play more players or weeks")
	}
	return s, err
}

// Len counts one variant's operations.
func (s *Script) Len() int { return len(s.deliveries) * s.perWrite }

// due is when an operation is, from the start.
func (s *Script) due(op int) time.Duration {
	return time.Duration(float64(op) / s.rate * float64(time.Second))
}

// Lasts is how long it takes to play.
func (s *Script) Lasts() time.Duration { return s.due(s.Len()) }

// timeAt is the traffic's time, a while after the start. It stands still at the end.
func (s *Script) timeAt(elapsed time.Duration) units.Time {
	// A hair is added so that rounding never leaves the clock short of a moment that the traffic has reached.
	return s.deliveries[min(int(max(elapsed.Seconds(), 0)*s.rate+1e-3)/s.perWrite, len(s.deliveries)-1)].At
}

// writesBefore counts the deliveries that arrive before a moment of the traffic's.
func (s *Script) writesBefore(t units.Time) int {
	return sort.Search(len(s.deliveries), func(i int) bool { return s.deliveries[i].At >= t })
}

// reaches is when the traffic comes to a moment of its own.
func (s *Script) reaches(t units.Time) time.Duration { return s.due(s.perWrite * s.writesBefore(t)) }

// end is when the last delivery arrives, by the traffic's clock.
func (s *Script) end() units.Time { return s.deliveries[len(s.deliveries)-1].At }
