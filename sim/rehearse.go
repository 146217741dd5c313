package sim

import (
	"context"

	"grind/reports/result"
	"grind/service/store"
	"grind/sim/traffic"
	"grind/units"
)

// rehearsedWrites is how many writes a store is asked about.
const rehearsedWrites = 50

// rehearseWrites notes what a built-in design's writes cost a store that can take them back.
func (r *run) rehearseWrites(ctx context.Context, stored, age int) error {
	target := r.workload.Target(stored)
	rehearser, can := target.Backend.Database.(store.Rehearser)
	if !can {
		return nil
	}
	source := r.workload.Traffic()
	start, _ := source.Span()
	end := start.Add(units.Duration(r.workload.Ages()[age] * float64(units.Week)))
	writes, err := repeatAsNew(source, end)
	if err != nil {
		return err
	}
	cost, err := rehearser.Rehearse(ctx, target.Slot, func(ctx context.Context) error {
		for i := range writes {
			if err := target.Write(ctx, &writes[i], func() units.Time { return writes[i].At }); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		noteWriteCost(r.stored[stored].Ages[age].Examined, cost, int64(len(writes)))
	}
	return err
}

// repeatAsNew returns the latest deliveries of some players, as new events that happen just before a time.
func repeatAsNew(source traffic.Source, end units.Time) (writes []traffic.Addressed, _ error) {
	sampled := min(rehearsedWrites, source.Players())
	for i := range sampled {
		player := i * source.Players() / sampled
		history, err := source.History(player, end, nil)
		if err != nil {
			return nil, err
		}
		if len(history) == 0 {
			continue
		}
		event := history[len(history)-1].Event
		event.ID[0] ^= 0xff // the id keeps its version
		event.ID[len(event.ID)-1] ^= 0xff
		event.Time = end - 1
		writes = append(writes, traffic.Addressed{
			Player: player, Delivery: traffic.Delivery{Event: event, At: end - 1},
		})
	}
	return writes, nil
}

func noteWriteCost(into *result.Examined, cost store.ReadCost, writes int64) {
	into.BlocksPerWrite = per(cost.Blocks, writes)
	into.WALBytesPerWrite = per(cost.WALBytes, writes)
	into.DeadRowsPerWrite = per(cost.DeadRows, writes)
}
