package workload

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"grind/sim/load"
)

// A write is tried so often after its round, for so long each time, before the run gives up.
const deliveryAttempts, deliveryTimeout = 3, 30 * time.Second

// ExaminedReads is how many a store is asked about.
const ExaminedReads = 100

// Step is one operation of a round: the read or the write with that index.
type Step struct {
	Kind  load.Kind
	Index int
	// After is the index of the write that a read comes straight after, or -1.
	After int
}

// Turn implements load.Turn for a short list of operations, whose writes are spread evenly among its reads.
type Turn struct {
	Operations, Writes int
	Place              Place
	// Player says whose a write is. With ReadsInOrder, a read too waits for its player's earlier operations.
	Player       func(Step) int
	ReadsInOrder bool
	Perform      func(context.Context, Step) error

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

// Acknowledged reports whether a write has been. Only the same player's later operations may ask.
func (t *Turn) Acknowledged(write int) bool { return t.acknowledged[write] }

// Describe implements load.Plan.
func (t *Turn) Describe(op int) (load.Kind, int) {
	if step := t.Step(op); step.Kind == load.Write || t.ReadsInOrder {
		return step.Kind, t.Player(step)
	}
	return load.Read, load.AnyOrder
}

// Do implements load.Plan.
func (t *Turn) Do(ctx context.Context, op int) error {
	err := t.perform(ctx, t.Step(op))
	if err != nil && t.Place.IsTimeout(err) {
		return fmt.Errorf("%w: %w", load.ErrTimeout, err)
	}
	return err
}

func (t *Turn) perform(ctx context.Context, step Step) error {
	err := t.Perform(ctx, step)
	if step.Kind == load.Write {
		t.acknowledged[step.Index] = err == nil
	}
	return err
}

// Rehearse implements load.Turn.
func (*Turn) Rehearse(context.Context) error { return nil }

// Begin implements load.Turn.
func (*Turn) Begin(context.Context) {}

// Finish delivers the writes that were unsent or failed, so that the audit never depends on the rate.
func (t *Turn) Finish(ctx context.Context) (untimed int64, err error) {
	for index := range t.Writes {
		for attempt := 0; !t.acknowledged[index]; attempt++ {
			if attempt == deliveryAttempts || ctx.Err() != nil {
				return untimed, fmt.Errorf("delivering a write, untimed: %w", cmp.Or(ctx.Err(), err))
			}
			untimed++
			limited, cancel := context.WithTimeout(ctx, deliveryTimeout)
			err = t.perform(limited, Step{Kind: load.Write, Index: index, After: -1})
			cancel()
		}
	}
	return untimed, nil
}
