package sim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"grind/reports"
	"grind/scenarios"
	"grind/sim/traffic"
	"grind/units"
)

func TestTimeOnTheNetworkDoesNotMakeAnExportLate(t *testing.T) {
	var export strings.Builder
	export.WriteString("player,mini,amount,occurred_at,delivered_at\n")
	for i := range 100 {
		at := traffic.Start.Add(units.Duration(i) * units.Minute)
		delay := 50 * units.Millisecond
		if i < 3 {
			delay = []units.Duration{units.Second, units.Minute, 2 * units.Hour}[i]
		}
		fmt.Fprintf(&export, "p%d,Imp,1,%s,%s\n", i%5, at, at.Add(delay))
	}
	path := filepath.Join(t.TempDir(), "export.csv")
	must(t, os.WriteFile(path, []byte(export.String()), 0o600))
	s, err := scenarios.Load(scenarios.Default, scenarios.Overrides{Store: scenarios.Memory, Events: path})
	must(t, err)
	r, _ := run(t, s)

	const want = "3% arrived 1s or more late and 0% were delivered again. Delays are 50ms at p50, 50ms at p90, " +
		"1m at p99 and at most 2h."
	if got := reports.TrafficSummary(r.Traffic); r.Traffic.Late != 3 || r.Traffic.Lateness.Buckets[0].Events != 1 ||
		!strings.Contains(got, want) {
		t.Errorf("%s\n%+v", got, r.Traffic)
	}
	// A baseline of 0.4.0 counts every delay.
	if old := r.Traffic.Comparable(); old.Late != 100 || old.Lateness.Buckets[0].Events != 98 || old.Lateness.P50 != 0 {
		t.Errorf("%+v", old)
	}
}

func TestAMessageThatAScenarioDelaysIsLateHoweverBriefly(t *testing.T) {
	s, err := scenarios.Load(scenarios.Default, scenarios.Overrides{
		Store: scenarios.Memory, Players: new(units.Count(10)), Weeks: new(units.Count(1)),
	})
	must(t, err)
	s.Traffic.Delivery.Late = 1
	s.Traffic.Delivery.Min = 10 * units.Millisecond
	s.Traffic.Delivery.Max = 500 * units.Millisecond
	r, _ := run(t, s)
	if got := r.Traffic; got.Late != got.Entries || got.Lateness.Buckets[0].Events != got.Entries ||
		got.Lateness.Brief != 0 {
		t.Errorf("%+v", got)
	}
}
