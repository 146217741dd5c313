package sim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"time"

	"grind/reports/result"
	"grind/reports/threshold"
	"grind/scenarios"
	"grind/sim/traffic"
)

// NewResult returns a result that names a scenario's variants, and has no figures yet.
func NewResult(s *scenarios.Scenario, now time.Time) (*result.Result, error) {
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

// collect adds what has been found to the result, even if the run has failed. It returns the first error.
func (r *run) collect(ctx context.Context, failure error) error {
	r.noteRetries()
	switch {
	case r.team == nil:
		return cmp.Or(failure, r.workload.Report(ctx, r.result))
	case failure != nil: // one worker's part is no result
		return failure
	}
	if err := r.poolRetries(ctx); err != nil {
		return err
	}
	return r.poolFindings(ctx)
}

// poolFindings has the leader report what all the workers have found.
func (r *run) poolFindings(ctx context.Context) error {
	var findings bytes.Buffer
	if err := r.workload.Send(gob.NewEncoder(&findings)); err != nil {
		return err
	}
	return gatherLong(ctx, r.member, "findings", findings.Bytes(), func(all [][]byte) error {
		whole, err := r.newWorkload(0, 1)
		if err != nil {
			return err
		}
		r.attachStores(whole)
		for i, sent := range all {
			share := traffic.Divide(whole.Traffic(), i, len(all))
			if err := whole.Gather(gob.NewDecoder(bytes.NewReader(sent)), share); err != nil {
				return err
			}
		}
		return whole.Report(ctx, r.result)
	})
}

// conclude completes the result and judges its thresholds. After a failure the result is marked partial.
func (r *run) conclude(ctx context.Context, failure error) (*result.Result, error) {
	if failure == nil && r.keeps() {
		r.keep()
	} else if failure != nil && ctx.Err() == nil {
		r.result.Notes = append(r.result.Notes, "the run stopped: "+failure.Error())
	}
	r.result.Partial = failure != nil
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
	return r.result, cmp.Or(failure, err)
}
