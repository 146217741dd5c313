package reports_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"grind/reports"
	"grind/reports/gate"
	"grind/reports/result"
	"grind/scenarios"
)

// withoutDomainPart is a real run, as a domain that has no part of its own would have saved it.
func withoutDomainPart(t *testing.T) *result.Result {
	r := play(t, "xp-rollups", scenarios.Overrides{})
	for i := range r.Variants {
		audit := &r.Variants[i].Audit
		audit.XPAudit = nil
		for j := range audit.Examples {
			audit.Examples[j].Mini = ""
			audit.Examples[j].Subject = "balance"
		}
	}
	folder, err := reports.Folder{Path: t.TempDir()}.Save(r)
	must(t, err)
	r, err = result.Open(folder)
	must(t, err)
	return r
}

func TestADomainWithNoPartOfItsOwnIsReportedAndGated(t *testing.T) {
	r := withoutDomainPart(t)
	formats := reports.FormatsOf(r, 0)
	for _, name := range slices.Sorted(maps.Keys(formats)) {
		if text := written(t, formats, name); name != "hdr" && (strings.Contains(text, "XP") || text == "") {
			t.Errorf("the format %s is empty, or speaks of XP:\n%s", name, text)
		}
	}
	summary := words(written(t, formats, "text"))
	for _, want := range []string{
		"rollup-safe reads", "rollup is wrong for", "'s balance is",
		"variant rows per read total cost p50 ms p99 ms",
	} {
		if !strings.Contains(summary, want) {
			t.Errorf("the summary lacks %q:\n%s", want, summary)
		}
	}

	worse := *r
	worse.Variants = slices.Clone(r.Variants)
	worse.Variants[1].Audit.PlayersWrong++
	worse.Variants[2].Read.RowsPerRead = new(2 * *r.Variants[2].Read.RowsPerRead)
	verdicts, err := gate.Judge(&worse, gate.Options{Baseline: r})
	must(t, err)
	var objections []string
	for _, v := range verdicts {
		if v.Outcome != result.Passed {
			objections = append(objections, v.Variant+" "+strings.Fields(v.Threshold)[0])
		}
	}
	want := []string{"rollup audit.players_wrong", "rollup-safe read.rows_per_read"}
	if !slices.Equal(objections, want) {
		t.Errorf("the gate objects to %q", objections)
	}
}

func TestTheSummarySaysWhenCostCountsExaminedRows(t *testing.T) {
	for _, isExamined := range []bool{false, true} {
		r := twoDesigns(func(ledger, sum *result.Variant) {
			ledger.Cost = &result.Cost{}
			if isExamined {
				ledger.Cost.Examined = &result.ExaminedCost{}
			}
			sum.Cost = ledger.Cost
		})
		r.Traffic.Entries = 1
		basis := strings.Join(reports.Basis(r), " ")
		if strings.Contains(basis, "the rows that the server examined") != isExamined {
			t.Errorf("examined: %t: %s", isExamined, basis)
		}
	}
}
