package workload

import (
	"context"
	"errors"
	"fmt"
	"time"

	"grind/service/redelivery"
	"grind/sim/load"
	"grind/sim/traffic"
)

// A write is tried for so long each time after its turn, and at least so often whatever the error.
const deliveryTimeout, fewestAttempts = 30 * time.Second, 3

// ExaminedReads is how many a store is asked about.
const ExaminedReads = 100

// ReadBack is the n of a read of what a delivery has just written.
const ReadBack = -1

// Step is one operation of a round: the read or the write with that index.
type Step struct {
	Kind  load.Kind
	Index int
	// After is the index of the write that a read comes straight after, or -1.
	After int
}

// Turn implements load.Turn for a short list of operations, whose writes are spread evenly among its reads.
type Turn struct {
	Target             *Target
	Operations, Writes int
	// Subject returns the delivery that a write makes, or the arguments of a read.
	Subject func(Step) (_ *traffic.Addressed, n int)
	// ReadsBack has the read that follows each acknowledged write be of that write, with ReadBack as its n.
	// A read then waits for its player's earlier operations, as a write always does.
	ReadsBack bool

	acknowledged []bool
}

// Ready returns the turn, to be played once.
func (t Turn) Ready() *Turn {
	t.acknowledged = make([]bool, t.Writes)
	return &t
}

// Len implements load.Plan.
func (t *Turn) Len() int { return t.Operations }

// Step returns what an operation does.
func (t *Turn) Step(op int) Step {
	writesBefore := func(op int) int { return (op*t.Writes + t.Operations - 1) / t.Operations }
	switch before := writesBefore(op); {
	case writesBefore(op+1) > before:
		return Step{Kind: load.Write, Index: before, After: -1}
	case op > 0 && writesBefore(op-1) < before:
		return Step{Kind: load.Read, Index: op - before, After: before - 1}
	default:
		return Step{Kind: load.Read, Index: op - before, After: -1}
	}
}

// Describe implements load.Plan.
func (t *Turn) Describe(op int) (load.Kind, int) {
	if step := t.Step(op); step.Kind == load.Write || t.ReadsBack {
		d, _ := t.subjectOf(step)
		return step.Kind, d.Player
	}
	return load.Read, load.AnyOrder
}

// Do implements load.Plan.
func (t *Turn) Do(ctx context.Context, op int) error {
	err := t.perform(ctx, t.Step(op))
	if err != nil && t.Target.Backend.IsTimeout(err) {
		return fmt.Errorf("%w: %w", load.ErrTimeout, err)
	}
	return err
}

func (t *Turn) isReadBack(step Step) bool { return t.ReadsBack && step.After >= 0 }

func (t *Turn) subjectOf(step Step) (_ *traffic.Addressed, n int) {
	if t.isReadBack(step) {
		return t.Subject(Step{Kind: load.Write, Index: step.After, After: -1})
	}
	return t.Subject(step)
}

func (t *Turn) perform(ctx context.Context, step Step) error {
	d, n := t.subjectOf(step)
	if step.Kind == load.Write {
		err := t.Target.Deliver(ctx, d)
		t.acknowledged[step.Index] = err == nil
		return err
	}
	if t.isReadBack(step) && t.acknowledged[step.After] {
		n = ReadBack
	}
	return t.Target.RecordedRead(ctx, d, n)
}

// Rehearse implements load.Turn.
func (*Turn) Rehearse(context.Context) error { return nil }

// Begin implements load.Turn.
func (*Turn) Begin(context.Context) {}

// Finish delivers the writes that were unsent or failed, so that the audit never depends on the rate.
func (t *Turn) Finish(ctx context.Context) (requests int64, _ error) {
	for index := range t.Writes {
		if t.acknowledged[index] {
			continue
		}
		attempts := 0
		attempt := func(ctx context.Context, _ error) error {
			attempts++
			requests++
			limited, cancel := context.WithTimeout(ctx, deliveryTimeout)
			defer cancel()
			err := t.perform(limited, Step{Kind: load.Write, Index: index, After: -1})
			if err != nil && attempts < fewestAttempts && !errors.As(err, new(*redelivery.Transient)) {
				return &redelivery.Transient{Err: err}
			}
			return t.Target.Backend.MarkTimeout(err)
		}
		err := ctx.Err()
		if err == nil { // a timed attempt may have landed, and so may another copy of the event
			err = redelivery.Again(ctx, attempt(redelivery.AsRepeat(ctx), nil), attempt)
		}
		if err != nil {
			return requests, fmt.Errorf("delivering a write, untimed: %w", err)
		}
	}
	return requests, nil
}

// MarkTimeout marks a timeout as a failure that may pass. It returns any other error, or nil, as it is.
func (p Backend) MarkTimeout(err error) error {
	if err != nil && p.IsTimeout(err) {
		return &redelivery.Transient{Err: err}
	}
	return err
}
