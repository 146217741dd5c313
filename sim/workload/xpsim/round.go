package xpsim

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"grind/service/xp"
	"grind/sim/load"
	"grind/sim/traffic"
	"grind/units"
)

// A write is tried so often after its round, for so long each time, before the run gives up.
const deliveryAttempts, deliveryTimeout = 3, 30 * time.Second

type write struct {
	traffic.Delivery
	member
}

// round is a short list of operations that each variant plays in turn. Its writes are spread evenly among reads.
type round struct {
	workload   *Workload
	members    []member
	writes     []write
	operations int
	firstRead  int
}

// turn returns the round as one stored variant plays it.
func (r *round) turn(stored int) load.Turn {
	return &turn{round: r, stored: stored, acknowledged: make([]bool, len(r.writes))}
}

type turn struct {
	*round
	stored       int
	acknowledged []bool
}

func (t *turn) Len() int { return t.operations }

// locate returns who an operation is for, and its index among the writes, or -1 for a read.
func (t *turn) locate(op int) (*member, int) {
	writesBefore := op * len(t.writes) / t.operations
	if (op+1)*len(t.writes)/t.operations > writesBefore {
		return &t.writes[writesBefore].member, writesBefore
	}
	return &t.members[(t.firstRead+op-writesBefore)%len(t.members)], -1
}

func (t *turn) Describe(op int) (load.Kind, int) {
	m, index := t.locate(op)
	if index < 0 {
		return load.Read, m.player
	}
	return load.Write, m.player
}

func (t *turn) Do(ctx context.Context, op int) (err error) {
	if m, index := t.locate(op); index >= 0 {
		err = t.deliver(ctx, index)
	} else {
		design, account := t.open(m, nil)
		_, err = design.Read(ctx, account)
	}
	if err != nil && t.workload.stored[t.stored].backend.IsTimeout(err) {
		return fmt.Errorf("%w: %w", load.ErrTimeout, err)
	}
	return err
}

func (t *turn) open(m *member, clock xp.Clock) (xp.Design, xp.Account) {
	v := t.workload.stored[t.stored]
	return v.designFor(m.heldAt), v.account(m.name, clock)
}

func (t *turn) deliver(ctx context.Context, index int) error {
	w := &t.writes[index]
	clock := func() units.Time { return w.At }
	design, account := t.open(&w.member, clock)
	err := design.Write(ctx, account, xp.Grant(w.Event), clock)
	if t.acknowledged[index] = err == nil; err == nil && !w.Repeat {
		t.workload.stored[t.stored].entries.Add(1)
	}
	return err
}

// Finish delivers the writes that were unsent or failed, so that the audit never depends on the rate.
func (t *turn) Finish(ctx context.Context) (untimed int64, err error) {
	for index := range t.writes {
		for attempt := 0; !t.acknowledged[index]; attempt++ {
			if attempt == deliveryAttempts || ctx.Err() != nil {
				return untimed, fmt.Errorf("delivering a grant to %s: %w", t.writes[index].name, cmp.Or(ctx.Err(), err))
			}
			untimed++
			limited, cancel := context.WithTimeout(ctx, deliveryTimeout)
			err = t.deliver(limited, index)
			cancel()
		}
	}
	return untimed, nil
}
