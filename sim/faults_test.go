package sim_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"grind/input"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/sim"
)

func withFaults(t *testing.T, text string) (*scenarios.Scenario, error) {
	path := filepath.Join(t.TempDir(), "faults.yaml")
	must(t, os.WriteFile(path, []byte(text+"\ntraffic: {players: 30, weeks: 1, per_week: 50}\nvariants: [{design: "+
		"rollup-safe}]\nmeasure: {rate: 2000, reads_per_write: 1}"), 0o600))
	return scenarios.Load(path, scenarios.Overrides{})
}

func TestRollupSafeSurvivesItsJobButNotASkewBeyondItsGrace(t *testing.T) {
	const survivable = "{do: crash-job, at: 0s, lasts: 700ms}, {do: double-job, at: 3d, lasts: 700ms}, " +
		"{do: skew, at: 0s, lasts: 1s}"
	for faults, wrong := range map[string]bool{
		survivable: false,
		"{do: skew, by: 30d, at: 0s, lasts: 1500ms}": true,
	} {
		s, err := withFaults(t, "faults: ["+faults+"]")
		must(t, err)
		s.Traffic.Delivery.Late = 0.2
		r, err := sim.Run(t.Context(), s, sim.Options{Scratch: scratch(t)})
		must(t, err)
		v := r.Variants[0]
		if (v.Audit.PlayersWrong > 0) != wrong || v.Loaded.Entries != r.Traffic.Entries ||
			!wrong && v.UnderFaults.JobVisitsFailed == 0 || len(r.Faults) != len(s.Faults) {
			t.Errorf("%s: %+v, %d visits failed", faults, v.Audit, v.UnderFaults.JobVisitsFailed)
		}
	}
}

func TestAFaultThatIsNotGrindsToDoIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"store: cql://127.0.0.1:1\nfaults: [{do: kill}]": ":2: faults.0.do: cannot be kill: " +
			"grind did not start",
		"store: mongodb://127.0.0.1:1\nfaults: [{do: election}]":   "grind did not start",
		"store: cql://127.0.0.1:1\nfaults: [{do: reset, node: 1}]": "names a node that grind did not start",
		"store: cassandra\nfaults: [{do: pause, node: 2}]": "names a node that grind did not start: " +
			"it starts 1",
		"store: cassandra\nfaults: [{do: partition}]":                   "datacenters: 2",
		"store: cassandra\nfaults: [{do: kil}]":                         `did you mean "kill"`,
		"store: cassandra\nfaults: [{do: kill, at: 2w}]":                "faults.0.at",
		"store: cassandra\noptions: {datacenters: 2}":                   "in a scenario with faults",
		"faults: [{do: delay}]":                                         "no connections",
		"faults: [{do: delay, optional: true}]":                         "none can be done",
		"store: memory\nfaults: [{do: skew}]":                           "is not timed",
		"store: mongo\noptions: {datacenters: 2}\nfaults: [{do: kill}]": "only cassandra in two datacenters",
	} {
		if _, err := withFaults(t, text); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAScheduleComesFromTheSeed(t *testing.T) {
	schedule := func(seed string) []config.Fault {
		s, err := withFaults(t,
			"store: cassandra\noptions: {nodes: 3}\nfaults: [{do: any}, {do: any}, {do: any}]\nseed: "+seed)
		must(t, err)
		first := append([]config.Fault{}, s.Faults...)
		must(t, scenarios.Resolve(s))
		if !cmp.Equal(first, s.Faults) {
			t.Errorf("%+v became %+v", first, s.Faults)
		}
		return first
	}
	if one, again, other := schedule("1"), schedule("1"), schedule("2"); !cmp.Equal(one, again) ||
		cmp.Equal(one, other) {
		t.Errorf("%+v, %+v and %+v", one, again, other)
	}
}
