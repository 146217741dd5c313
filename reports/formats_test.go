package reports_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"golang.org/x/perf/benchfmt"

	"grind/input"
	"grind/reports"
	"grind/reports/compare"
	"grind/reports/gate"
	"grind/reports/plan"
	"grind/reports/result"
	"grind/scenarios"
)

func written(t *testing.T, formats reports.Formats, name string) string {
	t.Helper()
	var out bytes.Buffer
	must(t, formats.Write(&out, name))
	return out.String()
}

// fromMarkdown is the page that GitHub's rules make of it.
func fromMarkdown(t *testing.T, text string) string {
	var page bytes.Buffer
	must(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(text), &page))
	return page.String()
}

var tag = regexp.MustCompile(`<[^>]*>`)

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func visible(page string) string {
	return words(strings.ReplaceAll(html.UnescapeString(tag.ReplaceAllString(page, " ")), "\u2060", ""))
}

type junit struct {
	Suites []struct {
		Name       string `xml:"name,attr"`
		Failures   int    `xml:"failures,attr"`
		Properties []struct {
			Name  string  `xml:"name,attr"`
			Value float64 `xml:"value,attr"`
		} `xml:"properties>property"`
	} `xml:"testsuite"`
}

// Each format is read back by the tool or the library that it is for.
func TestAComparisonThatCannotBeJudgedSaysSoFirst(t *testing.T) {
	before := released(t, "0.2.0-cassandra")
	after := released(t, "0.2.0-cassandra")
	after.Variants[0].Load.Behind = "target"
	c, err := compare.Of(before, after, compare.Options{})
	if finding := reports.ComparisonDocument(c, "a", "b").Finding; err != nil ||
		!strings.Contains(finding, "4 latencies cannot be judged: the target fell behind") {
		t.Error(finding, err)
	}
}

func TestEveryFormatHasTheSameNumbers(t *testing.T) {
	for _, name := range []string{"xp-rollups", "leaderboards", "profiles"} {
		r := play(t, name, scenarios.Overrides{Thresholds: []string{"read.rows_per_read < 0"}})
		formats := reports.FormatsOf(r, 0)
		shown := map[string]float64{}
		note := func(format string, variant int, metric string, value float64) {
			shown[fmt.Sprint(format, " ", variant, " ", metric)] = value
		}
		final := func(text string) int { // the variant whose reads at the final age have this name
			return slices.IndexFunc(r.Variants, func(v result.Variant) bool {
				return text == fmt.Sprintf("Read/variant=%s/weeks=%g", v.Name, v.Weeks)
			})
		}

		rows, err := csv.NewReader(strings.NewReader(written(t, formats, "csv"))).ReadAll()
		must(t, err)
		for _, row := range rows[1:] { // the final age comes last
			for i, cell := range row {
				if value, err := strconv.ParseFloat(cell, 64); err == nil {
					note("csv", slices.Index(r.Names(), row[0]), rows[0][i], value)
				}
			}
		}
		var suites junit
		must(t, xml.Unmarshal([]byte(written(t, formats, "junit")), &suites))
		for i, suite := range suites.Suites {
			for _, p := range suite.Properties {
				note("junit", i, p.Name, p.Value)
			}
			if suite.Failures != 1 {
				t.Errorf("%s has %d failures", suite.Name, suite.Failures)
			}
		}
		log := hdrhistogram.NewHistogramLogReader(strings.NewReader(written(t, formats, "hdr")))
		for h, err := log.NextIntervalHistogram(); h != nil && err == nil; h, err = log.NextIntervalHistogram() {
			note("hdr", final(h.Tag()), "read.latency_ms.p99", result.Millis(h, 99))
			note("hdr", final(h.Tag()), "read.count", float64(h.TotalCount()))
		}
		for lines := benchfmt.NewReader(strings.NewReader(written(t, formats, "benchstat")), ""); lines.Scan(); {
			if line, is := lines.Result().(*benchfmt.Result); is {
				p99, _ := line.Value("p99-sec/op")
				perRead, _ := line.Value("rows/op")
				note("benchstat", final(line.Name.String()), "read.latency_ms.p99", 1000*p99)
				note("benchstat", final(line.Name.String()), "read.rows_per_read", perRead)
			}
		}

		for i, v := range r.Variants {
			every := []string{
				"read.latency_ms.p99", "read.count", "read.rows_per_read", "audit.players_wrong",
				"write.latency_ms.p50", "storage.disk_bytes",
			}
			for format, metrics := range map[string][]string{
				"csv": every, "junit": every, "hdr": every[:2], "benchstat": {every[0], every[2]},
			} {
				for _, metric := range metrics {
					if got, has := shown[fmt.Sprint(format, " ", i, " ", metric)]; !has ||
						math.Abs(got-*v.Numbers()[metric]) > 1e-9*got {
						t.Errorf("%s of %s is %g in %s, and %g in the result", metric, v.Name, got, format,
							*v.Numbers()[metric])
					}
				}
			}
		}
		for format, text := range map[string]string{
			"text": words(written(t, formats, "text")), "html": visible(written(t, formats, "html")),
			"markdown": visible(fromMarkdown(t, written(t, formats, "markdown"))),
		} {
			for _, row := range append(reports.MainTable(r).Rows, []string{reports.Finding(r)}) {
				if !strings.Contains(text, strings.Join(row, " ")) {
					t.Errorf("the %s of %s lacks %q", format, name, row)
				}
			}
		}
	}
}

