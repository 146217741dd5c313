package reports_test

import (
	"slices"
	"strings"
	"testing"

	"grind/reports"
	"grind/reports/result"
	"grind/scenarios"
)

// twoDesigns is a run of a ledger that returns all that it examines, and of a sum that returns two rows.
func twoDesigns(change func(ledger, sum *result.Variant)) *result.Result {
	r := &result.Result{Traffic: result.Traffic{Players: 300, Weeks: 4}}
	for _, name := range []string{"ledger", "sum"} {
		v := result.Variant{
			Name: name, Store: "mongo", Audit: result.Audit{PlayersChecked: 300, OwnAudit: &result.OwnAudit{}},
		}
		v.Read.Count = 152
		v.Read.RowsPerRead = new(63.0)
		v.Read.DocumentsExaminedPerRead = new(144.0)
		v.Load = &result.Load{}
		r.Variants = append(r.Variants, v)
	}
	r.Variants[1].Read.RowsPerRead = new(2.0)
	change(&r.Variants[0], &r.Variants[1])
	for i := range r.Variants {
		r.Variants[i].Ages = []result.Age{r.Variants[i].Age}
	}
	return r
}

func takes(v *result.Variant, millis float64) {
	v.Read.Latency = &result.Latency{P50: millis}
	v.Read.Rounds = slices.Repeat([]result.Round{{P50: millis}}, 8)
}

func TestAHeadlineNeverContradictsTheMeasurements(t *testing.T) {
	fewer := func(sum *result.Variant) { sum.Read.DocumentsExaminedPerRead = new(12.0) }
	const praise = "sum examines 12x fewer rows than ledger (12 against 144) and is right for every player"
	for _, c := range []struct {
		want   string
		change func(ledger, sum *result.Variant)
	}{
		{"ledger examines 144 rows per read and is right for every player", func(_, _ *result.Variant) {}},
		{
			"sum examines 144 rows per read and is right for every player",
			func(ledger, sum *result.Variant) { takes(ledger, 5); takes(sum, 1) },
		},
		{"ledger examines 144 rows per read and is right for every player", func(ledger, sum *result.Variant) {
			sum.Read.DocumentsExaminedPerRead = new(140.0)
			ledger.Saturation = &result.Saturation{Rate: 3000}
			sum.Saturation = &result.Saturation{Rate: 300}
		}},
		{praise, func(ledger, sum *result.Variant) { fewer(sum); takes(ledger, 1); takes(sum, 1.1) }},
		{praise + ", though it holds 300 operations a second against 3,000 for ledger", func(
			ledger, sum *result.Variant,
		) {
			fewer(sum)
			ledger.Saturation = &result.Saturation{Rate: 3000}
			sum.Saturation = &result.Saturation{Rate: 300}
		}},
		{
			praise + ", though its median read takes 5 ms against 1 for ledger",
			func(ledger, sum *result.Variant) { fewer(sum); takes(ledger, 1); takes(sum, 5) },
		},
		{
			praise + ", though it fell behind a rate that ledger kept",
			func(_, sum *result.Variant) { fewer(sum); sum.Load.Behind = "target" },
		},
		{praise + ", though its total cost is 9,000 against 433 for ledger", func(ledger, sum *result.Variant) {
			fewer(sum)
			ledger.Cost = &result.Cost{Total: 190, Examined: &result.ExaminedCost{Total: 433}}
			sum.Cost = &result.Cost{Total: 7, Examined: &result.ExaminedCost{Total: 9000}}
		}},
		{
			"ledger examines 144 rows per read and is right for every player",
			func(_, sum *result.Variant) { sum.Read.DocumentsExaminedPerRead = nil },
		},
		{"ledger examines 144 rows per read and is right for every player; sum fails 149 of 152 timed operations",
			func(_, sum *result.Variant) {
				fewer(sum)
				sum.Read.Errors = 149
			}},
	} {
		if got := reports.Finding(twoDesigns(c.change)); got != "With 300 players at 4 weeks, "+c.want+"." {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestNoHeadlinePraisesVariantsWhoseRequestsFailed(t *testing.T) {
	for _, name := range []string{"xp-rollups", "xp-grace", "xp-curve-change", "leaderboards", "profiles"} {
		r := play(t, name, scenarios.Overrides{Store: "memory"})
		for i := range r.Variants {
			r.Variants[i].Ages[0].Read.Errors = 1
		}
		finding := reports.Finding(r)
		praises := slices.ContainsFunc([]string{"is right for every player", "loses nothing", "under ledger"},
			func(words string) bool { return strings.Contains(finding, words) })
		if praises || !strings.Contains(finding, "fails 1 of") {
			t.Errorf("%s: %s", name, finding)
		}
	}
}

func TestAFullScanIsNotPraisedForTheFewRowsThatTheServerCounts(t *testing.T) {
	r := twoDesigns(func(_, sum *result.Variant) {
		sum.Read.DocumentsExaminedPerRead = new(12.0)
		sum.Check = &result.Check{Scans: 1, FullScans: 1}
	})
	if finding := reports.Finding(r); !strings.Contains(finding, "ledger examines 144") {
		t.Error(finding)
	}
	r.Variants = r.Variants[1:]
	if finding := reports.Finding(r); !strings.Contains(finding, "looks through every player's rows") {
		t.Error(finding)
	}
}
