//go:build databases

package integration

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"grind/reports"
	"grind/reports/plan"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim"
	"grind/units"
)

func TestASearchInContainersGivesAPlanMeasuredCPU(t *testing.T) {
	onLastStore(t, func(t *testing.T, name store.Address) {
		s := small(t, "xp-rollups", 100, 2, scenarios.Overrides{Store: string(name), Designs: []string{"rollup-safe"}})
		s.Saturation = &config.Saturation{Goal: config.Goal{Percentile: 50, Under: 30}, Step: 1, MaxRate: 400}
		r, err := sim.Run(t.Context(), s, sim.Options{})
		must(t, err)
		v := r.Variants[0]
		if found := v.Saturation; found.Rate == 0 || *found.ServerMicrosPerRead <= 0 ||
			*found.ServerMicrosPerWrite <= 0 || v.Audit.PlayersWrong > 0 || v.Loaded.Entries != r.Traffic.Entries {
			t.Fatalf("%+v, %+v", found, v.Audit)
		}
		in := plan.Defaults()
		in.Players = 5e6
		p, err := plan.New(r, in)
		must(t, err)
		d := p.Designs[0]
		for _, figure := range []string{"CPU a read", "CPU a write", "disk"} {
			if !slices.ContainsFunc(d.Figures, func(f plan.Figure) bool {
				return f.Name == figure && f.Basis == result.Measured && f.Value > 0
			}) {
				t.Errorf("%s is not measured in %+v", figure, d.Figures)
			}
		}
		if d.Months[11].Servers.Low < 3 || d.Months[11].Disk.Mid < 5*d.Months[0].Disk.Mid ||
			(d.Sharded != nil) != (name == store.Mongo) {
			t.Errorf("%+v", d)
		}
	})
}

var (
	backTestKeep = flag.String("back-test-keep", "",
		"a folder for the runs of BenchmarkPlan, where any that are there already are used again")
	backTestSeed = flag.Uint64("back-test-seed", 2, "the seed of those runs")
)

// BenchmarkPlan predicts a run from one a tenth of its size, with under a third of the players and of the weeks, and
// reports each error in percent.
func BenchmarkPlan(b *testing.B) {
	for _, name := range stores() {
		b.Run(string(name), func(b *testing.B) {
			run := func(players, weeks units.Count) *result.Result {
				folder := reports.Folder{Path: filepath.Join(*backTestKeep, fmt.Sprint(name, players))}
				if kept, err := result.Open(folder.Path); err == nil && *backTestKeep != "" {
					return kept
				}
				r, err := sim.Run(b.Context(), small(b, "xp-rollups", players, weeks, scenarios.Overrides{
					Seed: backTestSeed, Store: string(name), Designs: []string{"ledger", "rollup-safe"},
					Saturate: &config.Goal{Percentile: 99, Under: 50}, Rate: new(units.Count(200)),
					Duration: new(3 * units.Second),
				}), sim.Options{})
				must(b, err)
				if *backTestKeep != "" {
					_, err = folder.Save(r)
					must(b, err)
				}
				return r
			}
			in := plan.Defaults()
			in.Players = 3900
			tenth, whole := run(1268, 4), run(in.Players, 13)
			for _, v := range whole.Variants {
				m, err := plan.At(tenth, in, v.Name, 13)
				must(b, err)
				for figure, pair := range map[string][2]float64{
					"rows": {m.RowsPerRead, *v.Read.RowsPerRead}, "disk": {m.Data.Mid, float64(*v.Storage.DiskBytes)},
					"rate": {m.Holds.Mid, v.Saturation.Rate},
				} {
					b.ReportMetric(100*(pair[0]/pair[1]-1), v.Name+"-"+figure+"-%")
					b.Logf("%s %s: predicted %.5g, measured %.5g", v.Name, figure, pair[0], pair[1])
				}
			}
		})
	}
}
