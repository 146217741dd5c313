package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"grind/docker"
	"grind/input"
	"grind/scenarios"
	"grind/service/store"
	"grind/sim/domains"
	"grind/sim/fault"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// site is everything that a command holds while it works: a scratch folder of its own, the traffic and the stores.
type site struct {
	dir      string
	scratch  string // that, or else the folder in which it would be made
	workload workload.Workload
	source   traffic.Source
	script   *fault.Script // of a run with faults, once it has been estimated
	dataset  string        // begins the name of all that the run makes on a server
	places   []*place
	notes    []string
	closers  []func() error
}

// setUp opens a resolved scenario's traffic. Unless it fails, the site must be closed.
func setUp(ctx context.Context, s *scenarios.Scenario, options Options, dataset string) (_ *site, err error) {
	site := &site{dataset: dataset}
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

	site.scratch = cmp.Or(site.dir, options.Scratch, os.TempDir())
	if err := site.openWorkload(ctx, s, options); err != nil {
		return nil, err
	}
	if s.Chosen != "" {
		site.notes = append(site.notes, s.Chosen)
	}
	site.places = placesOf(s, site.workload, site.dataset)
	for _, p := range site.places {
		p.files = options.files
		p.expectFaults(s.Faults)
		if p.address.IsContainer() && options.Cluster != nil {
			p.cluster, p.borrowed = options.Cluster, true
		}
		site.closers = append(site.closers, p.close)
	}
	return site, nil
}

func (s *site) openWorkload(ctx context.Context, scenario *scenarios.Scenario, options Options) (err error) {
	domain := domains.Of(scenario)
	setup := workload.Setup{
		Scenario: scenario, Worker: options.index, Workers: options.workers(), Clock: options.Clock,
		Prefix: s.dataset + "_", Scratch: s.scratch,
	}
	if scenario.Events == "" {
		setup.Source = domain.Generate(scenario)
	} else if setup.Source, err = s.importEvents(ctx, scenario, options); err != nil {
		return err
	}
	if s.workload, err = domain.New(setup); err != nil {
		return err
	}
	if closer, is := s.workload.(io.Closer); is {
		s.closers = append(s.closers, closer.Close)
	}
	s.source = s.workload.Traffic()
	return nil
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
		s.workload.Attach(workload.Backend{
			Database: p.database, Service: p.service, Web: p.web, Cache: p.cache, Stored: p.stored,
			DatacenterSessions: p.across,
		})
	}
}

// watching does work that ends if a container stops, since a write might wait for that node for ever. A failure
// then comes with the container's last words.
func (s *site) watching(ctx context.Context, work func(context.Context) error) error {
	working, stop := context.WithCancel(ctx)
	defer stop()
	var clusters []*docker.Cluster
	for _, p := range s.places {
		clusters = append(clusters, p.clusters()...)
	}
	for _, cluster := range clusters {
		cluster.Watch(working, stop)
	}
	err := work(working)
	for _, cluster := range clusters {
		if err != nil && ctx.Err() == nil {
			err = cmp.Or(cluster.Stopped(ctx), err)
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

// onSite sets a scenario up, shows any notes on its event file, does some work and cleans up.
func onSite(ctx context.Context, s *scenarios.Scenario, options Options, work func(*site) error) error {
	if err := scenarios.Resolve(s); err != nil {
		return err
	}
	site, err := setUp(ctx, s, options, store.NewName(options.now()))
	if err != nil {
		return err
	}
	for _, note := range site.notes {
		options.Progress.Note(note)
	}
	return errors.Join(work(site), site.close())
}
