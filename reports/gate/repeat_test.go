package gate_test

import (
	"flag"
	"strings"
	"testing"

	"grind/reports/gate/gatetest"
	"grind/sim"
)

var repeats = flag.Int("gate-runs", 0, "how many runs of each scenario BenchmarkSameCode gates")

// BenchmarkSameCode counts how often the default gate passes a run of the very code that made its baseline.
func BenchmarkSameCode(b *testing.B) {
	if *repeats == 0 {
		b.Skip("give -gate-runs")
	}
	_, url := startWallet(b)
	const measure = "measure: {ages: [], duration: 25ms}\n"
	for _, c := range []struct{ name, scenario string }{
		{"xp", measure + "traffic: {players: 100, weeks: 3, races: 5%, delivery: {late: 1%, duplicates: 1%}}\n" +
			"variants: [{design: rollup}, {design: rollup-safe}, {design: in-place}]"},
		{"leaderboards", measure + boardTraffic + "variants: [{design: replace}, {design: best-safe}]"},
		{"profiles", measure + profileTraffic + "variants: [{design: nested}, {design: normalized}]"},
		{"service-with-races", strings.Replace(walletScenario(url), "players: 30,", "players: 30, races: 3%,", 1) +
			"\nvariants: [{name: sound, " + walletSteps("sound") + "}, {name: racy, " + walletSteps("racy") + "}]"},
	} {
		b.Run(c.name, func(b *testing.B) { gatetest.Repeat(b, c.scenario, *repeats, sim.Options{}) })
	}
}
