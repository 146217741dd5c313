package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"grind/input"
	"grind/scenarios"
	"grind/sim/eventfile"
	"grind/sim/traffic"
	"grind/sim/workload/xpsim"
)

// site is everything that a command holds while it works: a scratch folder of its own, the traffic and the stores.
type site struct {
	dir      string
	workload *xpsim.Workload
	dataset  string // begins the name of all that the run makes on a server
	places   []*place
	notes    []string
	closers  []func() error
}

// setUp opens a resolved scenario's traffic. Unless it fails, the site must be closed.
func setUp(ctx context.Context, s *scenarios.Scenario, options Options) (_ *site, err error) {
	site := &site{}
	defer func() {
		if err != nil {
			err = errors.Join(err, site.close())
		}
	}()
	onDisk := func(v scenarios.Variant) bool { return v.Store == scenarios.Embedded }
	if s.Events != "" || slices.ContainsFunc(s.Variants, onDisk) {
		if site.dir, err = os.MkdirTemp(options.Scratch, "grind-"); err != nil {
			return nil, input.Errorf("making a scratch folder: %w; choose another place with --scratch", err)
		}
		site.closers = append(site.closers, func() error { return os.RemoveAll(site.dir) })
	}

	var source traffic.Source = traffic.NewGenerator(s.Traffic, s.Seed)
	if s.Events != "" {
		if source, err = site.importEvents(ctx, s, options); err != nil {
			return nil, err
		}
	}
	if site.workload, err = xpsim.New(s, source); err != nil {
		return nil, err
	}
	if s.Chosen != "" {
		site.notes = append(site.notes, s.Chosen)
	}
	site.dataset = cmp.Or(options.Reuse, newDatasetName(options.now()))
	site.places = placesOf(s, site.workload, site.dataset)
	for _, p := range site.places {
		site.closers = append(site.closers, p.close)
	}
	return site, nil
}

func (s *site) importEvents(ctx context.Context, scenario *scenarios.Scenario, options Options) (traffic.Source, error) {
	if file, err := os.Stat(scenario.Events); err == nil {
		if err := requireSpace(s.dir, "sorting "+scenario.Events, 2*file.Size()); err != nil {
			return nil, err
		}
	}
	spool, err := eventfile.Import(ctx, scenario.Events, eventfile.Options{
		Scratch: s.dir, DateOrder: eventfile.DateOrder(scenario.DateOrder), Progress: options.Progress,
	})
	if err != nil {
		return nil, err
	}
	s.notes, s.closers = spool.Notes, append(s.closers, spool.Close)
	return spool, nil
}

// createStores makes the real stores that the variants need.
func (s *site) createStores(ctx context.Context, say func(string)) error {
	for _, p := range s.places {
		if err := p.create(ctx, s.dir, say); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) attachStores() {
	for _, p := range s.places {
		s.workload.Attach(p.database, p.stored)
	}
}

// watching does work that ends if a container stops, since a write might wait for that node for ever. A failure
// then comes with the container's last words.
func (s *site) watching(ctx context.Context, work func(context.Context) error) error {
	working, stop := context.WithCancel(ctx)
	defer stop()
	for _, p := range s.places {
		if p.cluster != nil {
			p.cluster.Watch(working, stop)
		}
	}
	err := work(working)
	for _, p := range s.places {
		if err != nil && ctx.Err() == nil && p.cluster != nil {
			err = cmp.Or(p.cluster.Stopped(ctx), err)
		}
	}
	return err
}

// close reports what it could not remove as ErrLeftBehind.
func (s *site) close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrLeftBehind, err)
	}
	return nil
}

// ErrLeftBehind marks a failure to clean up, which is worth showing even after an interrupt.
var ErrLeftBehind = errors.New("something is left behind")
