package k6

import (
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"grind/input"
	"grind/sim/traffic"
	"grind/units"
)

// mostUsers bounds the virtual users that a spike asks for, since k6 starts them all beforehand.
const mostUsers = 2000

// Pace is how fast a scenario wants its requests sent.
type Pace struct {
	Rate int64 // requests a second
	// Shape multiplies the rate during the first Duration.
	// The deliveries that are left after that go at the plain rate.
	Shape    traffic.Shape
	Duration units.Duration
	// RequestsEach is how many requests one delivery makes on average: its write, and the reads after it.
	RequestsEach float64
	FewestUsers  int64
}

// Stage is a stretch of time in which the rate, in deliveries a second, goes in a straight line.
type Stage struct {
	Milliseconds int64   `json:"milliseconds"`
	From         float64 `json:"from"`
	To           float64 `json:"to"`
}

func (s Stage) deliveries() float64 { return (s.From + s.To) / 2 * float64(s.Milliseconds) / 1000 }

func (p Pace) deliveriesPerSecond() float64 { return float64(p.Rate) / p.RequestsEach }

// shapedStages has a stage from each start or end of a spike to the next. There are none without a ramp or a spike.
func (p Pace) shapedStages() []Stage {
	if p.Shape.Ramp == nil && len(p.Shape.Spikes) == 0 {
		return nil
	}
	edges := []units.Duration{0, p.Duration}
	for _, spike := range p.Shape.Spikes {
		edges = append(edges, spike.At, min(spike.At+spike.Lasts, p.Duration))
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)

	rateAt := func(millisecond units.Duration) float64 {
		return p.deliveriesPerSecond() * p.Shape.Mean(millisecond, millisecond+1, p.Duration)
	}
	var stages []Stage
	for i, end := range edges[1:] {
		stages = append(stages, Stage{Milliseconds: int64(end - edges[i]), From: rateAt(edges[i]), To: rateAt(end - 1)})
	}
	return stages
}

// schedule fills in the plan's stages, length and users, from its number of deliveries.
func (p Pace) schedule(plan *Plan) error {
	plan.Stages = p.shapedStages()
	left := float64(plan.Deliveries)
	for _, stage := range plan.Stages {
		left -= stage.deliveries()
	}
	if left < 0 {
		return input.Errorf("measure.ramp and measure.spikes take %s deliveries to play, and the traffic has %s: "+
			"play more players or weeks, or lower measure.rate or measure.duration",
			humanize.Comma(plan.Deliveries+int64(math.Ceil(-left))), humanize.Comma(plan.Deliveries))
	}
	// k6 stops at the end of the last stage, even if it is behind, so that has one to two seconds to spare.
	rate := p.deliveriesPerSecond()
	plan.Stages = append(plan.Stages, Stage{Milliseconds: 1000 * int64((left+1)/rate+2), From: rate, To: rate})

	var milliseconds int64
	var peak float64
	for _, stage := range plan.Stages {
		milliseconds += stage.Milliseconds
		peak = max(peak, stage.From, stage.To)
	}
	plan.Seconds = (milliseconds + 999) / 1000
	// Each delivery under way takes a user. These are enough for a stall of a second at the highest rate.
	plan.Users = max(p.FewestUsers, min(int64(math.Ceil(peak)), mostUsers))
	return nil
}
