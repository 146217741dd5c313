package load

import (
	"cmp"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// Timings is what happened to one kind of operation. Histograms are in nanoseconds.
type Timings struct {
	Count, Errors, Timeouts int64 // each includes the next
	FirstError              error
	Latency                 *hdrhistogram.Histogram // from due to done: successes and timeouts
	Service                 *hdrhistogram.Histogram // from begun to done: the same operations
	Failures                *hdrhistogram.Histogram // from due to done: other errors, which are often fast
}

// Tally is what happened to the operations that were due in one or more parts of a schedule.
type Tally struct {
	Kinds    [kinds]Timings
	Lateness *hdrhistogram.Histogram // how long after it was due the pacer sent each operation
	Unsent   int64
	// Planned is the length of those parts, and Overrun how long after their end the last answer came.
	Planned, Overrun time.Duration

	workers  int64
	usual    time.Duration // the service time with no backlog, or 0 if that is not known
	held     time.Duration // the pacer behind a full queue
	serving  time.Duration // all operations' service times
	silences []Stall
}

const longestRecorded = time.Hour

func newHistogram() *hdrhistogram.Histogram { return hdrhistogram.New(1, int64(longestRecorded), 3) }

func record(h *hdrhistogram.Histogram, d time.Duration) {
	_ = h.RecordValue(int64(min(max(d, 0), longestRecorded))) // it fails only out of range
}

// NewTally returns an empty tally.
func NewTally() *Tally {
	t := &Tally{Lateness: newHistogram()}
	for kind := range t.Kinds {
		t.Kinds[kind] = Timings{Latency: newHistogram(), Service: newHistogram(), Failures: newHistogram()}
	}
	return t
}

func (t *Tally) histograms() []**hdrhistogram.Histogram {
	all := []**hdrhistogram.Histogram{&t.Lateness}
	for kind := range t.Kinds {
		k := &t.Kinds[kind]
		all = append(all, &k.Latency, &k.Service, &k.Failures)
	}
	return all
}

func (t *Tally) reset() {
	used := *t
	*t = Tally{}
	mine := t.histograms()
	for i, h := range used.histograms() {
		if (*h).TotalCount() > 0 {
			(*h).Reset()
		}
		*mine[i] = *h
	}
}

func (t *Tally) add(op ticket, o outcome) {
	record(t.Lateness, op.lateness)
	t.serving += o.ended.Sub(o.began)
	timings := &t.Kinds[op.kind]
	timings.Count++
	if o.err != nil {
		timings.Errors++
		timings.FirstError = cmp.Or(timings.FirstError, o.err)
		if !o.timedOut {
			record(timings.Failures, o.ended.Sub(op.due))
			return
		}
		timings.Timeouts++
	}
	record(timings.Latency, o.ended.Sub(op.due))
	record(timings.Service, o.ended.Sub(o.began))
}

// Merge adds a later part's samples, so that percentiles are those of the pool and never an average.
func (t *Tally) Merge(later *Tally) {
	t.pool(later)
	t.Planned += later.Planned
	t.Overrun, t.workers = later.Overrun, later.workers
}

// Join is Merge for the same part, as another process played it at the same time.
func (t *Tally) Join(beside *Tally) {
	t.pool(beside)
	t.Planned = max(t.Planned, beside.Planned)
	t.Overrun = max(t.Overrun, beside.Overrun)
	t.workers += beside.workers
}

func (t *Tally) pool(other *Tally) {
	for kind := range t.Kinds {
		mine, theirs := &t.Kinds[kind], &other.Kinds[kind]
		mine.Count += theirs.Count
		mine.Errors += theirs.Errors
		mine.Timeouts += theirs.Timeouts
		mine.FirstError = cmp.Or(mine.FirstError, theirs.FirstError)
	}
	mine := t.histograms()
	for i, theirs := range other.histograms() {
		(*mine[i]).Merge(*theirs)
	}
	t.Unsent += other.Unsent
	t.held += other.held
	t.serving += other.serving
	t.usual = leastKnown(t.usual, other.usual)
	for _, silence := range other.silences {
		t.noteSilence(silence)
	}
}

// Count is the operations that were made, reads and writes together.
func (t *Tally) Count() int64 { return t.Kinds[Read].Count + t.Kinds[Write].Count }

// Elapsed is the time that really passed on the schedule's clock, up to the last answer.
func (t *Tally) Elapsed() time.Duration { return t.Planned + t.Overrun }

// Achieved is the operations that succeeded for each second that really passed.
func (t *Tally) Achieved() float64 {
	succeeded := t.Count() - t.Kinds[Read].Errors - t.Kinds[Write].Errors
	return float64(succeeded) / max(t.Elapsed().Seconds(), 1e-9)
}
