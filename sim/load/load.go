// Package load sends operations on a schedule whether or not earlier ones have finished (an open model), and
// times each from the moment that it was due, so that a stall shows in every operation that it delays.
// It knows nothing of games or databases.
package load

import (
	"context"
	"errors"
	"math"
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

// AnyOrder is the key of an operation that waits for no other.
const AnyOrder = math.MinInt

// Plan is a numbered list of operations.
type Plan interface {
	Len() int
	// Describe returns an operation's kind and key. Operations with one key run in order, one at a time.
	Describe(op int) (kind Kind, key int)
	Do(ctx context.Context, op int) error
}

// ErrTimeout marks the error of an operation that the target itself gave up on. It is timed like any other timeout.
var ErrTimeout = errors.New("timed out")

// Turn is one target's copy of a round: a Plan whose writes must all land in the end.
type Turn interface {
	Plan
	// Rehearse does any untimed work that these operations need beforehand, such as warming a cache for them.
	Rehearse(ctx context.Context) error
	// Begin readies the target for timing, until Finish.
	// Of rounds that are played without a break, only the first is begun.
	Begin(ctx context.Context)
	// Finish makes, untimed, the writes that were not sent or not acknowledged, and returns how many requests that
	// took.
	Finish(ctx context.Context) (int64, error)
}

// Round gives each of several targets, by number, its turn at the same operations.
type Round func(target int) Turn

// Part is a stretch of a schedule. Its times count from the start of that schedule.
type Part struct {
	Plan
	From, To time.Duration
	// Due says when each operation is to be sent. It never falls as op rises.
	Due func(op int) time.Duration
}

// Config says how hard to drive a plan at a steady rate.
type Config struct {
	Rate    float64 // operations a second
	Workers int     // the most operations in flight
	// Timeout ends an operation, which then stays in the latency figures.
	Timeout time.Duration
	// Patience is how long after the planned end operations are still begun. The rest are counted as unsent.
	Patience time.Duration
	// Start, if it is set, is when the first operation is due. Otherwise that is at once.
	Start time.Time
	// Delay puts that off.
	Delay time.Duration
}

// Run plays a plan at a steady rate and adds what happened to tally. It sends each operation at most once,
// and returns when it began.
func Run(ctx context.Context, clock Clock, config Config, plan Plan, tally *Tally) (began time.Time) {
	due := func(op int) time.Duration {
		return config.Delay + time.Duration(float64(op)*float64(time.Second)/config.Rate)
	}
	whole := Part{Plan: plan, From: config.Delay, To: due(plan.Len()), Due: due}
	limits := Limits{Workers: config.Workers, Timeout: config.Timeout, GiveUpAt: whole.To + config.Patience}
	sender := NewSender(ctx, clock, limits, tally.Merge)
	began = sender.Start(0)
	if !config.Start.IsZero() {
		sender.zero = config.Start
	}
	sender.Send(whole)
	sender.Close()
	return began
}
