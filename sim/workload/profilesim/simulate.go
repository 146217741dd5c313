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

// simStats is what playing every player through a design on the memory store finds. Workers send its exported fields.
type simStats struct {
	mu    sync.Mutex
	Ages  []ageStats
	Audit findings
}

// ageStats holds only sums and extremes, so the number of workers makes no difference to it.
type ageStats struct {
	Reads   [kindsOfRead]workload.Costs
	Writes  workload.Costs
	Largest profile.List
	Bytes   int // of that list's document, or of its largest record

	Refused      int64
	FirstRefusal units.Time
}

func (c *ageStats) merge(other *ageStats) {
	for kind := range c.Reads {
		c.Reads[kind].Merge(other.Reads[kind])
	}
	c.Writes.Merge(other.Writes)
	if cmp.Or(cmp.Compare(other.Bytes, c.Bytes), strings.Compare(c.Largest.Player, other.Largest.Player)) > 0 {
		c.Largest, c.Bytes = other.Largest, other.Bytes
	}
	if other.Refused > 0 && (c.Refused == 0 || other.FirstRefusal < c.FirstRefusal) {
		c.FirstRefusal = other.FirstRefusal
	}
	c.Refused += other.Refused
}

func subjectOf(list profile.List) string { return fmt.Sprintf("%s %s", list.Kind, list.Name) }

// actions returns what each of a player's deliveries does. It may reuse buffer.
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
func (p *played) between(ctx context.Context, s profile.Service, from, to units.Time, c *ageStats) error {
	for i := len(traffic.Before(p.history, from)); i < len(p.history) && p.history[i].At < to; i++ {
		refused, err := act(ctx, s, p.name, &p.actions[i])
		if err != nil {
			return err
		}
		c.Writes.Count++
		if refused {
			c.Refused++
			c.FirstRefusal = cmp.Or(c.FirstRefusal, p.history[i].At)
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
			for layout, c := range w.simulated {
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
	ctx context.Context, layout profile.Layout, all *simStats, p *played, truth oracle.Profile,
) error {
	var documents memory.Profiles
	var c ageStats
	metered := &profile.Meter{Store: &documents}
	service := profile.NewService(layout, metered)
	from := units.Beginning
	for age, end := range w.AgeEnds {
		metered.Usage = &c.Writes.Usage
		c.Reads = [kindsOfRead]workload.Costs{}
		if err := p.between(ctx, service, from, end, &c); err != nil {
			return err
		}
		for _, list := range documents.Lists() {
			if list.Bytes > c.Bytes {
				c.Largest, c.Bytes = list.List, list.Bytes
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
				c.Reads[kind].Note(*costs[list], 0)
			}
		}
		all.mu.Lock()
		all.Ages[age].merge(&c)
		all.mu.Unlock()
		from = end
	}
	service = profile.NewService(layout, &documents)
	if err := p.between(ctx, service, from, units.Forever, &c); err != nil {
		return err
	}
	return check(ctx, &all.Audit, service, layout, p.name, truth)
}
