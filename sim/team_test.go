package sim_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"

	"grind/reports/result"
	"grind/scenarios"
	"grind/sim"
	"grind/sim/load"
	"grind/sim/workers/teamtest"
	"grind/units"
)

// onWorkers returns the result of a team, and every timed read of every worker.
func onWorkers(t *testing.T, s *scenarios.Scenario, workers int) (*result.Result, *hdrhistogram.Histogram) {
	reads := load.NewTally().Lateness
	r, err := teamtest.Team{Workers: workers, Overhear: func(about string, message []byte) {
		var sent load.Tally
		if about == "played" && gob.NewDecoder(bytes.NewReader(message)).Decode(&sent) == nil {
			reads.Merge(sent.Kinds[load.Read].Latency)
		}
	}}.Run(t, s)
	must(t, err)
	return r, reads
}

// asSent returns a scenario as a worker reads it, and the text that carried it.
func asSent(t *testing.T, s *scenarios.Scenario) (*scenarios.Scenario, string) {
	assigned, err := teamtest.Assign(t, s, 1)
	must(t, err)
	sent, err := assigned.Unpack()
	must(t, err)
	return sent, asJSON(assigned)
}

func asJSON(figures ...any) string {
	text, _ := json.Marshal(figures)
	return string(text)
}

func TestWorkersFindWhatOneProcessDoes(t *testing.T) {
	for _, name := range []string{"xp-designs", "xp-grace", "xp-curve-change", "leaderboards"} {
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
		sent, _ := asSent(t, s)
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
		_, secret := asSent(t, s)
		if strings.Contains(secret, "of-production") != sent {
			t.Errorf("with %s: %s", password, secret)
		}
	}
}

func TestSimDoesNotDependOnKubernetes(t *testing.T) {
	for importer, wanted := range map[string]bool{"grind/sim": false, "grind/sim/workers": true} {
		packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", importer).Output()
		must(t, err)
		if bytes.Contains(packages, []byte("k8s.io/")) != wanted {
			t.Errorf("%s: depending on k8s.io should be %t", importer, wanted)
		}
	}
}
