package xpsim

import (
	"context"
	"fmt"
	"sync"

	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// send takes the place of a bulk load on a service: it makes a stage's deliveries one by one, for many players at once.
func (w *Workload) send(
	ctx context.Context, v *variant, s stage, advance progress.Advance,
) (map[int]units.Time, error) {
	var mu sync.Mutex
	heldAt := map[int]units.Time{}
	return heldAt, inParallel(ctx, workload.Callers(true), s.players,
		func(ctx context.Context, scratch *workerScratch, i int) error {
			defer advance(1)
			player := s.player(i)
			to, held, err := s.fetch(scratch, w.source, player)
			if err != nil {
				return err
			}
			name := w.source.Name(player)
			deliveries := traffic.Between(scratch.history, w.position(player), to)
			for moment := range workload.Moments(deliveries) {
				if err := workload.Send(moment, v.races, func(d traffic.Delivery) error {
					return v.Write(ctx, &traffic.Addressed{Delivery: d, Player: player},
						func() units.Time { return d.At })
				}); err != nil {
					return fmt.Errorf("delivering a grant to %s: %w", name, err)
				}
				v.Entries.Add(workload.Distinct(moment))
			}
			if held { // the jobs that are due by then must not be left for a timed operation
				_, err = v.backend.Service.Totals(ctx, name, new(to-1))
				mu.Lock()
				defer mu.Unlock()
				heldAt[player] = to
			}
			return err
		})
}
