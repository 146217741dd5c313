// Package xpsim is the XP workload: it joins a source of traffic, the XP designs and the oracle.
//
// Players do not affect each other, so everything here works one player at a time. A playback runs a player's
// history through a design's own code. On the memory store that gives the row counts and a first audit; with a
// recorder it gives the rows that a real store loads in bulk.
package xpsim

import (
	"grind/input"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// Workload is one scenario over one source of traffic.
type Workload struct {
	workload.Timeline
	scenario *config.Scenario
	source   traffic.Source
	// population is all the players, of whom the source may have a share.
	population int
	change     *curveChange
	variants   []*variant
	stored     []*variant // those that are not on the memory store

	simulated *simStats
	backends  []*attachment
	loader
	storeAudits []findings // one for each stored variant, once that audit has begun
}

// New prepares a resolved scenario. Nothing is played yet.
func New(s *config.Scenario, source traffic.Source) (*Workload, error) {
	w := &Workload{
		Timeline: workload.NewTimeline(s, source), scenario: s, source: source,
		population: traffic.AsShare(source).Population(), loader: newLoader(),
	}
	start, end := w.Start, w.End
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
		w.variants = append(w.variants, v)
		if spec.Store != store.Memory {
			w.stored = append(w.stored, v)
		}
	}
	return w, nil
}

// Traffic returns the deliveries as they are played, compensating grants included.
func (w *Workload) Traffic() traffic.Source { return w.source }

// Players is the total of the steps that count players as they go.
func (w *Workload) Players() int { return w.source.Players() }
