package xpsim

import (
	"context"
	"slices"

	"grind/service/meter"
	"grind/service/xp"
	"grind/sim/traffic"
	"grind/units"
)

// costs is what a playback's requests cost, by what they were for.
type costs struct {
	Write, Job, Migration meter.Usage
	Writes, JobVisits     int64
}

func (c *costs) add(other *costs) {
	c.Write.Add(other.Write)
	c.Job.Add(other.Job)
	c.Migration.Add(other.Migration)
	c.Writes += other.Writes
	c.JobVisits += other.JobVisits
}

// playback runs one player's history through one variant in logical time. At any one moment a curve change comes
// first, then the job, then deliveries. It can be started again for the next player.
type playback struct {
	variant *variant
	account xp.Account
	design  xp.Design
	pending []traffic.Delivery
	// jobsDue is this player's entries on the job's work list, earliest first. A run of the job that is not on it
	// would find nothing to do.
	jobsDue  []units.Time
	changeAt units.Time
	now      units.Time
	clock    xp.Clock

	meter xp.Meter
	costs costs
}

func newPlayback() *playback {
	p := &playback{}
	p.clock = func() units.Time { return p.now }
	return p
}

func (p *playback) start(v *variant, account xp.Account, history []traffic.Delivery) {
	p.variant = v
	p.account = account
	p.design = v.design
	p.pending = history
	p.jobsDue = p.jobsDue[:0]
	p.changeAt = v.changeAt
	p.costs = costs{}
}

// startMetered is start, with costs counted.
func (p *playback) startMetered(v *variant, account xp.Account, history []traffic.Delivery) {
	p.meter.Account = account
	p.start(v, &p.meter, history)
}

// advance plays everything before until.
func (p *playback) advance(ctx context.Context, until units.Time) (err error) {
	for err == nil {
		nextJob, nextDelivery := units.Forever, units.Forever
		if len(p.jobsDue) > 0 {
			nextJob = p.jobsDue[0]
		}
		if len(p.pending) > 0 {
			nextDelivery = p.pending[0].At
		}
		p.now = min(p.changeAt, nextJob, nextDelivery)
		switch {
		case p.now >= until:
			return nil
		case p.now == p.changeAt:
			err = p.changeCurve(ctx)
		case p.now == nextJob:
			err = p.runJob(ctx)
		default:
			err = p.deliver(ctx)
		}
	}
	return err
}

func (p *playback) changeCurve(ctx context.Context) error {
	p.design = p.variant.changedDesign
	p.changeAt = units.Forever
	if migrator, ok := p.design.(xp.Migrator); ok {
		p.meter.Usage = &p.costs.Migration
		return migrator.Migrate(ctx, p.account, p.variant.settings.Curve)
	}
	return nil
}

func (p *playback) runJob(ctx context.Context) error {
	p.jobsDue = slices.Delete(p.jobsDue, 0, 1)
	p.costs.JobVisits++
	p.meter.Usage = &p.costs.Job
	return p.variant.roller.Roll(ctx, p.account, p.now)
}

// deliver plays the next delivery, with any that race against it.
func (p *playback) deliver(ctx context.Context) error {
	together := p.pending[:p.variant.overlapping(p.pending)]
	p.pending = p.pending[len(together):]
	for i := range together {
		if p.variant.roller != nil {
			p.enlist(p.variant.roller.RollDue(xp.Grant(together[i].Event), p.now))
		}
		p.costs.Writes++
		if p.costs.Writes%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	p.meter.Usage = &p.costs.Write
	if len(together) > 1 {
		return race(ctx, p.design, p.account, together, p.clock)
	}
	return p.design.Write(ctx, p.account, xp.Grant(together[0].Event), p.clock)
}

func (p *playback) enlist(due units.Time) {
	if n := len(p.jobsDue); n > 0 && p.jobsDue[n-1] == due {
		return
	}
	if i, listed := slices.BinarySearch(p.jobsDue, due); !listed {
		p.jobsDue = slices.Insert(p.jobsDue, i, due)
	}
}

// read returns what the player sees now. A metered playback adds the cost to usage.
func (p *playback) read(ctx context.Context, usage *meter.Usage) (xp.Totals, error) {
	p.meter.Usage = usage
	return p.design.Read(ctx, p.account)
}

// readAt plays everything before t and then reads, at no cost.
func (p *playback) readAt(ctx context.Context, t units.Time) (xp.Totals, error) {
	if err := p.advance(ctx, t); err != nil {
		return nil, err
	}
	return p.read(ctx, new(meter.Usage))
}
