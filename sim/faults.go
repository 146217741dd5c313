package sim

import (
	"context"
	"slices"
	"time"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/fault"
	"grind/sim/progress"
)

// A cluster that has just healed may still hold an election, or drop a connection.
const auditAttempts, auditPause = 30, 2 * time.Second

// playThroughFaults takes the place of loading and timing. All the variants are on one backend.
func (r *run) playThroughFaults(ctx context.Context, script *fault.Script) error {
	b := r.backends[0]
	stage := &fault.Stage{
		Script: script, Faults: r.scenario.Faults, Target: fault.Target{Cluster: b.cluster(), Proxies: b.proxies},
	}
	stage.Start, _ = r.source.Span()
	if elector, is := b.handle().Database.(store.Elector); is {
		stage.Target.StepDown = elector.StepDown
	}
	for i := range r.stored {
		stage.Variants = append(stage.Variants, fault.Variant{Target: r.workload.Target(i)})
	}
	err := r.Progress.Step("Playing through faults", int64(script.Len()*len(r.stored)),
		func(advance progress.Advance) error {
			play := func() (err error) {
				r.result.Faults, err = stage.Play(ctx, advance)
				return err
			}
			return r.checkAnswers(ctx, play, r.keepAtAge(0))
		})
	for i, v := range r.stored {
		v.UnderFaults = stage.Variants[i].Fared
		v.Ages[0].Load = &result.Load{Offered: float64(r.scenario.Measure.Rate)}
		summarise(&v.Ages[0], stage.Variants[i].Tally)
	}
	if err != nil {
		return err
	}
	return r.Progress.Step("Auditing", int64(r.workload.Players()), func(advance progress.Advance) error {
		for attempt := 1; ; attempt++ {
			err := r.workload.Audit(r.untimed(ctx), advance)
			if err == nil || input.IsBad(err) || attempt == auditAttempts || store.Pause(ctx, auditPause) != nil {
				return err
			}
		}
	})
}

// expectFaults has the backend put proxies in front of its server, if any fault needs them.
func (b *backend) expectFaults(faults []config.Fault) {
	if slices.ContainsFunc(faults, func(f config.Fault) bool { return f.Do.HitsConnections() }) {
		b.proxies = fault.NewProxies(func(address string) (string, error) {
			if b.cluster() == nil {
				return address, nil
			}
			return b.cluster().Route(address)
		})
	}
}
