package sim

import (
	"context"
	"io"

	"grind/scenarios"
	"grind/scenarios/config"
	"grind/sim/eventfile"
	"grind/sim/traffic"
)

// Generate writes exactly the events that Run delivers, in delivery order, as csv or jsonl.
func Generate(ctx context.Context, s *scenarios.Scenario, options Options, out io.Writer, format string) error {
	columns := map[config.Domain]string{
		config.XPDomain: eventfile.GrantColumns(), config.Leaderboards: eventfile.SubmissionColumns,
		config.Profiles: eventfile.ActionColumns,
	}
	columns[config.Own] = eventfile.OwnColumns(s.Traffic.OwnFields())
	writer, err := eventfile.NewWriter(out, format, columns[s.Domain])
	if err != nil {
		return err
	}
	return withEnv(ctx, s, options, func(env *runEnv) error {
		err := env.source.Stream(ctx, nil, func(d traffic.Addressed, eventName string) error {
			switch source := env.source.(type) {
			case *traffic.Leaderboards:
				return writer.Write(eventfile.SubmissionLine{
					Submission: source.Submission(d.Player, &d.Event), DeliveredAt: d.At,
				})
			case *traffic.Own:
				return writer.Write(eventfile.OwnLine{
					Fields: source.Fields, Player: source.Name(d.Player), EventName: eventName,
					Event: source.Event(&d.Event), DeliveredAt: d.At,
				})
			case *traffic.Profiles:
				return writer.Write(eventfile.NewActionLine(source.Name(d.Player),
					source.Action(source.Name(d.Player), &d.Event), d.Delivery))
			}
			return writer.Write(eventfile.NewGrantLine(env.source.Name(d.Player), eventName, d.Delivery))
		})
		if err != nil {
			return err
		}
		return writer.Flush()
	})
}
