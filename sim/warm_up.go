package sim

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"grind/sim/load"
)

const (
	warmUpReads, mostWarmUpWrites = 50, 32
	longestWarmUp                 = 3 * time.Second
	fewestWarmUpReaders           = 4
)

var errWarmUpWrite = errors.New("a write of the warm-up was not acknowledged")

// warmUp does, untimed, what only the first operations of an age would pay for.
func (r *run) warmUp(ctx context.Context) error {
	for _, b := range r.backends {
		r.warmReads(ctx, b)
	}
	if !slices.ContainsFunc(r.backends, func(b *backend) bool { return b.address.IsServer() }) {
		return nil
	}
	// A server prepares each statement when it is first sent.
	// These are the traffic's own next writes, of which the window has some to spare.
	writes := min(r.scenario.Measure.WritesAmong(int(r.operations()))/r.workers()/4, mostWarmUpWrites)
	round, err := r.workload.NextRound(ctx, writes, writes)
	for stored := 0; stored < len(r.stored) && err == nil; stored++ {
		err = r.warmWrites(ctx, r.stored[stored].Name, round(stored))
	}
	return err
}

// warmWrites makes a round's writes one by one, and counts any that had to be sent again.
func (r *run) warmWrites(ctx context.Context, variant string, turn load.Turn) error {
	retries, err := turn.Finish(ctx)
	for op := range turn.Len() {
		if kind, _ := turn.Describe(op); kind == load.Write {
			retries--
		}
	}
	for range retries {
		r.retries.Note(variant, errWarmUpWrite)
	}
	return err
}

// warmReads opens each variant's files with a few reads. On a server it repeats them for a while, to let a JVM compile
// its read path, and to open the connections that the rate needs at a millisecond each.
// They are of the same few players, so the rest stay cold.
func (r *run) warmReads(ctx context.Context, b *backend) {
	readers, lasts := 1, time.Duration(0)
	if m := r.scenario.Measure; b.address.IsServer() {
		readers = max(int(min(m.Rate/1000, m.Workers)), fewestWarmUpReaders)
		lasts = min(m.Duration.Std()/2, longestWarmUp)
	}
	for _, stored := range b.stored {
		reads := r.workload.WarmUp(warmUpReads)(stored)
		began := r.Clock.Now()
		goesOn := func(op int) bool {
			spent := r.Clock.Now().Sub(began)
			return reads.Len() > 0 && spent < longestWarmUp && (op < reads.Len() || spent < lasts)
		}
		var group sync.WaitGroup
		for range readers {
			group.Go(func() {
				for op := 0; goesOn(op); op++ {
					if ctx.Err() != nil || reads.Do(ctx, op%reads.Len()) != nil {
						return // failures are for the timed rounds to count
					}
				}
			})
		}
		group.Wait()
	}
}
