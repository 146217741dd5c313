package k6

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"grind/sim/traffic"
	"grind/units"
)

// dueBy is how many deliveries the stages start in so many milliseconds.
func dueBy(stages []Stage, milliseconds int64) (deliveries float64) {
	for _, stage := range stages {
		part := min(milliseconds, stage.Milliseconds)
		reached := stage.From + (stage.To-stage.From)*float64(part)/float64(stage.Milliseconds)
		deliveries += (stage.From + reached) / 2 * float64(part) / 1000
		milliseconds -= part
	}
	return deliveries
}

func TestTheStagesFollowTheRampAndTheSpikes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		pace := Pace{
			Rate: 1 + random.Int64N(2000), Duration: units.Duration(1000 + random.IntN(20_000)),
			RequestsEach: float64(1 + random.Int64N(5)),
		}
		if random.IntN(2) == 0 {
			pace.Shape.Ramp = &traffic.Ramp{From: 2 * random.Float64(), To: 2 * random.Float64()}
		}
		for range random.IntN(4) {
			at := random.Int64N(int64(pace.Duration))
			lasts := 1 + random.Int64N(3000)
			pace.Shape.Spikes = append(pace.Shape.Spikes, traffic.Spike{
				At: units.Duration(at), Lasts: units.Duration(lasts), Times: 5,
			})
		}
		plan := &Plan{Deliveries: 1e6}
		if err := pace.schedule(plan); err != nil {
			t.Fatal(err)
		}
		for at := units.Duration(1); at <= pace.Duration; at += 97 {
			want := pace.deliveriesPerSecond() * pace.Shape.Mean(0, at, pace.Duration) * float64(at) / 1000
			if got := dueBy(plan.Stages, int64(at)); math.Abs(got-want) > 1+want/500 {
				t.Fatalf("%+v: %.1f deliveries are due after %s, want %.1f", pace, got, at, want)
			}
		}
		if spare := dueBy(plan.Stages, 1000*plan.Seconds) - 1e6; spare < pace.deliveriesPerSecond()+0.99 ||
			spare > 2*pace.deliveriesPerSecond()+1.01 {
			t.Fatalf("%+v: the stages have room for %.1f deliveries more than there are", pace, spare)
		}
	}
}

func TestAShapeThatOutlastsTheTrafficIsRefused(t *testing.T) {
	spike := traffic.Spike{At: 9 * units.Second, Lasts: units.Second, Times: 10}
	pace := Pace{
		Rate: 100, RequestsEach: 1, Duration: 10 * units.Second, Shape: traffic.Shape{Spikes: []traffic.Spike{spike}},
	}
	if err := pace.schedule(&Plan{Deliveries: 1000}); err == nil ||
		!strings.Contains(err.Error(), "take 1,900 deliveries") {
		t.Errorf("got %v", err)
	}
}
