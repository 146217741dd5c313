package fault

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"grind/docker"
	"grind/reports/result"
	"grind/scenarios/config"
	"grind/service/store"
)

// Target is all that a fault can touch: what this run started, and nothing else.
// The scenario has been checked against it.
type Target struct {
	Cluster *docker.Cluster
	Proxies *Proxies
	// StepDown has a MongoDB primary give way, and not stand again for so many seconds.
	StepDown func(ctx context.Context, seconds int) error
}

// activeFaults counts the faults that are under way.
type activeFaults struct {
	slowing, crashes, doubles atomic.Int64 // slowing counts those that can hold a request up
	skew                      atomic.Int64 // milliseconds
	nodes, clocks             sync.Mutex   // each takes one fault at a time
}

// injectAll notes each fault in done as it happens, and then waits for the cluster to be whole.
func (s *Stage) injectAll(ctx context.Context, done []result.Fault) error {
	group, injecting := errgroup.WithContext(ctx)
	for i, f := range s.Faults {
		group.Go(func() error {
			if err := s.inject(injecting, f, &done[i]); err != nil {
				return fmt.Errorf("the fault %s: %w", f.Do, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil || s.Target.Cluster == nil {
		return err
	}
	return s.Target.Cluster.AwaitWhole(ctx)
}

func (s *Stage) inject(ctx context.Context, f config.Fault, done *result.Fault) error {
	if err := s.until(ctx, s.Script.reaches(s.Start.Add(*f.At))); err != nil {
		return err
	}
	if f.Do.HitsNode() || f.Do == config.Partition {
		s.active.nodes.Lock()
		defer s.active.nodes.Unlock()
		if err := s.Target.Cluster.Revive(ctx); err != nil {
			return err
		}
	} else if f.Do == config.Skew {
		s.active.clocks.Lock()
		defer s.active.clocks.Unlock()
	}
	if f.Do != config.CrashJob && f.Do != config.DoubleJob && f.Do != config.Skew {
		s.active.slowing.Add(1)
		defer s.active.slowing.Add(-1)
	}
	began := s.elapsed()
	undo, err := s.begin(ctx, f)
	if err != nil {
		return err
	}
	// It is undone even after an interrupt, since clean-up may need the node or the connection.
	err = cmp.Or(store.Pause(ctx, f.Lasts.Std()), undo(context.WithoutCancel(ctx)))
	*done = result.Fault{
		Kind: string(f.Do), Node: int64(f.Node), At: s.Script.timeAt(began), Began: began.Seconds(),
		Ended: s.elapsed().Seconds(),
	}
	return err
}

func (s *Stage) begin(ctx context.Context, f config.Fault) (undo func(context.Context) error, _ error) {
	t, node := s.Target, int(f.Node)-1
	count := func(counter *atomic.Int64, by int64) (func(context.Context) error, error) {
		counter.Add(by)
		return func(context.Context) error { counter.Add(-by); return nil }, nil
	}
	switch f.Do {
	case config.Kill, config.Restart:
		return t.Cluster.Stop(ctx, node, f.Do == config.Restart)
	case config.Pause:
		return t.Cluster.Pause(ctx, node)
	case config.Partition:
		return t.Cluster.CutLink(ctx)
	case config.Election:
		return func(context.Context) error { return nil }, t.StepDown(ctx, int(f.Lasts.Std().Seconds()))
	case config.CrashJob:
		return count(&s.active.crashes, 1)
	case config.DoubleJob:
		return count(&s.active.doubles, 1)
	case config.Skew:
		return count(&s.active.skew, int64(f.By))
	default:
		only := ""
		if node >= 0 {
			only = t.Cluster.URL().Hosts[node]
		}
		return t.Proxies.addToxic(f, only)
	}
}
