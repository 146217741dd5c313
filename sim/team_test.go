package sim_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/sync/errgroup"

	"grind/reports/result"
	"grind/scenarios"
	"grind/sim"
	"grind/sim/load"
	"grind/units"
)

// seat is a worker's place in a team of goroutines.
type seat struct {
	index    int
	up, down []chan []byte
	// reads takes, on the leader, every timed read of every worker.
	reads *hdrhistogram.Histogram
}

func (*seat) Fail(error)      {}
func (*seat) Creating() error { return nil }
func (*seat) Dropped(error)   {}

func (s *seat) Barrier(
	ctx context.Context, about string, message []byte, lead func([][]byte) ([]byte, error),
) ([]byte, error) {
	receive := func(from chan []byte) []byte {
		select {
		case message := <-from:
			return message
		case <-ctx.Done():
			return nil
		}
	}
	s.up[s.index] <- message
	if s.index == 0 {
		var all [][]byte
		for _, up := range s.up {
			all = append(all, receive(up))
			var sent load.Tally
			if about == "played" && gob.NewDecoder(bytes.NewReader(all[len(all)-1])).Decode(&sent) == nil {
				s.reads.Merge(sent.Kinds[load.Read].Latency)
			}
		}
		answer, err := lead(all)
		if err != nil {
			return nil, err
		}
		for _, down := range s.down {
			down <- answer
		}
	}
	return receive(s.down[s.index]), ctx.Err()
}

func onWorkers(t *testing.T, s *scenarios.Scenario, workers int) (*result.Result, *hdrhistogram.Histogram) {
	first := seat{reads: load.NewTally().Lateness}
	for range workers {
		first.up = append(first.up, make(chan []byte, 1))
		first.down = append(first.down, make(chan []byte, 1))
	}
	results := make([]*result.Result, workers)
	group, ctx := errgroup.WithContext(t.Context())
	for i := range workers {
		sent, err := sim.Sent(s)
		must(t, err)
		group.Go(func() (err error) {
			results[i], err = sim.Run(ctx, sent,
				sim.AsWorker(&seat{i, first.up, first.down, first.reads}, i, len(first.up), "grind_team"))
			return err
		})
	}
	must(t, group.Wait())
	return results[0], first.reads
}

func asJSON(figures ...any) string {
	text, _ := json.Marshal(figures)
	return string(text)
}

func TestWorkersFindWhatOneProcessDoes(t *testing.T) {
	for _, name := range []string{"xp-designs", "xp-grace", "xp-curve-change"} {
		s := builtin(t, name, scenarios.Memory, 203, 2)
		one, _ := run(t, s)
		four, _ := onWorkers(t, s, 4)
		for _, r := range []*result.Result{one, four} {
			for i := range r.Variants {
				r.Variants[i].Loaded.Seconds = 0
			}
		}
		if a, b := asJSON(one.Traffic, one.CurveChange, one.Variants),
			asJSON(four.Traffic, four.CurveChange, four.Variants); a != b {
			t.Errorf("%s\none:  %s\nfour: %s", name, a, b)
		}
	}
}

func TestWorkersPoolEverySampleOfADesignOfYourOwn(t *testing.T) {
	service := &ledger{shown: func(e entry) bool { return int(e.Amount)%100 != 0 }}
	s, err := own(t, service.start(t), "ages: [1], duration: 100ms", "ages: [], duration: 600ms", "weeks: 6",
		"weeks: 2")
	must(t, err)
	one, err := sim.Run(t.Context(), s, sim.Options{})
	must(t, err)
	three, reads := onWorkers(t, s, 3)
	a, b := one.Variants[0], three.Variants[0]
	if asJSON(one.Traffic, a.Audit.OwnAudit, a.Loaded.Entries) != asJSON(three.Traffic, b.Audit.OwnAudit,
		b.Loaded.Entries) || b.Audit.PlayersWrong == 0 ||
		b.Audit.PlayersChecked != 40 || a.Audit.Examples[0].Player != b.Audit.Examples[0].Player {
		t.Errorf("one:   %s\nthree: %s", asJSON(a.Audit), asJSON(b.Audit))
	}
	if *b.Read.Latency != *result.LatencyOf(reads) || b.Read.Count != reads.TotalCount() ||
		b.Read.Count+b.Write.Count+b.Load.Unsent != 600 || b.Load.Seconds > three.Seconds {
		t.Errorf("%+v and %+v, from %+v", b.Read, b.Load, result.LatencyOf(reads))
	}
}

func TestWorkersSearchTogether(t *testing.T) {
	s, err := own(t, new(ledger).start(t), "ages: [1]", "ages: []", "weeks: 6", "weeks: 1", "expect:",
		"saturation: {goal: p99=10ms, step: 100ms, max_rate: 1200}\nexpect:")
	must(t, err)
	s.Measure.Duration = 20 * units.Millisecond
	r, _ := onWorkers(t, s, 2)
	v := r.Variants[0]
	if first := v.Saturation.Trials[0]; v.Audit.PlayersWrong > 0 || first.Errors > 0 ||
		int(first.Achieved*first.Seconds+0.5)+int(first.Unsent) != 330 {
		t.Errorf("%+v", v.Saturation)
	}
}

func TestEveryScenarioReachesAWorkerAsItIs(t *testing.T) {
	t.Setenv("TOKEN", "open-sesame")
	examples, _ := filepath.Glob("../docs/examples/*.yaml")
	for _, name := range slices.Concat(scenarios.BuiltinNames(), examples) {
		s, err := scenarios.Load(name, scenarios.Overrides{})
		must(t, err)
		sent, err := sim.Sent(s)
		must(t, err)
		must(t, scenarios.Resolve(sent))
		if asJSON(s) != asJSON(sent) {
			t.Errorf("%s\nbecame %s", asJSON(s), asJSON(sent))
		}
	}
}

func TestWorkersGetOnlyTheVariablesThatTheScenarioNames(t *testing.T) {
	t.Setenv("GRIND_PASSWORD", "of-production")
	for password, sent := range map[string]bool{"typed": false, "${GRIND_PASSWORD}": true} {
		s, err := scenarios.Load("xp-rollups", scenarios.Overrides{Store: "cql://player:" + password + "@127.0.0.1:1"})
		must(t, err)
		secret, err := sim.Secret(s)
		must(t, err)
		if strings.Contains(secret, "of-production") != sent {
			t.Errorf("with %s: %s", password, secret)
		}
	}
}