func released(t *testing.T, name string) *result.Result {
	r, err := result.Open(filepath.Join("testdata", name+".json"))
	must(t, err)
	return r
}

func TestNamesStayText(t *testing.T) {
	for _, name := range []string{
		`=HYPERLINK("http://example.com")`, `</td><img src=x>]]>&amp;`, "a|b *c* `d` [e](f) ![g](h) ~~i~~ \\",
		"@someone #12 :smile: www.example.com a@b.co", "1. one", "- two", "+x", " =1", "$x$ _y_",
	} {
		r := released(t, "0.2.0-cassandra")
		r.Name = name
		r.Variants[1].Name = name
		r.Command = name
		r.Notes = []string{name}
		r.Thresholds = []result.Verdict{{Threshold: name, Variant: name, Outcome: result.Unjudged, Reason: name}}
		in := plan.Defaults()
		in.Players = 1e6
		p, err := plan.New(r, in)
		must(t, err)
		planned, err := reports.PlanDocument(p)
		must(t, err)
		c, err := compare.Of(r, r, compare.Options{})
		must(t, err)
		all := reports.FormatsOf(r, 0)
		for _, formats := range []reports.Formats{
			all, reports.GateFormats(r, gate.CoverageOf(r, gate.Options{Baseline: r}), nil, 0), planned.Formats(0),
			reports.ComparisonDocument(c, name, name).Formats(0),
		} {
			for _, page := range []string{
				written(t, formats, "html"), fromMarkdown(t, written(t, formats, "markdown")),
			} {
				if foreign := regexp.MustCompile(
					`<(img|a|em|del|script|ol|!--)[ >]|<ul>|<td><code|@someone|#12`,
				).FindString(page); !strings.Contains(visible(page), words(name)) ||
					foreign != "" && (!strings.HasPrefix(page, "<!doctype") || foreign[0] == '<' && foreign != "<ol ") {
					t.Errorf("%s became %q in:\n%.600s", name, foreign, page)
				}
			}
		}
		var suites junit
		must(t, xml.Unmarshal([]byte(written(t, all, "junit")), &suites))
		rows, err := csv.NewReader(strings.NewReader(written(t, all, "csv"))).ReadAll()
		must(t, err)
		if cell := rows[4][0]; suites.Suites[1].Name != name || strings.TrimPrefix(cell, "'") != name ||
			strings.ContainsAny(strings.TrimSpace(cell)[:1], "=+-@") {
			t.Errorf("%s is %s in XML, and %s in CSV", name, suites.Suites[1].Name, cell)
		}
		if tags := regexp.MustCompile(`(?m)^Tag=[\w%+~./=-]+,0`).FindAllString(written(t, all, "hdr"),
			-1); len(tags) != 18 {
			t.Errorf("%s leaves the tags %q", name, tags)
		}
	}
}

// requireKept lets a document gain keys.
func requireKept(t *testing.T, path string, before, after any) {
	switch was := before.(type) {
	case map[string]any:
		for key := range was {
			requireKept(t, path+"."+key, was[key], after.(map[string]any)[key])
		}
	case []any:
		for i := range was {
			requireKept(t, fmt.Sprint(path, ".", i), was[i], after.([]any)[i])
		}
	default:
		if before != after {
			t.Errorf("%s was %v, and is %v", path, before, after)
		}
	}
}

func TestAResultOfAnEarlierReleaseOpensWhole(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.json")
	for _, file := range files {
		r, err := result.Open(file)
		must(t, err)
		var before, after any
		saved, _ := os.ReadFile(file)
		again, _ := json.Marshal(r)
		must(t, json.Unmarshal(saved, &before))
		must(t, json.Unmarshal(again, &after))
		requireKept(t, file, before, after)
		for _, format := range []string{"text", "html", "markdown", "junit", "csv", "benchstat"} {
			if !strings.Contains(written(t, reports.FormatsOf(r, 0), format), r.Variants[len(r.Variants)-1].Name) {
				t.Errorf("%s as %s", file, format)
			}
		}
	}
	if other := compare.OtherScenario(released(t, "0.2.0-memory"),
		play(t, "xp-rollups", scenarios.Overrides{Store: "memory"})); other != "" || len(files) < 2 {
		t.Errorf("it is no longer a baseline for the same run: %s", other)
	}
}

func TestAResultThatIsCutShortAnywhereIsRefused(t *testing.T) {
	text, _ := os.ReadFile("testdata/0.2.0-memory.json")
	text, path := bytes.TrimSpace(text), filepath.Join(t.TempDir(), "result.json")
	for length := 0; length < len(text); length += 1 + length/20 {
		must(t, os.WriteFile(path, text[:length], 0o600))
		if _, err := result.Open(path); !input.IsBad(err) || !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("at %d bytes: %v", length, err)
		}
	}
}

func TestAPlansChartsSayWhenTheyLeaveDesignsOut(t *testing.T) {
	in := plan.Defaults()
	in.Players = 1e6
	p, err := plan.New(released(t, "0.2.0-cassandra"), in)
	must(t, err)
	for designs, said := range map[int]bool{8: false, 9: true} {
		p.Designs = slices.Repeat(p.Designs[:1], designs)
		planned, err := reports.PlanDocument(p)
		must(t, err)
		if strings.Contains(written(t, planned.Formats(0), "html"), "for the first 8 of") != said {
			t.Errorf("with %d designs, the note should be there: %v", designs, said)
		}
	}
}
