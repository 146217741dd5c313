package load

import "time"

// Laggard names the side that could not keep up with the rate.
type Laggard string

// The values of Laggard.
const (
	Nobody    Laggard = ""
	Generator Laggard = "generator"
	Target    Laggard = "target"
)

const (
	tolerableOverrun  = 0.05
	tolerableLateness = 10 * time.Millisecond // at p99
	// slowestUsual keeps a stall that lasts the whole run from passing for the target's usual speed.
	slowestUsual = time.Second
)

// Behind says who, if anyone, fell behind.
func (t *Tally) Behind() Laggard {
	missedRate := t.missedRate()
	sentLate := t.Lateness.ValueAtQuantile(99) > int64(tolerableLateness)
	// A target in the same process can starve the pacer of CPU.
	starved := t.serving > t.Elapsed()/2 && (missedRate || t.held > 0)
	switch {
	case !missedRate && !sentLate:
		return Nobody
	case sentLate && !starved, t.WorkersNeeded() > 0:
		return Generator
	}
	return Target
}

// missedRate allows for the last operations, which end a service time after the schedule does even with no backlog.
func (t *Tally) missedRate() bool {
	backlog := t.Overrun - min(2*t.usual, slowestUsual)
	return t.Unsent > 0 || backlog > max(time.Duration(tolerableOverrun*float64(t.Planned)), tolerableLateness)
}

// WorkersNeeded is 0 unless the rate was missed for want of workers: all were busy, and yet the target answered as fast
// as it had with only a few requests in flight. It is then about how many the rate needs.
func (t *Tally) WorkersNeeded() int64 {
	const busy, slower, headroom = 0.9, 1.25, 1.5
	if !t.missedRate() || t.Count() == 0 || t.workers < 2*firstAnswers {
		return 0
	}
	meanService := t.serving.Seconds() / float64(t.Count())
	if t.serving.Seconds() < busy*float64(t.workers)*t.Elapsed().Seconds() || meanService > slower*t.usual.Seconds() {
		return 0
	}
	offered := float64(t.Count()+t.Unsent) / t.Planned.Seconds()
	return int64(headroom * offered * meanService)
}
