package compare

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"grind/reports/result"
)

const (
	confidence = 0.95
	// Neighbouring rounds are slowed by the same things, so they are taken in this many batches.
	mostBatches  = 8
	fewestRounds = 4
	// The stalls that decide a p99 come in spells, which may last a whole run.
	// So its variance is this many times what the rounds show.
	tailVarianceFactor = 2
)

// Drift is a standard deviation that is allowed for in each run. Two runs differ by more than their own rounds show:
// their files and memory lie differently, and their machine has changed.
type Drift float64

// The drift of a ratio to a control, and of a latency itself on each kind of machine.
const (
	Controlled    Drift = 0.02
	QuietMachine  Drift = 0.06
	SharedMachine Drift = 0.11
)

// Resolution is the least change that is ever clear, however long the runs.
func (d Drift) Resolution() float64 {
	return math.Expm1(distuv.UnitNormal.Quantile((1+confidence)/2) * math.Sqrt2 * float64(d))
}

// Change is how much higher a figure is in the second run, as a share, with its 95% confidence interval.
type Change struct{ Estimate, Low, High float64 }

// IsClear reports whether the interval leaves out no change at all.
func (c Change) IsClear() bool { return c.Low > 0 || c.High < 0 }

func (c Change) String() string {
	return fmt.Sprintf("%+.1f%% (%+.1f%% to %+.1f%%)", 100*c.Estimate, 100*c.Low, 100*c.High)
}

// Latency is a percentile of reads or of writes that each round has.
type Latency struct{ Write, P99 bool }

// Latencies lists every Latency.
func Latencies() []Latency {
	return []Latency{{}, {P99: true}, {Write: true}, {Write: true, P99: true}}
}

// String is the latency's path in a variant.
func (l Latency) String() string {
	return l.Operation() + ".latency_ms." + l.Percentile()
}

// Operation is "read" or "write".
func (l Latency) Operation() string {
	if l.Write {
		return "write"
	}
	return "read"
}

// Percentile is "p50" or "p99".
func (l Latency) Percentile() string {
	if l.P99 {
		return "p99"
	}
	return "p50"
}

// logs returns the logarithm of each round's figure.
func (l Latency) logs(v *result.Variant) (rounds []float64, _ error) {
	timing := &v.Read.Timing
	if l.Write {
		timing = &v.Write.Timing
	}
	switch {
	case timing.Latency == nil:
		return nil, fmt.Errorf("%s has no samples of %s", v.Name, l)
	case v.Load != nil && v.Load.Behind != "":
		return nil, fmt.Errorf("the %s fell behind under %s", v.Load.Behind, v.Name)
	case v.Failed() > 0:
		return nil, fmt.Errorf("some operations of %s failed", v.Name)
	case len(timing.Rounds) < fewestRounds:
		return nil, fmt.Errorf("%s has under %d rounds: raise --duration", v.Name, fewestRounds)
	}
	for _, round := range timing.Rounds {
		millis := round.P50
		if l.P99 {
			millis = round.P99
		}
		rounds = append(rounds, math.Log(max(millis, 1e-6)))
	}
	return rounds, nil
}

// estimate is one run's typical logarithm, and the variance of that, from so many batches.
type estimate struct{ mean, variance, batches float64 }

// estimate first divides each round by the control's same round, unless that is nil.
func (l Latency) estimate(v, control *result.Variant) (estimate, error) {
	rounds, err := l.logs(v)
	if err != nil {
		return estimate{}, err
	}
	if control != nil {
		theirs, err := l.logs(control)
		if err != nil {
			return estimate{}, err
		}
		if len(theirs) != len(rounds) {
			return estimate{}, errors.New("the control has other rounds")
		}
		floats.Sub(rounds, theirs)
	}
	// Yuen's method keeps stalls from moving the estimate: the highest and the lowest fifth of the rounds count as the
	// nearest of the rest, and the variance is widened to make up for that.
	sorted := slices.Sorted(slices.Values(rounds))
	trimmed := len(rounds) / 5
	kept := sorted[trimmed : len(sorted)-trimmed]
	for i := range rounds {
		rounds[i] = min(max(rounds[i], kept[0]), kept[len(kept)-1])
	}
	means := make([]float64, min(len(rounds), mostBatches))
	for i := range means {
		means[i] = stat.Mean(rounds[i*len(rounds)/len(means):(i+1)*len(rounds)/len(means)], nil)
	}
	batches := float64(len(means))
	shrunk := float64(len(kept)) / float64(len(rounds))
	variance := stat.Variance(means, nil) / batches / (shrunk * shrunk)
	if l.P99 {
		variance *= tailVarianceFactor
	}
	return estimate{stat.Mean(kept, nil), variance, batches}, nil
}

// Change is by Welch's t, on the logarithms. The control's two variants may both be nil.
// An error says why there is no telling.
func (l Latency) Change(of, control Pair, drift Drift) (Change, error) {
	a, err := l.estimate(of.A, control.A)
	if err != nil {
		return Change{}, fmt.Errorf("in the first run %w", err)
	}
	b, err := l.estimate(of.B, control.B)
	if err != nil {
		return Change{}, err
	}
	variance := a.variance + b.variance + 2*float64(drift*drift)
	freedom := variance * variance / (a.variance*a.variance/(a.batches-1) + b.variance*b.variance/(b.batches-1))
	t := distuv.StudentsT{Sigma: math.Sqrt(variance), Nu: min(freedom, 1000)}
	change := b.mean - a.mean
	margin := t.Quantile((1 + confidence) / 2)
	return Change{math.Expm1(change), math.Expm1(change - margin), math.Expm1(change + margin)}, nil
}
