package threshold_test

import (
	"strings"
	"testing"

	"grind/input"
	"grind/reports/result"
	"grind/reports/threshold"
)

func variant(name, behind string) result.Variant {
	v := result.Variant{
		Name: name, Design: "rollup", Audit: result.Audit{PlayersChecked: 10, XPAudit: &result.XPAudit{XPLost: 3}},
	}
	v.Read = result.Read{Timing: result.Timing{Count: 100, Latency: &result.Latency{P99: 2}}, RowsPerRead: new(9.5)}
	v.Load = &result.Load{Behind: behind}
	return v
}

func judge(t *testing.T, r *result.Result, texts ...string) []result.Verdict {
	var thresholds []threshold.Threshold
	for _, text := range texts {
		parsed, err := threshold.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		thresholds = append(thresholds, parsed)
	}
	return threshold.Judge(r, nil, thresholds)
}

func TestJudge(t *testing.T) {
	r := &result.Result{Variants: []result.Variant{
		variant("kept up", ""), variant("slow", "target"), variant("starved", "generator"),
		{Name: "empty", Design: "ledger"},
	}}
	for name, failed := range map[string]int64{"failing": 90, "flaky": 1} {
		r.Variants = append(r.Variants, variant(name, ""))
		r.Find(name).Read.Errors = failed
	}
	distant := variant("distant", "generator")
	distant.Load.WorkersNeeded = 200
	distant.Read.Service = &result.Latency{P99: 1}
	distant.Read.Errors = 1
	r.Variants = append(r.Variants, distant)
	for text, want := range map[string]result.Outcome{
		"distant: read.latency_ms.p99 < 0.5": result.Failed, // the target alone took longer
		"distant: read.latency_ms.p99 < 1.5": result.Unjudged,
		"distant: read.latency_ms.p99 > 1.5": result.Unjudged,
		"distant: read.errors == 0":          result.Failed,
		"starved: read.errors == 0":          result.Unjudged,
		"failing: read.latency_ms.p99 < 5":   result.Unjudged,
		"failing: read.latency_ms.p99 < 1":   result.Failed,
		"flaky: read.latency_ms.p99 < 5":     result.Passed,
		"kept up: audit.xp_lost == 3":        result.Passed,
		"kept up: audit.xp_lost != 3":        result.Failed,
		"kept up:audit.xp_lost<=3":           result.Passed,
		"kept up: audit.xp_lost < 3":         result.Failed,
		"kept up: audit.xp_lost >= 3":        result.Passed,
		"kept up: audit.xp_lost > 3":         result.Failed,
		"kept up: read.latency_ms.p99 < 2.5": result.Passed,
		// every variant of the design; rows do not depend on the pace
		"rollup: read.rows_per_read < 10":       result.Passed,
		"read.rows_per_read < 10":               result.Unjudged,
		"read.rows_per_read < 9":                result.Failed,
		"slow: read.latency_ms.p99 < 5":         result.Unjudged,
		"slow: read.errors == 0":                result.Unjudged,
		"slow: read.latency_ms.p99 < 1":         result.Failed,
		"starved: read.latency_ms.p99 < 5":      result.Unjudged,
		"starved: read.latency_ms.p99 < 1":      result.Unjudged,
		"kept up: write.latency_ms.p99 < 5":     result.Unjudged,
		"kept up: write.errors == 0":            result.Unjudged,
		"kept up: job.rows_read == 0":           result.Unjudged,
		"empty: audit.players_wrong == 0":       result.Unjudged,
		"nobody: audit.players_wrong == 0":      result.Unjudged,
		"kept up: audit.xp_lost <= baseline":    result.Unjudged,
		"read.rows_per_read <= baseline * 1.05": result.Unjudged,
	} {
		if verdicts := judge(t, r, text); threshold.Overall(verdicts) != want {
			t.Errorf("%s: got %+v, want %s", text, verdicts, want)
		}
	}
	if verdict := judge(t, r, "empty: read.latency_ms.p99 < 5")[0]; !strings.Contains(verdict.Reason,
		"no samples of read.latency_ms.p99") {
		t.Errorf("the reason does not name the metric: %+v", verdict)
	}
	r.Partial = true
	if verdicts := judge(t, r, "kept up: audit.xp_lost == 3"); threshold.Overall(verdicts) != result.Unjudged {
		t.Errorf("a partial run was judged: %+v", verdicts)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{
		"", "audit.xp_lost", "audit.xp_lost = 0", "audit.xp_lost == ", "audit.xp_lost == NaN", "read.p99 < 1",
		"read.latency_ms.p99 < 5ms",
		"audit.basis == 0", "audit.xp_lost < baseline *", "audit.xp_lost < baseline 2",
	} {
		if _, err := threshold.Parse(text); !input.IsBad(err) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
