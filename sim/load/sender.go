package load

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// Limits bounds a Sender.
type Limits struct {
	Workers int // the most operations in flight
	// Timeout ends an operation, which then stays in the latency figures.
	Timeout time.Duration
	// GiveUpAt is the time in the schedule after which no operation is begun. The rest are counted as unsent.
	GiveUpAt time.Duration
}

// Sender plays consecutive parts of a schedule without a break, so that one part's backlog delays the next.
// One goroutine calls its methods.
type Sender struct {
	ctx    context.Context
	clock  Clock
	limits Limits

	queue   *queue
	workers sync.WaitGroup
	books   *books

	began time.Time
	// zero is when the schedule would have begun, had it never been stopped.
	zero      time.Time
	last      *openPart
	busySince time.Time
	// catchingUp is set from when a full queue holds the pacer back until it is on time again.
	catchingUp bool
	unfinished atomic.Int64
}

// ticket is an operation that has fallen due.
type ticket struct {
	part     *openPart
	op, key  int
	kind     Kind
	due      time.Time
	lateness time.Duration
	// busySince is when the target was last without work, as this was sent.
	busySince time.Time
}

// NewSender returns one that must be started and closed. It lends each part's tally to finished, in order and on
// another goroutine, once all of that part's operations are over.
func NewSender(ctx context.Context, clock Clock, limits Limits, finished func(*Tally)) *Sender {
	s := &Sender{ctx: ctx, clock: clock, limits: limits, queue: newQueue(), books: openBooks(limits.Workers, finished)}
	for range limits.Workers {
		s.workers.Go(func() { s.queue.serve(s.perform) })
	}
	return s
}

// Start sets the schedule's clock going from a time in it, and returns the moment at which it did.
func (s *Sender) Start(from time.Duration) time.Time {
	s.began = s.clock.Now()
	s.zero = s.began.Add(-from)
	return s.began
}

// Send sends each of a part's operations when it is due, and returns at the part's end.
// It does not wait for their answers.
func (s *Sender) Send(part Part) {
	open := s.books.open(part, s.zero, s.zero.Add(s.limits.GiveUpAt))
	s.last = open
	sent, now := 0, s.clock.Now()
	var held time.Duration
	for ; sent < part.Len() && s.ctx.Err() == nil; sent++ {
		t := ticket{part: open, op: sent, due: s.zero.Add(part.Due(sent))}
		now = s.waitUntil(now, t.due)
		if now.After(open.giveUp) {
			break
		}
		// Time lost behind a full queue is the target's doing, and so is in the latency but not in the lateness.
		t.lateness = now.Sub(t.due)
		s.catchingUp = s.catchingUp && t.lateness > onTime
		if s.catchingUp {
			t.lateness = 0
		}
		t.kind, t.key = part.Describe(sent)
		if s.unfinished.Add(1) == 1 {
			s.busySince = now
		}
		t.busySince = s.busySince
		if waited := s.queue.add(t); waited {
			s.catchingUp = true
			held += s.clock.Now().Sub(now)
		}
	}
	if sent == part.Len() {
		s.waitUntil(now, s.zero.Add(part.To))
	}
	s.books.endSending(open, sent, held, s.ctx.Err() != nil)
}

// waitUntil returns the time, once it is t or later. It ends soon after an interrupt, however low the rate.
func (s *Sender) waitUntil(now, t time.Time) time.Time {
	const step = 100 * time.Millisecond
	for t.Sub(now) > step {
		if s.ctx.Err() != nil {
			return now
		}
		now = s.clock.WaitUntil(now.Add(step))
	}
	return s.clock.WaitUntil(t)
}

func (s *Sender) perform(t ticket) {
	defer s.unfinished.Add(-1)
	if t.op == t.part.Len()-1 {
		defer t.part.newestIsOver.Store(true)
	}
	began := s.clock.Now()
	if s.ctx.Err() != nil || began.After(t.part.giveUp) {
		s.books.skip(t, s.ctx.Err() != nil)
		return
	}
	limited := &deadline{Context: s.ctx, at: began.Add(s.limits.Timeout)}
	defer limited.release()
	err := t.part.Do(limited, t.op)
	ended := s.clock.Now()
	if s.ctx.Err() != nil { // an interrupt is not the target's failure
		s.books.skip(t, true)
		return
	}
	timedOut := err != nil && (!ended.Before(limited.at) || errors.Is(err, ErrTimeout))
	s.books.record(t, outcome{began: began, ended: ended, err: err, timedOut: timedOut})
}

const (
	// onTime is how late the pacer may be and still have no backlog of its own.
	onTime = time.Millisecond
	// A break lets the requests in flight drain, which a real target never enjoys. So a target that is never idle
	// must have played for this many of its usual service times before it gets one.
	serviceTimesBetweenBreaks = 50
)

// TryBreak stops the schedule's clock after the last part, unless that would hide a backlog. If it reports true, every
// operation is over. Otherwise the next part must be sent.
func (s *Sender) TryBreak() bool {
	if s.ctx.Err() != nil {
		return true
	}
	end, now := s.zero.Add(s.last.To), s.clock.Now()
	usual := s.books.usualServiceTime()
	if now.Sub(end) > max(usual, onTime) {
		return false
	}
	inFlight := int(s.unfinished.Load())
	if inFlight == 0 {
		return true
	}
	// With no backlog, only the operations that fell due within the last service time are still in flight.
	oldest := s.last.Len() - inFlight
	if oldest < 0 || s.last.To-s.last.Due(oldest) > usual+usual/10 ||
		now.Sub(s.began) < serviceTimesBetweenBreaks*usual {
		return false
	}
	const looks = 20
	wait := max(2*usual, onTime)
	for look := 1; look <= looks; look++ {
		s.clock.WaitUntil(now.Add(wait * time.Duration(look) / looks))
		if s.unfinished.Load() == 0 {
			return true
		}
	}
	// If the newest operation has no answer, a stall has begun, and it delays whatever fell due meanwhile. Otherwise an
	// earlier one is merely slow, and the wait for it must not be billed to those that follow.
	if s.last.newestIsOver.Load() {
		s.zero = s.zero.Add(s.clock.Now().Sub(end))
	}
	return false
}

// Close returns once every operation is over and every tally has been passed on.
func (s *Sender) Close() {
	s.queue.close()
	s.workers.Wait()
	s.books.close()
}
