// Package sim runs scenarios. Its one loop simulates every player, and then, for variants on a real store,
// backfills to each account age, times the variants in turns, and audits what the store holds.
package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"grind/reports/result"
	"grind/reports/threshold"
	"grind/scenarios"
	"grind/sim/load"
	"grind/sim/progress"
)

// Workload is a domain as the run loop sees it. Steps that take an Advance count players. "Stored" numbers the
// variants that are not on the memory store.
type Workload interface {
	Players() int
	// Ages returns each age to be measured, in weeks.
	Ages() []float64
	// Simulate counts rows and audits answers on the memory store.
	Simulate(ctx context.Context, advance progress.Advance) error
	// Backfill brings the real store up to an age, and opens a window of so many operations there.
	Backfill(ctx context.Context, age int, operations int64, advance progress.Advance) error
	WarmUp(operations int) load.Round
	NextRound(operations int) (load.Round, error)
	FilesPerRead(ctx context.Context, stored int) (*float64, error)
	// Drain loads whatever the last window left.
	Drain(ctx context.Context) error
	Audit(ctx context.Context, advance progress.Advance) error
	// Report adds what has been found so far.
	Report(ctx context.Context, r *result.Result) error
}

// Options is where a run may work and whom it tells. The zero value is usable.
type Options struct {
	// Scratch is the folder in which the run makes, and then removes, its own. The default is the system's.
	Scratch  string
	Progress progress.Reporter
	// Clock paces and times operations. The default is the wall clock.
	Clock load.Clock
}

// run is one scenario being played.
type run struct {
	Options
	scenario *scenarios.Scenario
	workload Workload
	store    database          // nil if every variant is on the memory store
	stored   []*result.Variant // those that are not
	result   *result.Result
}

// Run plays a scenario and judges its thresholds. If it is stopped once it has begun, it returns a result marked
// partial beside the error.
func Run(ctx context.Context, s *scenarios.Scenario, options Options) (_ *result.Result, err error) {
	if options.Clock == nil {
		clock, err := load.NewWallClock()
		if err != nil {
			return nil, err
		}
		defer clock.Close()
		options.Clock = clock
	}
	r := &run{Options: options, scenario: s}
	if r.result, err = newResult(s, options.Clock.Now()); err != nil {
		return nil, err
	}

	site, err := setUp(ctx, s, options)
	if err == nil {
		defer func() { err = errors.Join(err, site.close()) }()
		err = site.provision(ctx, r)
	}
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	if err == nil {
		err = r.play(ctx)
		err = cmp.Or(err, r.workload.Report(ctx, r.result))
	}
	return r.result, cmp.Or(err, r.conclude(err != nil))
}

func newResult(s *scenarios.Scenario, now time.Time) (*result.Result, error) {
	if err := s.Resolve(); err != nil {
		return nil, err
	}
	text, err := json.Marshal(s)
	r := &result.Result{
		Format: result.Format, Name: s.Name, Seed: s.Seed, StartedAt: now, Scenario: text, Versions: versions(), Hardware: hardware(),
	}
	for _, v := range s.Variants {
		basis := result.Measured
		if v.Store == scenarios.Memory {
			basis = result.Simulated
		}
		r.Variants = append(r.Variants, result.Variant{Name: v.Name, Design: v.Design, Store: v.Store, Loaded: result.Loaded{Basis: basis}})
	}
	return r, err
}

func (r *run) play(ctx context.Context) error {
	for i := range r.result.Variants {
		v := &r.result.Variants[i]
		for _, weeks := range r.workload.Ages() {
			v.Ages = append(v.Ages, result.Age{Weeks: weeks})
		}
		if v.Store != scenarios.Memory {
			v.Database, r.stored = r.store.describe(), append(r.stored, v)
		}
	}
	players := int64(r.workload.Players())
	err := r.loading(result.Simulated, "Simulating", func(advance progress.Advance) error { return r.workload.Simulate(ctx, advance) })
	if err != nil || len(r.stored) == 0 {
		return err
	}

	for age, weeks := range r.workload.Ages() {
		err := r.loading(result.Measured, fmt.Sprintf("Loading to week %.3g", weeks), func(advance progress.Advance) error {
			return r.workload.Backfill(ctx, age, r.operations(), advance)
		})
		if err != nil {
			return err
		}
		err = r.Progress.Step(fmt.Sprintf("Timing at week %.3g", weeks), r.operations()*int64(len(r.stored)), func(advance progress.Advance) error {
			return r.measure(ctx, age, advance)
		})
		if err != nil {
			return err
		}
	}
	return r.Progress.Step("Auditing", players, func(advance progress.Advance) error {
		if err := r.workload.Drain(ctx); err != nil {
			return err
		}
		return r.workload.Audit(ctx, advance)
	})
}

// loading runs a step and adds its time to the variants that it loads.
func (r *run) loading(basis result.Basis, label string, work func(progress.Advance) error) error {
	began := r.Clock.Now()
	err := r.Progress.Step(label, int64(r.workload.Players()), work)
	spent := r.Clock.Now().Sub(began)
	for i := range r.result.Variants {
		if loaded := &r.result.Variants[i].Loaded; loaded.Basis == basis {
			loaded.Seconds += spent.Seconds()
		}
	}
	return err
}

func (r *run) conclude(partial bool) error {
	r.result.Partial, r.result.Seconds = partial, r.Clock.Now().Sub(r.result.StartedAt).Seconds()
	for i := range r.result.Variants {
		if v := &r.result.Variants[i]; len(v.Ages) > 0 {
			v.Age = v.Ages[len(v.Ages)-1]
		}
	}
	var thresholds []threshold.Threshold
	for _, text := range r.scenario.Thresholds {
		t, err := threshold.Parse(text)
		if err != nil {
			return err
		}
		thresholds = append(thresholds, t)
	}
	r.result.Thresholds = threshold.Judge(r.result, thresholds)
	return nil
}
