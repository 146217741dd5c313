package answers

import (
	"sync"
	"sync/atomic"
	"time"

	"grind/sim/traffic"
)

// Recorder notes the operations of some variants that all began with the same data. It must be judged or discarded.
type Recorder struct {
	scratch string
	now     func() time.Time
	start   time.Time
	// lags says, for each variant, for how long after a write its reads may still miss it.
	lags  []time.Duration
	ticks atomic.Int64
	spool *spool
	// buffers lets a record be encoded outside the spool's lock.
	buffers sync.Pool
}

// NewRecorder takes each variant's lag, and a folder for a file that it may need.
func NewRecorder(scratch string, now func() time.Time, lags []time.Duration) *Recorder {
	r := &Recorder{scratch: scratch, now: now, start: now(), lags: lags, spool: newSpool(scratch)}
	r.buffers.New = func() any { return new([]byte) }
	return r
}

// Discard ends a recording that will not be judged.
func (r *Recorder) Discard() error {
	r.spool.finish()
	return r.spool.remove()
}

// Log is one variant's part of a recording. It is safe for concurrent use. The zero value records nothing.
type Log struct {
	recorder *Recorder
	variant  int
}

// Log returns a variant's log.
func (r *Recorder) Log(variant int) Log { return Log{r, variant} }

// Read makes a read, and notes its answer unless it fails.
func (l Log) Read(about *traffic.Addressed, n int, do func() (Answer, error)) error {
	if l.recorder == nil {
		_, err := do()
		return err
	}
	r := record{Read: Read{About: *about, N: n}, action: read, moment: l.moment(), began: l.recorder.ticks.Add(1)}
	answer, err := do()
	if err == nil {
		l.add(&r, answer)
	}
	return err
}

// Write makes one attempt at a delivery. Nobody reads about a guest, so their writes are not noted.
func (l Log) Write(d *traffic.Addressed, do func() error) error {
	if traffic.IsGuest(d.Player) {
		return do()
	}
	return l.change(write, d, do)
}

// Visit makes one attempt at a job's visit to a player.
func (l Log) Visit(player int, do func() error) error {
	return l.change(jobVisit, &traffic.Addressed{Player: player}, do)
}

func (l Log) change(what action, d *traffic.Addressed, do func() error) error {
	if l.recorder == nil {
		return do()
	}
	r := record{Read: Read{About: *d}, action: what, began: l.recorder.ticks.Add(1)}
	err := do()
	r.failed = err != nil
	r.moment = l.moment()
	l.add(&r, nil)
	return err
}

// moment spares the clock for a variant that has no lag to measure.
func (l Log) moment() time.Duration {
	if l.recorder.lags[l.variant] == 0 {
		return 0
	}
	return l.recorder.now().Sub(l.recorder.start)
}

func (l Log) add(r *record, answer Answer) {
	r.ended = l.recorder.ticks.Add(1)
	r.Variant = l.variant
	buffer := l.recorder.buffers.Get().(*[]byte)
	defer l.recorder.buffers.Put(buffer)
	*buffer = r.appendHead((*buffer)[:0])
	if answer != nil {
		*buffer = answer.AppendTo(*buffer)
	}
	l.recorder.spool.add(*buffer)
}
