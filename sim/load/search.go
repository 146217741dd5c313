package load

import "math"

// Outcome is how a rate fared in one trial.
type Outcome int

// The values of Outcome.
const (
	Held        Outcome = iota
	Missed              // the goal, which one pause is enough to do
	Overwhelmed         // and so would be again
)

const (
	// resolution is how far above the answer the lowest rate that failed may be.
	resolution = 1.03
	// attempts is how often a rate may miss the goal before it counts as too high.
	attempts = 3
	// lowestRate leaves a trial a few operations.
	lowestRate = 5
)

// Search returns the highest rate, up to most, that holds, or 0 if none does. It doubles the rate and then narrows in.
// A rate that holds in only one attempt of several may be luck, so the answer is always one that held in a long trial.
func Search(from, most float64, try func(rate float64, long bool) (Outcome, error)) (_ float64, err error) {
	low, high := 0.0, math.Inf(1)
	for rate := min(from, most); low < most && high > low*resolution && high > lowestRate; {
		outcome := Missed
		for n := 0; n < attempts && outcome == Missed; n++ {
			if outcome, err = try(rate, false); err != nil {
				return 0, err
			}
		}
		if outcome == Held {
			low = rate
		} else {
			high = rate
		}
		rate = min(math.Sqrt(low*high), 2*low, most)
		if low == 0 {
			rate = high / 2
		}
	}
	for back := (resolution - 1) / 2; low > 0; back = min(1.5*back, 0.2) {
		if outcome, err := try(low, true); err != nil || outcome == Held {
			return low, err
		}
		low *= 1 - back
		if low < lowestRate {
			break
		}
	}
	return 0, nil
}
