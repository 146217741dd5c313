package sim

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"time"

	"grind/reports/result"
	"grind/reports/threshold"
	"grind/scenarios"
	"grind/sim/traffic"
	"grind/sim/workload"
)

func newResult(s *scenarios.Scenario, now time.Time) (*result.Result, error) {
	text, err := json.Marshal(s)
	r := &result.Result{
		Format: result.Format, Name: s.Name, Seed: s.Seed, StartedAt: now, Scenario: text, Versions: versions(),
		Hardware: hardware(),
	}
	for _, v := range s.Variants {
		basis := result.Measured
		if v.Store == scenarios.Memory {
			basis = result.Simulated
		}
		r.Variants = append(r.Variants, result.Variant{
			Name: v.Name, Design: v.Design, Store: v.Store.String(), Loaded: result.Loaded{Basis: basis},
		})
	}
	return r, err
}

// report adds what the workload has found to the result, which on the leader is what all the workers have.
func (r *run) report(ctx context.Context, s *site) error {
	if r.team == nil {
		return r.workload.Report(ctx, r.result)
	}
	var findings bytes.Buffer
	if err := r.workload.(workload.Divisible).Send(gob.NewEncoder(&findings)); err != nil {
		return err
	}
	return gather(ctx, r.member, "findings", findings.Bytes(), func(all [][]byte) error {
		whole := &site{dataset: s.dataset, places: s.places}
		alone := r.Options
		alone.member = member{}
		err := whole.openWorkload(ctx, r.scenario, alone)
		if err != nil {
			return err
		}
		whole.attachStores()
		for i, sent := range all {
			if err := whole.workload.(workload.Divisible).Gather(gob.NewDecoder(bytes.NewReader(sent)),
				traffic.Divide(whole.source, i, len(all))); err != nil {
				return err
			}
		}
		return whole.workload.Report(ctx, r.result)
	})
}

func (r *run) conclude(partial bool) error {
	r.result.Partial = partial
	r.result.Seconds = r.Clock.Now().Sub(r.result.StartedAt).Seconds()
	if r.scenario.Events == "" {
		r.result.Traffic = r.result.Traffic.WithEveryDelayLate()
	}
	for i := range r.result.Variants {
		if v := &r.result.Variants[i]; len(v.Ages) > 0 {
			v.Age = v.Ages[len(v.Ages)-1]
		}
	}
	thresholds, err := threshold.ParseAll(r.scenario.Thresholds)
	r.result.Thresholds = threshold.Judge(r.result, r.Baseline, thresholds)
	return err
}
