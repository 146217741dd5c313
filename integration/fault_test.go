//go:build databases

package integration

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"grind/docker"
	"grind/reports"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/cql"
	"grind/sim"
	"grind/units"
)

var (
	schedules     = flag.Int("schedules", 1, "how many seeded schedules of faults to play on each store")
	firstSchedule = flag.Uint64("first-schedule", 1, "the seed of the first")
)

// briefly is a built-in at about ten seconds, with other faults. MongoDB loses only one reply on each connection, so
// for a counter's to be among them, a delay must first have the driver open many.
func briefly(t *testing.T, name, where string, seed uint64, faults ...config.FaultKind) *scenarios.Scenario {
	players := map[string]units.Count{"xp-faults": 8, "leaderboard-faults": 40}[name]
	s, err := scenarios.Load(name, scenarios.Overrides{
		Store: where, Players: &players, Seed: &seed, Rate: new(units.Count(100)),
	})
	must(t, err)
	s.Faults = nil
	for _, kind := range faults {
		s.Faults = append(s.Faults, config.Fault{Do: kind})
	}
	return s
}

// playFaults checks what must hold whatever has gone wrong.
func playFaults(t *testing.T, s *scenarios.Scenario, options sim.Options) *result.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), s, options)
	must(t, err)
	for _, v := range r.Variants {
		checkAnswers(t, &v)
		if v.Loaded.Entries != r.Traffic.Entries || v.Audit.PlayersChecked != r.Traffic.Players ||
			len(r.Faults) != len(s.Faults) {
			t.Errorf("%s: %+v of %d entries, and %d faults", v.Name, v.Loaded, r.Traffic.Entries, len(r.Faults))
		}
		if xp := v.Audit.XPAudit; xp != nil && xp.XPExtra > slices.Max(s.Traffic.Amounts)*v.UnderFaults.Redeliveries {
			t.Errorf("%s has %d XP extra, from only %d redeliveries", v.Name, xp.XPExtra, v.UnderFaults.Redeliveries)
		}
	}
	if slices.ContainsFunc(r.Thresholds, func(v result.Verdict) bool { return v.Outcome != result.Passed }) {
		t.Errorf("seed %d, %+v: %s %q", s.Seed, r.Faults, reports.Finding(r), reports.Verdicts(r))
	}
	return r
}

func TestTheSafeDesignsSurviveFaultsOnThreeNodes(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		spec := specOf(name)
		spec.Nodes = 3
		on := sim.Options{Cluster: startOwn(t, spec)}
		caught := 0
		hasThreeCopies(t, name, on)
		if name == store.Mongo { // a node that ends by itself is started again
			_, err := on.Cluster.Stop(t.Context(), 2, false)
			must(t, cmp.Or(err, on.Cluster.AwaitWhole(t.Context())))
		}
		t.Parallel() // the rest mostly waits
		hard := config.Pause
		if name == store.Mongo {
			hard = config.Election
		}
		s := briefly(t, "xp-faults", string(name), 1, config.Delay, config.LoseReplies, hard, config.Kill)
		s.Faults[0].At, s.Faults[0].Lasts = new(units.Hour), 1500*units.Millisecond
		r := playFaults(t, s, on)
		if counter := r.Find("counter"); counter.Audit.XPExtra == 0 || counter.UnderFaults.Redeliveries == 0 ||
			counter.Audit.Examples[0].Cause != result.Retried {
			t.Errorf("counter: %+v", counter.Audit)
		}
		for n := range uint64(*schedules) {
			seed := *firstSchedule + n
			builtIn := "xp-faults"
			if *schedules == 1 || *onBoards {
				builtIn = "leaderboard-faults"
			}
			r := playFaults(t, briefly(t, builtIn, string(name), seed, "any", "any", "any"), on)
			if counter := r.Find("counter"); counter != nil && counter.Audit.PlayersWrong > 0 {
				caught++
			}
			var kinds []string
			for _, f := range r.Faults {
				kinds = append(kinds, f.Kind)
			}
			t.Logf("seed %d, %s: %s (counter caught in %d)", seed, kinds, reports.Finding(r), caught)
		}
		if *schedules >= 10 && !*onBoards && caught == 0 {
			t.Error("counter was never caught")
		}
		dropsWithANodeDown(t, on.Cluster)
	})
}

// dropsWithANodeDown leaves it down. The time allowed is less than the CQL driver would wait for that node after one
// statement.
func dropsWithANodeDown(t *testing.T, cluster *docker.Cluster) {
	if cluster.URL().Scheme != "cql" {
		return
	}
	before := namespaces(t, cluster)
	s := create(t, cluster, store.Holding(ledgerOnly), store.Holding(ledgerOnly))
	_, err := cluster.Stop(t.Context(), 2, false)
	must(t, err)
	eventually(t, "the driver to miss the node", func() bool { return s.(*cql.Server).Nodes() == 2 })
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second)
	defer cancel()
	must(t, s.Drop(ctx))
	eventually(t, "both keyspaces to go", func() bool { return slices.Equal(before, namespaces(t, cluster)) })
}

var onBoards = flag.Bool("leaderboards", false, "play those schedules with leaderboards, and not XP")

func TestByURLOnlyConnectionsAreTouched(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		cluster := sharedCluster(t, name)
		before := namespaces(t, cluster)
		s := briefly(t, "xp-faults", urlOf(cluster), 1, config.Delay, config.LoseReplies, config.Reset)
		for i := range s.Faults {
			s.Faults[i].Lasts = units.Second
		}
		r := playFaults(t, s, sim.Options{})
		ledger := r.Find("ledger").UnderFaults
		during := func(fault int) (slowest float64, errors int64) {
			for _, p := range ledger.Timeline {
				if f := r.Faults[fault]; p.At+1 > f.Began && p.At < f.Ended {
					errors += p.Errors
					if p.P99 != nil {
						slowest = max(slowest, *p.P99)
					}
				}
			}
			return slowest, errors
		}
		delayed, _ := during(0)
		_, lost := during(1)
		_, reset := during(2)
		var page bytes.Buffer
		must(t, reports.HTML(&page, r))
		if delayed < 200 || reset == 0 || lost == 0 || r.Find("counter").Audit.XPExtra == 0 ||
			!strings.Contains(page.String(), `id="timeline"`) || !slices.Equal(before, namespaces(t, cluster)) {
			t.Errorf("a delay gave %g ms, resets %d errors, and lost replies %d: %s", delayed, reset, lost,
				reports.Finding(r))
		}
	})
}

func TestTwoDatacentersLoseEachOtherAtAMinuteToMidnight(t *testing.T) {
	leavesNothing(t)
	s, err := scenarios.Load("xp-partition", scenarios.Overrides{Players: new(units.Count(40))})
	must(t, err)
	s.Faults[0].Lasts = 8 * units.Second
	r := playFaults(t, s, sim.Options{})
	if safe := r.Find("rollup-safe"); r.Find("rollup").Audit.XPLost == 0 ||
		r.Find("rollup-safe-local").Audit.XPLost == 0 || safe.UnderFaults.JobVisitsFailed == 0 {
		t.Error(reports.Finding(r), fmt.Sprint(safe.UnderFaults.JobVisitsFailed, " of its job's visits failed"))
	}
}
