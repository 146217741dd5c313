package xpsim

import (
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"

	"grind/service/xp"
	"grind/sim/traffic"
)

// maxRacers bounds one race, as a server's workers would when a backlog arrives at once.
const maxRacers = 8

// overlapping returns how many deliveries, from the first, are handled at the same time.
func (v *variant) overlapping(deliveries []traffic.Delivery) int {
	n := 1
	for v.races && n < min(len(deliveries), maxRacers) && deliveries[n].At == deliveries[0].At {
		n++
	}
	return n
}

// race runs writes that take turns between requests. The order of turns comes from the first event's id, so a race
// ends the same way on every store and machine.
func race(ctx context.Context, design xp.Design, account xp.Account, racers []traffic.Delivery, clock xp.Clock) (err error) {
	var running []func() (struct{}, bool)
	for _, d := range racers {
		resume, stop := iter.Pull(func(yield func(struct{}) bool) {
			gated := xp.Gated{Account: account, Before: func(xp.Request) error { yield(struct{}{}); return nil }}
			writeErr := design.Write(ctx, gated, xp.Grant(d.Event), clock)
			err = errors.Join(err, writeErr)
		})
		defer stop()
		running = append(running, resume)
	}
	turns := rand.New(rand.NewPCG(binary.BigEndian.Uint64(racers[0].ID[:]), uint64(racers[0].At)))
	for len(running) > 0 {
		i := turns.IntN(len(running))
		if _, more := running[i](); !more {
			running = slices.Delete(running, i, i+1)
		}
	}
	return err
}
