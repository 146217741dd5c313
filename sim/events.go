package sim

import (
	"context"

	"grind/scenarios"
	"grind/sim/domains"
	"grind/sim/eventfile"
	"grind/sim/traffic"
)

// importEvents reads a scenario's event files into the scratch folder.
func (e *runEnv) importEvents(
	ctx context.Context, scenario *scenarios.Scenario, options Options,
) (traffic.Source, error) {
	paths := scenario.EventFiles()
	size, err := eventfile.Size(paths)
	if err != nil {
		return nil, err
	}
	if err := requireSpace(e.dir, "sorting "+eventfile.Describe(paths), 2*size); err != nil {
		return nil, err
	}
	reading := eventfile.Options{
		Scratch: e.dir, DateOrder: eventfile.DateOrder(scenario.DateOrder), Progress: options.Progress,
		Format: domains.Of(scenario).EventFormat(scenario), Headings: scenario.Columns,
	}
	spool, err := eventfile.Import(ctx, paths, reading)
	if err != nil {
		return nil, err
	}
	e.notes = spool.Notes
	e.closers = append(e.closers, spool.Close)
	return spool, nil
}
