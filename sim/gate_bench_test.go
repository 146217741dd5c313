package sim_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"grind/reports"
	"grind/reports/compare"
	"grind/reports/gate"
	"grind/reports/result"
	"grind/reports/threshold"
	"grind/scenarios"
	"grind/sim"
	"grind/sim/load"
	"grind/units"
)

var (
	gateRuns = flag.Int("gate-runs", 0, "how many pairs of runs BenchmarkGate makes")
	gateKeep = flag.String("gate-keep", "", "a folder for those runs, where any that are there already are used again")
)

// slowed makes each operation take a quarter longer.
type slowed struct{ load.Turn }

func (s slowed) Do(ctx context.Context, op int) error {
	began := time.Now()
	err := s.Turn.Do(ctx, op)
	for until := time.Now().Add(time.Since(began) / 4); time.Now().Before(until); { //nolint:revive // it spins
	}
	return err
}

// BenchmarkGateChild is each process that BenchmarkGate starts.
func BenchmarkGateChild(b *testing.B) {
	switch role := os.Getenv("GATE_ROLE"); role {
	case "":
		b.Skip("BenchmarkGate starts it")
	case "neighbour": // in bursts, it keeps its core and the shared cache busy
		memory := make([]byte, 256<<20)
		random := rand.New(rand.NewPCG(1, 1))
		for end := time.Now().Add(time.Hour); time.Now().Before(end); time.Sleep(
			time.Duration(random.IntN(500)) * time.Millisecond,
		) {
			for until := time.Now().Add(
				time.Duration(random.IntN(4000)) * time.Millisecond,
			); time.Now().Before(until); {
				copy(memory, memory[128<<20:])
			}
		}
	default:
		s, err := scenarios.Load("xp-rollups", scenarios.Overrides{
			Designs: []string{"ledger", "rollup-safe"}, Players: new(units.Count(300)), Duration: new(3 * units.Second),
		})
		must(b, err)
		s.Measure.Ages = nil
		r, err := sim.Run(b.Context(), s, sim.Around(func(variant string, turn load.Turn) load.Turn {
			if role == "slow" && variant == "ledger" {
				return slowed{turn}
			}
			return turn
		}))
		must(b, err)
		_, err = reports.Folder{Path: os.Getenv("GATE_OUT")}.Save(r)
		must(b, err)
	}
}

// BenchmarkGate counts how often each gate does not pass: on the same code, and with one variant a quarter slower. Each
// run is a process of its own on one core, with a busy neighbour on another, and has the last plain run for its
// baseline.
func BenchmarkGate(b *testing.B) {
	if *gateRuns == 0 {
		b.Skip("give -gate-runs")
	}
	dir := cmp.Or(*gateKeep, b.TempDir())
	child := func(core, role, out string) *exec.Cmd {
		command := exec.CommandContext(b.Context(), "taskset", "-c", core, os.Args[0], "-test.run=^$",
			"-test.bench=GateChild", "-test.benchtime=1x")
		command.Env = append(os.Environ(), "GATE_ROLE="+role, "GATE_OUT="+out)
		return command
	}
	neighbour := child("1", "neighbour", "")
	must(b, neighbour.Start())
	b.Cleanup(func() { _ = neighbour.Wait() })
	run := func(role string, n int) *result.Result {
		out := filepath.Join(dir, fmt.Sprint(role, n))
		if _, err := os.Stat(out); err != nil {
			must(b, child("0", role, out).Run())
		}
		r, err := result.Open(out)
		must(b, err)
		return r
	}

	counts, median := map[string]int{}, compare.Latency{}
	var slowdowns []float64
	for n, baseline := 1, run("same", 0); n <= *gateRuns; n++ {
		runs := map[string]*result.Result{"slow": run("slow", n), "same": run("same", n)}
		for role, r := range runs {
			for name, o := range map[string]gate.Options{
				"default": {}, "control": {Latencies: []compare.Latency{median}, Control: "rollup-safe"},
				"interval": {Latencies: []compare.Latency{median}},
			} {
				o.Baseline = baseline
				verdicts, err := gate.Judge(r, o)
				must(b, err)
				counts[fmt.Sprint(role, "/", name, "-", threshold.Overall(verdicts))]++
			}
			c, err := compare.Of(baseline, r, compare.Options{})
			must(b, err)
			for _, d := range c.Differences {
				if d.Change != nil && role == "same" {
					counts[fmt.Sprint("same/compare-clear-", d.Differs())]++
				} else if role == "slow" && d.Variant == "ledger" && d.Metric == median.String() {
					counts[fmt.Sprint("slow/compare-clear-", d.Differs())]++
				}
			}
		}
		slowdowns = append(slowdowns, runs["slow"].Variants[0].Read.Latency.P50/baseline.Variants[0].Read.Latency.P50-1)
		baseline = runs["same"]
	}
	for name, n := range counts {
		b.ReportMetric(float64(n), name)
	}
	slices.Sort(slowdowns)
	b.ReportMetric(100*slowdowns[len(slowdowns)/2], "%slower")
}
