// Package load sends operations at a fixed rate whether or not earlier ones have finished (an open model), and
// times each from the moment that it was due, so that a stall shows in every operation that it delays.
// It knows nothing of games or databases.
package load

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

// Kind is what an operation does. Each kind is timed apart.
type Kind int

// The kinds of operation.
const (
	Read Kind = iota
	Write
	kinds
)

// Plan is a numbered list of operations.
type Plan interface {
	Len() int
	// Describe returns an operation's kind and key. Operations with one key run in order, one at a time.
	Describe(op int) (kind Kind, key int)
	Do(ctx context.Context, op int) error
}

// ErrTimeout marks the error of an operation that the target itself gave up on. It is timed like any other timeout.
var ErrTimeout = errors.New("timed out")

// Turn is a Plan whose writes must all land in the end.
type Turn interface {
	Plan
	// Begin readies the target for timing. Unless it fails, Finish must follow.
	Begin(ctx context.Context) error
	// Finish makes, untimed, the writes that were not sent or not acknowledged, and returns how many that took.
	Finish(ctx context.Context) (int64, error)
}

// Round gives each of several targets, by number, its turn at the same operations.
type Round func(target int) Turn

// Config says how hard to drive a plan.
type Config struct {
	Rate    float64 // operations a second
	Workers int     // the most operations in flight
	// Timeout ends an operation, which then stays in the latency figures.
	Timeout time.Duration
	// Patience is how long after the planned end operations are still sent. The rest are counted as unsent.
	Patience time.Duration
	// Start, if it is set, is when the first operation is due. Otherwise that is at once.
	Start time.Time
	// Delay puts that off.
	Delay time.Duration
}

// backlog is how many operations may wait for a worker before the pacer waits too.
const backlog = 1 << 14

type ticket struct {
	op   int
	kind Kind
	due  time.Time
}

// Run plays a plan and adds what happened to tally. It sends each operation at most once.
func Run(ctx context.Context, clock Clock, config Config, plan Plan, tally *Tally) {
	lanes := make([]chan ticket, config.Workers)
	var workers sync.WaitGroup
	for i := range lanes {
		lanes[i] = make(chan ticket, max(1, min(plan.Len(), backlog/len(lanes))))
		workers.Go(func() {
			for t := range lanes[i] {
				if ctx.Err() == nil {
					perform(ctx, clock, config.Timeout, plan, t, tally)
				}
			}
		})
	}

	tally.Began = clock.Now()
	start := cmp.Or(config.Start, tally.Began).Add(config.Delay)
	dueAt := func(op int) time.Time {
		return start.Add(time.Duration(float64(op) * float64(time.Second) / config.Rate))
	}
	plannedEnd := dueAt(plan.Len())
	var heldUntil time.Time // when a full lane last let the pacer go on
	var held time.Duration
	sent := 0
	for ; sent < plan.Len() && ctx.Err() == nil; sent++ {
		due := dueAt(sent)
		now := clock.WaitUntil(due)
		if now.Sub(plannedEnd) > config.Patience {
			break
		}
		// Time spent behind a full lane is the target's doing, and is in the latency, not the lateness.
		record(tally.Lateness, min(now.Sub(due), now.Sub(heldUntil)))
		kind, key := plan.Describe(sent)
		lane, t := lanes[uint(key)%uint(len(lanes))], ticket{op: sent, kind: kind, due: due}
		select {
		case lane <- t:
		default:
			lane <- t
			heldUntil = clock.Now()
			held += heldUntil.Sub(now)
		}
	}
	if ctx.Err() == nil {
		clock.WaitUntil(plannedEnd)
		tally.Unsent += int64(plan.Len() - sent)
	}
	for _, lane := range lanes {
		close(lane)
	}
	workers.Wait()
	tally.endRun(start, plannedEnd, clock.Now(), held)
}

func perform(ctx context.Context, clock Clock, timeout time.Duration, plan Plan, t ticket, tally *Tally) {
	began := clock.Now()
	limited := &deadline{Context: ctx, at: began.Add(timeout)}
	defer limited.release()
	err := plan.Do(limited, t.op)
	ended := clock.Now()
	if ctx.Err() == nil { // an interrupt is not the target's failure
		tally.add(t, began, ended, err, err != nil && (!ended.Before(limited.at) || errors.Is(err, ErrTimeout)))
	}
}
