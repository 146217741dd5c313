package reports_test

import (
	"bytes"
	"strings"
	"testing"

	"grind/reports"
	"grind/reports/result"
)

func TestAPageDrawsLatencyOverTimeAndNamesAStall(t *testing.T) {
	r, err := result.Open("testdata/0.2.0-cassandra.json")
	if err != nil {
		t.Fatal(err)
	}
	page := func() string {
		var out bytes.Buffer
		if err := reports.HTML(&out, r); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	if old := page(); strings.Contains(old, "Latency over time") || strings.Contains(old, "a stall") {
		t.Error("a result whose rounds have no times is drawn over time")
	}

	v := &r.Variants[0]
	v.Read.Rounds = nil
	for n := range 1000 {
		v.Read.Rounds = append(v.Read.Rounds, result.Round{At: new(float64(n) / 4), Count: 100, P50: 1, P99: 2})
	}
	calm := page()
	v.Read.Rounds[503].P99 = 2800 // one round of the nine in its point
	v.Ages[0].Load.Stalls = []result.Stall{{At: 2, Seconds: 0.2}, {At: 125.75, Seconds: 2.8}}
	v.Loaded.Retries = 3
	v.Loaded.FirstRetried = "503 <busy>"
	stalled := page()
	chart := func(page string) string {
		_, section, _ := strings.Cut(page, "Latency over time")
		section, _, _ = strings.Cut(section, "</section>")
		return section
	}
	if !strings.Contains(chart(stalled), ">10,000<") || strings.Contains(chart(calm), ">10,000<") ||
		!strings.Contains(chart(calm), "<svg") {
		t.Errorf("the chart's axis does not follow the worst round:\n%s", chart(stalled))
	}
	for _, want := range []string{
		"a stall of 2.8 s began 126 s into the timing",
		"3 retries while nothing was being timed, the first after: 503 &lt;busy&gt;",
	} {
		if !strings.Contains(stalled, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
