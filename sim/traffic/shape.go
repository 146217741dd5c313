package traffic

import (
	"fmt"
	"math"

	"grind/units"
)

const mostTimes, mostSpikes = 1_000, 100

// Shape is how a rate changes over some span of time: that of the traffic, or that of a timing.
type Shape struct {
	Ramp   *Ramp   `yaml:"ramp" json:"ramp,omitempty"`
	Spikes []Spike `yaml:"spikes" json:"spikes,omitempty"`
}

// Ramp goes in a straight line from one multiple of the rate to another.
type Ramp struct {
	From float64 `yaml:"from" json:"from"`
	To   float64 `yaml:"to" json:"to"`
}

// Spike multiplies the rate for a while. Where spikes overlap, what they add is added up.
type Spike struct {
	At    units.Duration `yaml:"at" json:"at"` // from the start
	Lasts units.Duration `yaml:"lasts" json:"lasts"`
	Times float64        `yaml:"times" json:"times"`
}

// Check calls invalid with the key and the reason for each setting that cannot be used.
func (s Shape) Check(span units.Duration, invalid func(key, reason string)) {
	if r := s.Ramp; r != nil && !(min(r.From, r.To) >= 0 && max(r.From, r.To) > 0 && max(r.From, r.To) <= mostTimes) {
		invalid("ramp",
			fmt.Sprintf("needs from and to, each a multiple of the rate from 0 to %d, such as {from: 0.5, to: 2}",
				mostTimes))
	}
	if len(s.Spikes) > mostSpikes {
		invalid("spikes", fmt.Sprintf("may be at most %d", mostSpikes))
	}
	for i, spike := range s.Spikes {
		if key := fmt.Sprint("spikes.", i); spike.Lasts == 0 || !(spike.Times > 1 && spike.Times <= mostTimes) {
			invalid(key, fmt.Sprintf("needs at, lasts and times (above 1, up to %d)", mostTimes))
		} else if spike.At >= span {
			invalid(key+".at", fmt.Sprintf("is after the end, at %s", span))
		}
	}
}

// ramp is the multiple in the middle of a stretch. The conversion rules out a fused multiply-add.
func (s Shape) ramp(from, to, span units.Duration) float64 {
	if s.Ramp == nil {
		return 1
	}
	return s.Ramp.From + float64((s.Ramp.To-s.Ramp.From)*float64(from+to)/float64(2*span))
}

// within returns the part of a spike that is inside a stretch.
func (s Spike) within(from, to units.Duration) (start, length units.Duration) {
	start = max(s.At, from)
	return start, max(min(s.At+s.Lasts, to)-start, 0)
}

// Mean is the average multiple over a stretch of the span.
func (s Shape) Mean(from, to, span units.Duration) float64 {
	mean := s.ramp(from, to, span)
	for _, spike := range s.Spikes {
		start, length := spike.within(from, to)
		mean += s.ramp(start, start+length, span) * (spike.Times - 1) * float64(length) / float64(to-from)
	}
	return mean
}

// peak is at least the highest multiple of any day.
func (s Shape) peak() float64 {
	peak := 1.0
	for _, spike := range s.Spikes {
		peak += (spike.Times - 1) * math.Min(float64(spike.Lasts)/float64(units.Day), 1)
	}
	if s.Ramp != nil {
		peak *= max(s.Ramp.From, s.Ramp.To)
	}
	return peak
}
