// Package xpsim is the XP workload: it joins a source of traffic, the XP designs and the oracle.
//
// Players do not affect each other, so everything here works one player at a time. A playback runs a player's
// history through a design's own code. On the memory store that gives the row counts and a first audit; with a
// recorder it gives the rows that a real store loads in bulk.
package xpsim

import (
	"slices"

	"grind/input"
	"grind/scenarios"
	"grind/sim/traffic"
	"grind/units"
)

// Workload is one scenario over one source of traffic.
type Workload struct {
	scenario   *scenarios.Scenario
	source     traffic.Source
	start, end units.Time
	ages       []units.Time // when each measured age is reached; the last is end
	change     *curveChange
	variants   []*variant
	stored     []*variant // those that are not on the memory store

	census   *census
	backends []*attachment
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
