package sim

import (
	"cmp"
	"context"

	"grind/sim/domains"
	"grind/sim/eventfile"
	"grind/sim/traffic"
)

// importEvents reads the scenario's event files into the scratch folder.
func (e *runEnv) importEvents(ctx context.Context) (traffic.Source, error) {
	paths := e.scenario.EventFiles()
	for i, path := range paths {
		paths[i] = cmp.Or(e.files[path], path) // a worker has a copy
	}
	size, err := eventfile.Size(paths)
	if err != nil {
		return nil, err
	}
	if err := requireSpace(e.dir, "sorting "+eventfile.Describe(paths), 2*size); err != nil {
		return nil, err
	}
	reading := eventfile.Options{
		Scratch: e.dir, DateOrder: eventfile.DateOrder(e.scenario.DateOrder), Progress: e.Progress,
		Format: domains.Of(e.scenario).EventFormat(e.scenario), Headings: e.scenario.Columns,
	}
	spool, err := eventfile.Import(ctx, paths, reading)
	if err != nil {
		return nil, err
	}
	e.notes = spool.Notes
	e.closers = append(e.closers, spool.Close)
	return spool, nil
}
