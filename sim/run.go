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
	"grind/service/store"
	"grind/sim/load"
	"grind/sim/progress"
	"grind/sim/workload/xpsim"
)

// Workload is a domain as the run loop sees it. Steps that take an Advance count players. "Stored" numbers the
// variants that are not on the memory store.
type Workload interface {
	Players() int
	// Ages returns each age to be measured, in weeks.
	Ages() []float64
	// Simulate counts rows and audits answers on the memory store.
	Simulate(ctx context.Context, advance progress.Advance) error
	// Backfill brings the real stores up to an age, one in each step, and opens a window of so many players there.
	Backfill(ctx context.Context, age int, windowPlayers int64, step progress.Steps) error
	Rows(stored int) xpsim.Rows
	WarmUp(operations int) load.Round
	NextRound(operations int) (load.Round, error)
	// Examine returns what the store says of some reads, and how many they were.
	Examine(ctx context.Context, stored int) (store.ReadCost, int64, error)
	// Drain loads whatever the last window left. A dataset that is kept takes a Bookmark instead, to Resume from.
	Drain(ctx context.Context) error
	Bookmark() xpsim.Bookmark
	Resume(xpsim.Bookmark)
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
	// Keep leaves the rows on their servers, if the run completes, and names them in the result's Dataset.
	Keep bool
	// Reuse names such a dataset, to time and audit in place of loading one. It stays kept.
	Reuse string
}

func (o Options) keeps() bool { return o.Keep || o.Reuse != "" }

func (o Options) now() time.Time {
	if o.Clock == nil {
		return time.Now()
	}
	return o.Clock.Now()
}

// run is one scenario being played.
type run struct {
	Options
	scenario *scenarios.Scenario
	workload Workload
	places   []*place
	stored   []*result.Variant // those that are not on the memory store
	dataset  string
	made     map[string]string // for the manifest of a dataset that is kept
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

	if err := checkKeeping(s, options); err != nil {
		return nil, err
	}

	site, err := setUp(ctx, s, options)
	if err == nil {
		defer func() { err = errors.Join(err, site.close()) }()
		err = r.provision(ctx, site)
	}
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	if err == nil {
		err = site.watching(ctx, r.play)
		err = cmp.Or(err, r.workload.Report(ctx, r.result))
	}
	if err == nil && r.keeps() {
		r.keep()
	} else if err != nil && ctx.Err() == nil {
		r.result.Notes = append(r.result.Notes, "the run stopped: "+err.Error())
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
		r.Variants = append(r.Variants, result.Variant{Name: v.Name, Design: v.Design, Store: v.Store.String(), Loaded: result.Loaded{Basis: basis}})
	}
	return r, err
}

// provision readies the stores, or refuses a run that will not fit.
func (r *run) provision(ctx context.Context, s *site) (err error) {
	r.workload, r.places, r.dataset = s.workload, s.places, s.dataset
	if r.scenario.Chosen != "" {
		r.Progress.Note(r.scenario.Chosen)
	}
	if r.keeps() {
		if r.made, err = s.made(ctx, r.scenario); err != nil {
			return err
		}
	}
	if r.Reuse != "" {
		err = r.reopen(ctx)
	} else if need, refusal := s.estimate(ctx, r.scenario, r.now); refusal != nil {
		err = refusal
	} else if len(s.places) > 0 {
		r.Progress.Note(need.String())
		err = s.createStores(ctx, r.Progress.Note)
	}
	if r.result.Notes = s.notes; err == nil {
		s.attachStores()
	}
	return err
}

func (r *run) play(ctx context.Context) error {
	ages, simulated := r.workload.Ages(), []*result.Variant{}
	for i := range r.result.Variants {
		v := &r.result.Variants[i]
		for _, weeks := range ages {
			v.Ages = append(v.Ages, result.Age{Weeks: weeks})
		}
		if v.Loaded.Basis == result.Simulated {
			simulated = append(simulated, v)
		} else {
			r.stored = append(r.stored, v)
		}
	}
	for _, p := range r.places {
		for slot, v := range r.on(p) {
			v.Database = p.describe(slot)
		}
	}
	err := r.loading(simulated, "Simulating", func(advance progress.Advance) error { return r.workload.Simulate(ctx, advance) })
	if err != nil || len(r.stored) == 0 {
		return err
	}

	first, reach := 0, r.backfill
	if r.Reuse != "" { // the rows are those of the final age
		first, reach = len(ages)-1, r.resume
	}
	for age := first; age < len(ages); age++ {
		if err := reach(ctx, age); err != nil {
			return err
		}
		err = r.Progress.Step(fmt.Sprintf("Timing at week %.3g", ages[age]), r.operations()*int64(len(r.stored)), func(advance progress.Advance) error {
			return r.measure(ctx, age, advance)
		})
		if err != nil {
			return err
		}
	}
	finish := r.workload.Drain
	if r.keeps() {
		finish = r.bookmark
	}
	return r.Progress.Step("Auditing", int64(r.workload.Players()), func(advance progress.Advance) error {
		if err := finish(ctx); err != nil {
			return err
		}
		return r.workload.Audit(ctx, advance)
	})
}

// on returns the figures of a store's variants.
func (r *run) on(p *place) (variants []*result.Variant) {
	for _, i := range p.stored {
		variants = append(variants, r.stored[i])
	}
	return variants
}

// backfill loads each store to an age, and notes what the timing will run against.
func (r *run) backfill(ctx context.Context, age int) error {
	ages, windowPlayers := r.workload.Ages(), r.operations()
	if r.Keep && age == len(ages)-1 {
		windowPlayers = min(reserveRuns*windowPlayers, mostInReserve)
	}
	err := r.workload.Backfill(ctx, age, windowPlayers, func(i int, work func(progress.Advance) error) error {
		label := fmt.Sprintf("Loading to week %.3g", ages[age])
		if len(r.places) > 1 {
			label += fmt.Sprintf(" (%d of %d)", i+1, len(r.places))
		}
		return r.loading(r.on(r.places[i]), label, work)
	})
	for _, p := range r.places {
		if err == nil {
			err = r.noteStorage(ctx, p, age)
		}
	}
	return err
}

// loading runs a step and adds its time to the variants that it loads.
func (r *run) loading(variants []*result.Variant, label string, work func(progress.Advance) error) error {
	began := r.Clock.Now()
	err := r.Progress.Step(label, int64(r.workload.Players()), work)
	spent := r.Clock.Now().Sub(began)
	for _, v := range variants {
		v.Loaded.Seconds += spent.Seconds()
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
