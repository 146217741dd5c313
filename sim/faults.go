package sim

import (
	"cmp"
	"context"
	"slices"
	"time"

	"grind/reports/result"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/mongo"
	"grind/sim/fault"
	"grind/sim/progress"
)

// A cluster that has just healed may still hold an election, or drop a connection.
const auditAttempts, auditPause = 30, 2 * time.Second

// playThroughFaults takes the place of loading and timing. All the variants are on one place.
func (r *run) playThroughFaults(ctx context.Context, script *fault.Script) error {
	p := r.places[0]
	stage := &fault.Stage{
		Script: script, Faults: r.scenario.Faults, Target: fault.Target{Cluster: p.cluster, Proxies: p.proxies},
	}
	stage.Start, _ = r.source.Span()
	if set, is := p.server.(*mongo.Server); is {
		stage.Target.StepDown = set.StepDown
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
			if err := r.workload.Audit(ctx, advance); err == nil || attempt == auditAttempts ||
				store.Pause(ctx, auditPause) != nil {
				return err
			}
		}
	})
}

// expectFaults has the place put proxies in front of its server, if any fault needs them.
func (p *place) expectFaults(faults []config.Fault) {
	if slices.ContainsFunc(faults, func(f config.Fault) bool { return f.Do.HitsConnections() }) {
		p.proxies = fault.NewProxies(func(address string) (string, error) {
			if p.cluster == nil {
				return address, nil
			}
			return p.cluster.Route(address)
		})
	}
}

// reachBothDatacenters opens the variants' keyspaces for each of their other users. The audit hears from both
// datacenters, and so sees what players will once hints have been handed over.
func (p *place) reachBothDatacenters(ctx context.Context) (err error) {
	open := func(datacenter int, consistency func(store.Variant) string) store.Database {
		variants := slices.Clone(p.variants)
		for i := range variants {
			variants[i].Consistency = consistency(variants[i])
		}
		server, failure := p.reach(ctx, p.spec.Datacenters()[datacenter])
		if failure == nil {
			p.others = append(p.others, server)
			failure = server.Reopen(ctx, variants)
		}
		err = cmp.Or(err, failure)
		return server
	}
	p.across.Remote = open(1, func(v store.Variant) string { return v.Consistency })
	p.across.ForJobs = open(0, func(v store.Variant) string { return cmp.Or(v.JobConsistency, v.Consistency) })
	p.across.ForAudit = open(0, func(store.Variant) string { return "EACH_QUORUM" })
	return err
}
