package reports_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"

	"grind/reports"
	"grind/reports/result"
	"grind/scenarios"
	"grind/sim"
	"grind/units"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func play(t *testing.T, name string, overrides scenarios.Overrides) *result.Result {
	t.Helper()
	if overrides.Events == "" {
		overrides.Players = new(units.Count(60))
	}
	overrides.Duration = new(40 * units.Millisecond)
	s, err := scenarios.Load(name, overrides)
	must(t, err)
	r, err := sim.Run(t.Context(), s, sim.Options{Scratch: t.TempDir()})
	must(t, err)
	return r
}

func render(t *testing.T, r *result.Result) (terminal, page string) {
	var text, html bytes.Buffer
	must(t, reports.Terminal(&text, r, 0))
	must(t, reports.HTML(&html, r))
	return text.String(), html.String()
}

func TestEveryFormatShowsTheSameResult(t *testing.T) {
	r := play(t, "xp-rollups", scenarios.Overrides{})
	dir, err := reports.Folder{Path: t.TempDir()}.Save(r)
	must(t, err)
	var stored result.Result
	data, _ := os.ReadFile(filepath.Join(dir, reports.ResultFile))
	must(t, json.Unmarshal(data, &stored))

	savedPage, _ := os.ReadFile(filepath.Join(dir, reports.ReportFile))
	terminal, _ := render(t, r)
	if again, page := render(t, &stored); again != terminal || page != string(savedPage) {
		t.Error("result.json does not give the same reports as the run did")
	}

	for i, row := range reports.MainTable(&stored).Rows {
		v := stored.Variants[i]
		want := []float64{
			*v.Read.RowsPerRead, v.Cost.Total, v.Read.Latency.P50, v.Read.Latency.P99,
			float64(v.AllAnswers().WrongAnswers), float64(v.Audit.PlayersWrong), float64(v.Audit.XPLost), 0,
		}
		if !slices.Contains(reports.MainTable(&stored).Header, "wrong answers") { // since none was read
			want = slices.Delete(want, 4, 5)
		}
		for j, cell := range row[1:] {
			if shown, _ := strconv.ParseFloat(strings.ReplaceAll(cell, ",", ""), 64); shown < 0.995*want[j] ||
				shown > 1.005*want[j] {
				t.Errorf("%s: %s is shown for %g", v.Name, cell, want[j])
			}
		}
		if !strings.Contains(strings.Join(strings.Fields(terminal), " "), strings.Join(row, " ")) ||
			!strings.Contains(string(savedPage), strings.Join(row, "</td><td>")) {
			t.Errorf("a format lacks the row %q", row)
		}
		samples, err := hdrhistogram.Decode([]byte(v.Read.Latency.Histogram))
		must(t, err)
		if samples.TotalCount() != v.Read.Count || result.Millis(samples, 99) != v.Read.Latency.P99 {
			t.Errorf("%s: the histogram disagrees with its summary", v.Name)
		}
	}
}

func TestAWrongOrFailingVariantIsNeverRecommended(t *testing.T) {
	r := play(t, "xp-rollups", scenarios.Overrides{Store: "memory"})
	if finding := reports.Finding(r); !strings.HasPrefix(finding, "At 13 weeks, rollup-safe reads") {
		t.Errorf("rollup reads less but is wrong: %s", finding)
	}
	r.Variants[2].Ages[0].Read.Errors = 1
	if finding := reports.Finding(r); !strings.HasPrefix(finding, "At 13 weeks, ledger reads") ||
		len(reports.Warnings(r)) != 1 {
		t.Errorf("rollup-safe had an error: %s %q", finding, reports.Warnings(r))
	}
}

func TestADesignThatWasOnlyLuckyIsSaidToBe(t *testing.T) {
	r := play(t, "xp-rollups", scenarios.Overrides{Store: "memory", Designs: []string{"ledger", "write-through"}})
	if warnings := reports.Warnings(r); len(warnings) != 1 ||
		!strings.HasPrefix(warnings[0], "write-through was right on this traffic, but") {
		t.Errorf("got %q", warnings)
	}
}

func TestTwoRunsThatEndInOneFolderBothKeepTheirResult(t *testing.T) {
	folder := reports.Folder{Path: filepath.Join(t.TempDir(), "new", "deeper")}
	must(t, folder.Check())
	var saved []string
	for _, name := range []string{"first", "second"} {
		dir, err := folder.Save(&result.Result{Name: name, Partial: true, Variants: []result.Variant{{Name: "ledger"}}})
		must(t, err)
		saved = append(saved, dir)
	}
	for i, name := range []string{"first", "second"} {
		if data, _ := os.ReadFile(filepath.Join(saved[i], reports.ResultFile)); !bytes.Contains(data, []byte(name)) {
			t.Errorf("%s does not hold the %s result", saved[i], name)
		}
	}
	if slices.Index(saved, folder.Path) != 0 || folder.Check() == nil {
		t.Errorf("saved to %q", saved)
	}
}
