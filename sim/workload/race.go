package workload

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"grind/sim/traffic"
	"grind/units"
)

// MaxRacers bounds one race, as a server's workers would when a backlog arrives at once.
const MaxRacers = 8

// Race runs writes that take turns: each calls pause before every request. The order of turns comes from the first
// one's id and time, so a race ends the same way on every store and machine.
func Race(first uuid.UUID, at units.Time, racers int, write func(racer int, pause func() error) error) (err error) {
	var running []func() (struct{}, bool)
	for racer := range racers {
		resume, stop := iter.Pull(func(yield func(struct{}) bool) {
			writeErr := write(racer, func() error { yield(struct{}{}); return nil })
			err = errors.Join(err, writeErr)
		})
		defer stop()
		running = append(running, resume)
	}
	turns := rand.New(rand.NewPCG(binary.BigEndian.Uint64(first[:]), uint64(at)))
	for len(running) > 0 {
		i := turns.IntN(len(running))
		if _, more := running[i](); !more {
			running = slices.Delete(running, i, i+1)
		}
	}
	return err
}

// Moments cuts a player's deliveries into those of each millisecond.
func Moments(history []traffic.Delivery) iter.Seq[[]traffic.Delivery] {
	return func(yield func([]traffic.Delivery) bool) {
		for len(history) > 0 {
			n := 1
			for n < len(history) && history[n].At == history[0].At {
				n++
			}
			if !yield(history[:n]) {
				return
			}
			history = history[n:]
		}
	}
}

// Send gives a service the deliveries of one moment. If they race, it really overlaps them, since there is no making
// a service's requests take turns.
func Send(moment []traffic.Delivery, races bool, send func(traffic.Delivery) error) error {
	if len(moment) == 1 {
		return send(moment[0])
	}
	var sending errgroup.Group
	sending.SetLimit(1)
	if races {
		sending.SetLimit(MaxRacers)
	}
	for _, d := range moment {
		sending.Go(func() error { return send(d) })
	}
	return sending.Wait()
}
