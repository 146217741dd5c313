package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"grind/docker"
	"grind/input"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/sim/eventfile"
	"grind/sim/fault"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/sim/workload/boardsim"
	"grind/sim/workload/customsim"
	"grind/sim/workload/profilesim"
	"grind/sim/workload/xpsim"
)

// site is everything that a command holds while it works: a scratch folder of its own, the traffic and the stores.
type site struct {
	dir      string
	workload Workload
	source   traffic.Source
	script   *fault.Script       // of a run with faults, once it has been estimated
	xp       *xpsim.Workload     // the same workload, if that is its domain
	own      *customsim.Workload // likewise
	dataset  string              // begins the name of all that the run makes on a server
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
	s.source = traffic.NewGenerator(scenario.Traffic, scenario.Seed)
	if scenario.Events != "" {
		if s.source, err = s.importEvents(ctx, scenario, options); err != nil {
			return err
		}
	}
	if options.others > 0 {
		s.source = traffic.Divide(s.source, options.index, options.workers())
	}
	switch scenario.Domain {
	case config.Leaderboards:
		w := boardsim.New(scenario)
		s.workload, s.source = w, w.Source
	case config.Profiles:
		w := profilesim.New(scenario, options.Clock)
		s.workload, s.source = w, w.Source
	case config.Own:
		if s.own, err = customsim.New(scenario, s.source, s.dataset+"_"); err != nil {
			return err
		}
		s.workload, s.source = s.own, s.own.Source
	default:
		if s.xp, err = xpsim.New(scenario, s.source); err != nil {
			return err
		}
		s.workload, s.source = s.xp, s.xp.Source()
	}
	return nil
}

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
