// Package xpsim is the XP workload: it joins a source of traffic, the XP designs and the oracle.
//
// Players do not affect each other, so everything here works one player at a time. A playback runs a player's
// history through a design's own code. On the memory store that gives the row counts and a first audit; with a
// recorder it gives the rows that a real store loads in bulk.
package xpsim

import (
	"context"
	"slices"

	"grind/input"
	"grind/scenarios"
	"grind/service/xp"
	"grind/sim/traffic"
	"grind/units"
)

// Backend is a real store, with a database for each variant that runs on it, numbered in the scenario's order.
type Backend interface {
	Account(variant int, player string) xp.Account
	// NewBatch starts a batch. Those of one Commit cover different ranges of players.
	NewBatch() xp.Batch
	// Commit applies the closed batches slice by slice, and returns once the store has settled.
	Commit(ctx context.Context) error
	// CountFiles runs requests, untimed, and returns how many files they looked into.
	CountFiles(variant int, requests func(open func(player string) xp.Account) error) (int, error)
}

// Workload is one scenario over one source of traffic.
type Workload struct {
	scenario   *scenarios.Scenario
	source     traffic.Source
	start, end units.Time
	ages       []units.Time // when each measured age is reached; the last is end
	change     *curveChange
	variants   []*variant
	stored     []*variant // those on the backend, in its order

	census  *census
	backend Backend
	loader
	storeAudits []audit // one for each stored variant, once that audit has begun
}

// New prepares a resolved scenario. Nothing is played yet.
func New(s *scenarios.Scenario, source traffic.Source) (*Workload, error) {
	start, end := source.Span()
	w := &Workload{scenario: s, source: source, start: start, end: end, loader: newLoader()}
	for _, weeks := range slices.Compact(slices.Sorted(slices.Values(s.Measure.Ages))) {
		if float64(weeks) < w.weeksAt(end) {
			w.ages = append(w.ages, start.Add(units.Duration(weeks)*units.Week))
		}
	}
	w.ages = append(w.ages, end)

	if change := s.XP.CurveChange; change != nil {
		w.change = newCurveChange(s.XP, start, end)
		if w.change.at >= end {
			return nil, input.Errorf("xp.curve_change.at is %s, but the events span only %s", change.At, end.Sub(start))
		}
		if change.Compensate {
			w.source = compensated{Source: source, change: w.change}
		}
	}
	for _, spec := range s.Variants {
		v, err := newVariant(spec, s, w.change)
		if err != nil {
			return nil, err
		}
		if w.variants = append(w.variants, v); spec.Store != scenarios.Memory {
			w.stored = append(w.stored, v)
		}
	}
	return w, nil
}

// Source is the traffic as it is played, compensating grants included.
func (w *Workload) Source() traffic.Source { return w.source }

// Players is the total of the steps that count players as they go.
func (w *Workload) Players() int { return w.source.Players() }

// Ages returns each age to be measured, in weeks.
func (w *Workload) Ages() (weeks []float64) {
	for _, at := range w.ages {
		weeks = append(weeks, w.weeksAt(at))
	}
	return weeks
}

func (w *Workload) weeksAt(t units.Time) float64 {
	return float64(t.Sub(w.start)) / float64(units.Week)
}

// KeepsLedger says, for each variant that needs the backend, whether it takes the shared ledger.
func (w *Workload) KeepsLedger() (keeps []bool) {
	for _, v := range w.stored {
		keeps = append(keeps, v.kind.KeepsLedger)
	}
	return keeps
}

// Attach gives the workload its real store.
func (w *Workload) Attach(backend Backend) { w.backend = backend }
