package profilesim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"grind/service/meter"
	"grind/service/profile"
	"grind/service/store/memory"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// census is what playing every player through a design on the memory store finds.
type census struct {
	mu    sync.Mutex
	ages  []ageCensus
	audit findings
}

// ageCensus holds only sums and extremes, so the number of workers makes no difference to it.
type ageCensus struct {
	reads   [kindsOfRead]workload.Costs
	writes  workload.Costs
	largest profile.List
	bytes   int // of that list's document, or of its largest record

	refused      int64
	firstRefusal units.Time
}

func (c *ageCensus) merge(other *ageCensus) {
	for kind := range c.reads {
		c.reads[kind].Merge(other.reads[kind])
	}
	c.writes.Merge(other.writes)
	if cmp.Or(cmp.Compare(other.bytes, c.bytes), strings.Compare(c.largest.Player, other.largest.Player)) > 0 {
		c.largest, c.bytes = other.largest, other.bytes
	}
	if other.refused > 0 && (c.refused == 0 || other.firstRefusal < c.firstRefusal) {
		c.firstRefusal = other.firstRefusal
	}
	c.refused += other.refused
}

func subjectOf(list profile.List) string { return fmt.Sprintf("%s %s", list.Kind, list.Name) }

// actions may reuse buffer.
func (w *Workload) actions(player int, history []traffic.Delivery, buffer []traffic.Action) []traffic.Action {
	name := w.source.Name(player)
	all := slices.Grow(buffer[:0], len(history))
	for i := range history {
		all = append(all, w.source.Action(name, &history[i].Event))
	}
	return all
}

// eachPlayer lends do every player's deliveries before until, with what each of them does.
func (w *Workload) eachPlayer(
	ctx context.Context, workers int, until units.Time, advance progress.Advance,
	do func(ctx context.Context, worker int, p *played) error,
) error {
	buffers := make([][]traffic.Action, workers)
	return workload.EachHistory(ctx, workers, w.source, until,
		func(ctx context.Context, worker, player int, history []traffic.Delivery) error {
			defer advance(1)
			buffers[worker] = w.actions(player, history, buffers[worker])
			return do(ctx, worker, &played{player, w.source.Name(player), history, buffers[worker]})
		})
}

// played is one player's traffic.
type played struct {
	player  int
	name    string
	history []traffic.Delivery
	actions []traffic.Action
}

// between makes the deliveries with from <= At < to, and counts them.
func (p *played) between(ctx context.Context, s profile.Service, from, to units.Time, c *ageCensus) error {
	for i := len(traffic.Before(p.history, from)); i < len(p.history) && p.history[i].At < to; i++ {
		refused, err := act(ctx, s, p.name, &p.actions[i])
		if err != nil {
			return err
		}
		c.writes.Count++
		if refused {
			c.refused++
			c.firstRefusal = cmp.Or(c.firstRefusal, p.history[i].At)
		}
	}
	return nil
}

// Simulate plays every player through each design on the memory store, counting documents and auditing answers.
func (w *Workload) Simulate(ctx context.Context, advance progress.Advance) error {
	arrivals := make([]*workload.Arrivals, workload.Workers())
	for i := range arrivals {
		arrivals[i] = workload.NewArrivals()
	}
	err := w.eachPlayer(ctx, len(arrivals), units.Forever, advance,
		func(ctx context.Context, worker int, p *played) (err error) {
			arrivals[worker].Add(p.history)
			truth := oracle.ProfileAfter(p.actions)
			for layout, c := range w.censuses {
				err = cmp.Or(err, w.survey(ctx, layout, c, p, truth))
			}
			return err
		})
	w.arrivals = workload.NewArrivals()
	for _, part := range arrivals {
		w.arrivals.Merge(part)
	}
	return err
}

func (w *Workload) survey(
	ctx context.Context, layout profile.Layout, all *census, p *played, truth oracle.Profile,
) error {
	var documents memory.Profiles
	var c ageCensus
	metered := &profile.Meter{Store: &documents}
	service := profile.NewService(layout, metered)
	from := units.Beginning
	for age, end := range w.AgeEnds {
		metered.Usage = &c.writes.Usage
		c.reads = [kindsOfRead]workload.Costs{}
		if err := p.between(ctx, service, from, end, &c); err != nil {
			return err
		}
		for _, list := range documents.Lists() {
			if list.Bytes > c.bytes {
				c.largest, c.bytes = list.List, list.Bytes
			}
		}
		costs := map[profile.List]*meter.Usage{} // each read is made once, since nothing changes between them
		for _, d := range traffic.Between(p.history, end.Add(-units.Day), end) {
			for kind := 0; kind < kindsOfRead && w.IsCounted(d.ID, d.At, age); kind++ {
				about := &traffic.Addressed{Delivery: d, Player: p.player}
				list := w.listRead(about, kind)
				if costs[list] == nil {
					metered.Usage = &meter.Usage{}
					if _, err := w.read(ctx, service, about, kind); err != nil {
						return err
					}
					costs[list] = metered.Usage
				}
				c.reads[kind].Note(*costs[list], 0)
			}
		}
		all.mu.Lock()
		all.ages[age].merge(&c)
		all.mu.Unlock()
		from = end
	}
	service = profile.NewService(layout, &documents)
	if err := p.between(ctx, service, from, units.Forever, &c); err != nil {
		return err
	}
	return check(ctx, &all.audit, service, layout, p.name, truth)
}
