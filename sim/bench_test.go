package sim_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"grind/scenarios"
	"grind/sim"
	"grind/units"
)

func benchScenario(b *testing.B, overrides scenarios.Overrides) *scenarios.Scenario {
	overrides.Duration = new(10 * units.Millisecond)
	s, err := scenarios.Load("xp-rollups", overrides)
	if err != nil {
		b.Fatal(err)
	}
	return s
}

func benchRun(b *testing.B, s *scenarios.Scenario) {
	var entries int64
	for b.Loop() {
		r, err := sim.Run(b.Context(), s, sim.Options{})
		if err != nil {
			b.Fatal(err)
		}
		entries += r.Traffic.Entries
	}
	b.ReportMetric(float64(entries)/b.Elapsed().Seconds(), "entries/s")
}

func BenchmarkRun(b *testing.B) {
	for _, store := range []string{scenarios.Memory, scenarios.Embedded} {
		b.Run(store, func(b *testing.B) { benchRun(b, benchScenario(b, scenarios.Overrides{Store: store})) })
	}
}

func BenchmarkGenerate(b *testing.B) {
	s := benchScenario(b, scenarios.Overrides{Players: new(units.Count(2000))})
	for _, format := range []string{"csv", "jsonl"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				if err := sim.Generate(b.Context(), s, sim.Options{}, io.Discard, format); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkRunEventFile(b *testing.B) {
	for _, format := range []string{"csv", "jsonl"} {
		b.Run(format, func(b *testing.B) {
			file, err := os.Create(filepath.Join(b.TempDir(), "events"))
			if err != nil {
				b.Fatal(err)
			}
			defer file.Close()
			generated := benchScenario(b, scenarios.Overrides{Players: new(units.Count(2000))})
			if err := sim.Generate(b.Context(), generated, sim.Options{}, file, format); err != nil {
				b.Fatal(err)
			}
			benchRun(b, benchScenario(b, scenarios.Overrides{Store: scenarios.Memory, Events: file.Name()}))
		})
	}
}
