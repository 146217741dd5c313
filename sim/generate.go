package sim

import (
	"context"
	"io"

	"grind/scenarios"
	"grind/sim/domains"
	"grind/sim/eventfile"
	"grind/sim/traffic"
)

// Generate writes exactly the events that Run delivers, in delivery order, as csv or jsonl.
func Generate(ctx context.Context, s *scenarios.Scenario, options Options, out io.Writer, format string) error {
	writer, err := eventfile.NewWriter(out, format, domains.Of(s).EventFormat(s))
	if err != nil {
		return err
	}
	return withEnv(ctx, s, options, func(env *runEnv) error {
		err := env.source.Stream(ctx, nil, func(d traffic.Addressed, eventName string) error {
			return writer.Write(eventfile.Line{
				Delivery: d.Delivery, Player: env.source.Name(d.Player), EventName: eventName,
				Values: env.workload.EventValues(&d),
			})
		})
		if err != nil {
			return err
		}
		return writer.Flush()
	})
}
