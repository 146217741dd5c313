package sim

import (
	"context"

	"grind/scenarios"
	"grind/sim/eventfile"
	"grind/sim/traffic"
)

func (s *site) importEvents(
	ctx context.Context, scenario *scenarios.Scenario, options Options,
) (traffic.Source, error) {
	paths := scenario.EventFiles()
	size, err := eventfile.Size(paths)
	if err != nil {
		return nil, err
	}
	if err := requireSpace(s.dir, "sorting "+eventfile.Describe(paths), 2*size); err != nil {
		return nil, err
	}
	reading := eventfile.Options{
		Scratch: s.dir, DateOrder: eventfile.DateOrder(scenario.DateOrder), Progress: options.Progress,
		Headings: scenario.Columns,
	}
	if len(scenario.Traffic.Fields) > 0 {
		reading.Own = scenario.Traffic.OwnFields()
	}
	spool, err := eventfile.Import(ctx, paths, reading)
	if err != nil {
		return nil, err
	}
	s.notes = spool.Notes
	s.closers = append(s.closers, spool.Close)
	return spool, nil
}
