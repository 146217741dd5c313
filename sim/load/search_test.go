package load_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"grind/sim/load"
)

func TestTheSearchFindsALimitThroughPausesAndLuck(t *testing.T) {
	random, far := rand.New(rand.NewPCG(1, 1)), 0
	for range 1000 {
		limit := 10 * math.Pow(10, 4*random.Float64())
		trials := 0
		heldLong := 0.0
		found, err := load.Search(200, 1e6, func(rate float64, long bool) (load.Outcome, error) {
			trials++
			switch {
			case rate > 1.15*limit:
				return load.Overwhelmed, nil
			case !long && random.Float64() < 0.1: // a pause, or luck
				return map[bool]load.Outcome{true: load.Held, false: load.Missed}[rate > limit], nil
			case rate > limit:
				return load.Missed, nil
			case long:
				heldLong = rate
			}
			return load.Held, nil
		})
		if err != nil || found > limit || found != heldLong || trials > 45 {
			t.Fatalf("found %g of %g in %d trials: %v", found, limit, trials, err)
		} else if found < 0.95*limit {
			far++
		}
	}
	if far > 100 {
		t.Errorf("%d of 1,000 searches were over 5%% short", far)
	}
}

func TestTheSearchEndsAtEitherBound(t *testing.T) {
	for outcome, want := range map[load.Outcome]float64{load.Held: 3000, load.Missed: 0, load.Overwhelmed: 0} {
		if found, _ := load.Search(200, 3000,
			func(float64, bool) (load.Outcome, error) { return outcome, nil }); found != want {
			t.Errorf("where every trial is %d, found %g", outcome, found)
		}
	}
}
