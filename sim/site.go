package sim

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/shirou/gopsutil/v4/disk"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store/embedded"
	"grind/sim/eventfile"
	"grind/sim/traffic"
	"grind/sim/workload/xpsim"
)

// site is everything that a command holds while it works: a scratch folder of its own, the traffic and the store.
type site struct {
	dir      string
	workload *xpsim.Workload
	notes    []string
	closers  []func() error
}

// database is what the run loop asks a real store about itself.
type database interface {
	describe() *result.Database
	DiskBytes(stored int) int64
}

type embeddedDatabase struct{ *embedded.Group }

func (embeddedDatabase) describe() *result.Database {
	return &result.Database{Version: "Pebble " + moduleVersion(embedded.Module), Settings: embedded.Settings()}
}

// setUp opens a resolved scenario's traffic. Unless it fails, the site must be closed.
func setUp(ctx context.Context, s *scenarios.Scenario, options Options) (_ *site, err error) {
	site := &site{}
	defer func() {
		if err != nil {
			err = errors.Join(err, site.close())
		}
	}()
	onDisk := func(v scenarios.Variant) bool { return v.Store != scenarios.Memory }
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
	site.workload, err = xpsim.New(s, source)
	return site, err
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

// openStore creates the real store, if any variant needs one.
func (s *site) openStore() (database, error) {
	keepsLedger := s.workload.KeepsLedger()
	if len(keepsLedger) == 0 {
		return nil, nil
	}
	group, err := embedded.CreateGroup(filepath.Join(s.dir, "store"), keepsLedger)
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, group.Close)
	s.workload.Attach(group)
	return embeddedDatabase{group}, nil
}

// provision readies a run, or refuses one that will not fit.
func (s *site) provision(ctx context.Context, r *run) (err error) {
	r.workload, r.result.Notes = s.workload, s.notes
	need, err := s.estimate(ctx, r.scenario, r.Clock.Now)
	if err != nil {
		return err
	}
	if need.DiskBytes > 0 {
		r.Progress.Note(need.String())
		if usage, err := disk.Usage(s.dir); err == nil && usage.Fstype == "tmpfs" {
			r.result.Notes = append(r.result.Notes, "the scratch folder is in memory (tmpfs), so no read touched a disk; choose another with --scratch.")
		}
	}
	r.store, err = s.openStore()
	return err
}

func (s *site) close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
