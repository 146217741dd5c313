package load

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"
)

// firstAnswers is how many of a part's answers show what its target usually takes.
// A queue has had no time to build up by then.
const firstAnswers = 16

// books keeps a tally for each of a Sender's parts, and passes each on when its operations are over.
type books struct {
	workers int
	wake    chan struct{}
	closed  sync.WaitGroup

	mu    sync.Mutex
	parts []*openPart // the oldest first
	spare []*Tally    // since making one could set the garbage collector off while operations are timed
	// usual is the least, over the parts, of the longest service time among a part's first answers.
	usual      time.Duration
	lastAnswer time.Time
}

// openPart is a part whose tally has not been passed on yet.
type openPart struct {
	Part
	zero, giveUp time.Time
	newestIsOver atomic.Bool

	tally                 *Tally // nil until it is needed, which during a stall is not for a long time
	over, answers         int
	slowestOfFirstAnswers time.Duration
	lastEnded             time.Time
	allSent, interrupted  bool
}

// outcome is how an operation went.
type outcome struct {
	began, ended time.Time
	err          error
	timedOut     bool
}

func openBooks(workers int, finished func(*Tally)) *books {
	b := &books{workers: workers, wake: make(chan struct{}, 1), spare: []*Tally{NewTally(), NewTally()}}
	b.closed.Go(func() { b.passOn(finished) })
	return b
}

func (b *books) open(part Part, zero, giveUp time.Time) *openPart {
	b.mu.Lock()
	defer b.mu.Unlock()
	open := &openPart{Part: part, zero: zero, giveUp: giveUp}
	b.parts = append(b.parts, open)
	return open
}

func (b *books) tallyOf(part *openPart) *Tally {
	if part.tally != nil {
		return part.tally
	}
	if n := len(b.spare); n > 0 {
		part.tally, b.spare = b.spare[n-1], b.spare[:n-1]
	} else {
		part.tally = NewTally()
	}
	return part.tally
}

func (b *books) record(t ticket, o outcome) {
	b.mu.Lock()
	defer b.mu.Unlock()
	part, tally := t.part, b.tallyOf(t.part)
	tally.add(t, o)
	if o.ended.After(part.lastEnded) {
		part.lastEnded = o.ended
	}
	b.noteSilenceBefore(t, o)
	if !o.timedOut {
		b.noteAnswer(part, o)
	}
	b.countOver(part, 1)
}

// noteSilenceBefore looks at how long nothing had been answered, while this operation waited for the target.
func (b *books) noteSilenceBefore(t ticket, o outcome) {
	since := t.busySince
	if b.lastAnswer.After(since) {
		since = b.lastAnswer
	}
	t.part.tally.noteSilence(Stall{At: since.Sub(t.part.zero), Lasts: o.ended.Sub(since)})
}

func (b *books) noteAnswer(part *openPart, o outcome) {
	if o.ended.After(b.lastAnswer) {
		b.lastAnswer = o.ended
	}
	if part.answers == firstAnswers {
		return
	}
	part.answers++
	part.slowestOfFirstAnswers = max(part.slowestOfFirstAnswers, o.ended.Sub(o.began))
	if part.answers == min(firstAnswers, part.Len()) {
		b.usual = leastKnown(b.usual, part.slowestOfFirstAnswers)
	}
}

// leastKnown is the lesser of two times, of which 0 means unknown.
func leastKnown(a, b time.Duration) time.Duration { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// usualServiceTime is about the longest that an operation takes with no backlog. It is 0 until that is known.
func (b *books) usualServiceTime() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if n := len(b.parts); b.usual == 0 && n > 0 { // a short part, whose last answers are still to come
		return b.parts[n-1].slowestOfFirstAnswers
	}
	return b.usual
}

// skip counts an operation that has no outcome.
func (b *books) skip(t ticket, interrupted bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t.part.interrupted = t.part.interrupted || interrupted
	b.countOver(t.part, 1)
}

// endSending says that no more of a part's operations will be sent.
func (b *books) endSending(part *openPart, sent int, held time.Duration, interrupted bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	part.allSent = true
	part.interrupted = part.interrupted || interrupted
	if held > 0 {
		b.tallyOf(part).held = held
	}
	if interrupted && sent < part.Len() { // the rest were never due
		part.To = part.Due(sent)
	}
	b.countOver(part, part.Len()-sent)
}

func (b *books) countOver(part *openPart, operations int) {
	part.over += operations
	if part.isOver() {
		select {
		case b.wake <- struct{}{}:
		default:
		}
	}
}

func (p *openPart) isOver() bool { return p.allSent && p.over == p.Len() }

func (b *books) passOn(finished func(*Tally)) {
	var lastEnded time.Time
	for range b.wake {
		for part := b.takeOldestIfOver(); part != nil; part = b.takeOldestIfOver() {
			if part.lastEnded.After(lastEnded) {
				lastEnded = part.lastEnded
			}
			tally := part.tally
			tally.workers = int64(b.workers)
			tally.Planned = part.To - part.From
			if end := part.zero.Add(part.To); lastEnded.After(end) {
				tally.Overrun = lastEnded.Sub(end)
			}
			if !part.interrupted {
				tally.Unsent = int64(part.Len()) - tally.Count()
			}
			finished(tally)
			tally.reset()
			b.mu.Lock()
			b.spare = append(b.spare, tally)
			b.mu.Unlock()
		}
	}
}

func (b *books) takeOldestIfOver() *openPart {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.parts) == 0 || !b.parts[0].isOver() {
		return nil
	}
	part := b.parts[0]
	b.parts[0], b.parts = nil, b.parts[1:]
	b.tallyOf(part).usual = cmp.Or(b.usual, part.slowestOfFirstAnswers)
	return part
}

// close waits until every part has been passed on. All their operations must be over.
func (b *books) close() {
	close(b.wake)
	b.closed.Wait()
}
