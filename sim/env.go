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
	"grind/service/store/drivers"
	"grind/sim/domains"
	"grind/sim/fault"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// ErrLeftBehind marks a failure to clean up, which is worth showing even after an interrupt.
var ErrLeftBehind = errors.New("something is left behind")

// runEnv is everything that a command holds while it works: the scenario, its traffic and workload, a scratch folder
// and the stores.
type runEnv struct {
	Options
	scenario *scenarios.Scenario
	// dataset begins the name of all that the run makes on a server.
	dataset  string
	services services

	// dir is the command's own folder, which it has only if it needs one. scratch is that, or else where it would be.
	dir, scratch string
	// allTraffic is that of every worker, and source is what this process's workload plays.
	allTraffic, source traffic.Source
	workload           workload.Workload
	backends           []*backend
	// script is the order of play for a run with faults. It is written when the run is estimated.
	script *fault.Script

	notes   []string
	closers []func() error
}

// withEnv sets a scenario up, shows any notes on its event file, does some work and cleans up.
func withEnv(ctx context.Context, s *scenarios.Scenario, options Options, work func(*runEnv) error) error {
	if err := scenarios.Resolve(s); err != nil {
		return err
	}
	env := &runEnv{Options: options, scenario: s, dataset: store.NewName(options.now())}
	if err := env.setUp(ctx); err != nil {
		return errors.Join(err, env.close())
	}
	for _, note := range env.notes {
		options.Progress.Note(note)
	}
	return errors.Join(work(env), env.close())
}

// setUp opens the traffic, prepares the workload and plans the backends. Even if it fails, close must follow.
func (e *runEnv) setUp(ctx context.Context) (err error) {
	if err := e.makeScratchFolder(); err != nil {
		return err
	}
	if e.scenario.Events == "" {
		e.allTraffic = domains.Of(e.scenario).Generate(e.scenario)
	} else if e.allTraffic, err = e.importEvents(ctx); err != nil {
		return err
	}
	if players := e.allTraffic.Players(); players < e.workers() {
		return input.Errorf("there are %d workers, and only %d players to divide among them", e.workers(), players)
	}
	if e.workload, err = e.newWorkload(e.index, e.workers()); err != nil {
		return err
	}
	e.source = e.workload.Traffic()
	if e.scenario.Chosen != "" {
		e.notes = append(e.notes, e.scenario.Chosen)
	}
	e.notes = append(e.notes, e.services.notes...)
	e.planBackends()
	for _, b := range e.backends {
		e.closers = append(e.closers, b.release)
	}
	return nil
}

func (e *runEnv) makeScratchFolder() (err error) {
	e.scratch = cmp.Or(e.Scratch, os.TempDir())
	hasFiles := func(v scenarios.Variant) bool { return drivers.Of(v.Store).Create != nil }
	if e.scenario.Events == "" && !slices.ContainsFunc(e.scenario.Variants, hasFiles) {
		return nil
	}
	if e.dir, err = os.MkdirTemp(e.Scratch, "grind-"); err != nil {
		return input.Errorf("making a scratch folder: %w; choose another place with --scratch", err)
	}
	e.scratch = e.dir
	e.closers = append(e.closers, func() error { return os.RemoveAll(e.dir) })
	return nil
}

// newWorkload prepares one worker's share of the traffic.
func (e *runEnv) newWorkload(worker, workers int) (workload.Workload, error) {
	w, err := domains.Of(e.scenario).New(workload.Setup{
		Scenario: e.scenario, Source: e.allTraffic, Worker: worker, Workers: workers, Clock: e.Clock,
		Prefix: e.dataset + "_", Scratch: e.scratch,
	})
	if err != nil {
		return nil, err
	}
	if closer, is := w.(io.Closer); is {
		e.closers = append(e.closers, closer.Close)
	}
	return w, nil
}

// createStores makes the real stores that the variants need.
func (e *runEnv) createStores(ctx context.Context) error {
	for _, b := range e.backends {
		if err := b.create(ctx, e.Progress.Note); err != nil {
			return err
		}
	}
	return nil
}

// attachStores gives a workload the stores, once they are open.
func (e *runEnv) attachStores(to workload.Workload) {
	for _, b := range e.backends {
		b.attachTo(to)
	}
}

// watchContainers does work that ends if a container stops, since a write might wait for that node for ever.
// A failure then comes with the container's last words.
func (e *runEnv) watchContainers(ctx context.Context, work func(context.Context) error) error {
	working, stop := context.WithCancel(ctx)
	defer stop()
	var clusters []*docker.Cluster
	for _, b := range e.backends {
		clusters = append(clusters, b.clusters()...)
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
func (e *runEnv) close() (err error) {
	for _, closer := range slices.Backward(e.closers) {
		err = errors.Join(err, closer())
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrLeftBehind, err)
	}
	return nil
}
