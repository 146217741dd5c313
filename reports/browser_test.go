package reports_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"grind/reports"
	"grind/reports/result"
	"grind/scenarios"
)

func browser(t *testing.T) context.Context {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if found < 0 && os.Getenv("CI") != "" {
		t.Fatal("CI needs Chromium on the PATH")
	} else if found < 0 {
		t.Skip("no Chromium on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(names[found]),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	limited, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	allocator, stop := chromedp.NewExecAllocator(limited, options...)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(func() { closeTab(); stop(); cancel() })
	return tab
}

type rendered struct {
	Heading, Text     string
	Sections          []string
	Charts, Steps     int
	Foreign, Requests int // elements that the template never writes; things fetched
	Overflows         bool
}

const inspect = `({
	heading: document.querySelector("h1").innerText,
	text: document.body.innerText,
	sections: [...document.querySelectorAll("section")].map(s => s.id),
	charts: [...document.querySelectorAll("figure svg")].filter(svg =>
		svg.getBoundingClientRect().width > 250 && svg.querySelectorAll("path").length > 3 &&
		!/NaN|Inf/.test(svg.innerHTML)).length,
	steps: document.querySelectorAll(".timeline li").length,
	foreign: document.querySelectorAll("script, img, a, iframe").length,
	requests: performance.getEntriesByType("resource").length,
	overflows: document.documentElement.scrollWidth > innerWidth,
})`

func visit(t *testing.T, tab context.Context, r *result.Result, width int64) rendered {
	dir, err := reports.Folder{Path: t.TempDir()}.Save(r)
	must(t, err)
	must(t, chromedp.Do(tab, chromedp.EmulateViewport(width, 900),
		chromedp.Navigate("file://"+filepath.Join(dir, reports.ReportFile))))
	page, err := chromedp.Run(tab, chromedp.Evaluate[rendered](inspect))
	must(t, err)
	if page.Heading != reports.Finding(r) || page.Foreign > 0 || page.Requests > 0 || page.Overflows {
		t.Errorf("%s at %d px: %+v", r.Name, width, page)
	}
	return page
}

func TestThePageInChromium(t *testing.T) {
	tab := browser(t)
	for name, want := range map[string]rendered{
		"xp-rollups": {
			Sections: []string{"summary", "age", "wrong", "latency", "stores", "cost", "lateness"}, Charts: 6, Steps: 3,
		},
		"xp-grace": {
			Sections: []string{"summary", "grace", "age", "wrong", "cost", "lateness"}, Charts: 5, Steps: 3,
		},
		"xp-curve-change": {Sections: []string{"summary", "age", "wrong", "cost", "lateness"}, Charts: 3, Steps: 3},
		"leaderboards": {
			Sections: []string{
				"summary", "partitions", "limits", "reads", "age", "wrong", "latency", "stores", "cost", "lateness",
			}, Charts: 6,
		},
		"profiles": {
			Sections: []string{"summary", "growth", "reads", "age", "latency", "stores", "cost", "lateness"}, Charts: 6,
		},
	} {
		r := play(t, name, scenarios.Overrides{})
		for _, width := range []int64{1280, 390} {
			if got := visit(t, tab, r, width); !slices.Equal(got.Sections, want.Sections) ||
				got.Charts != want.Charts || got.Steps != want.Steps {
				t.Errorf("%s at %d px: sections %v, %d charts, %d steps", name, width, got.Sections, got.Charts,
					got.Steps)
			}
		}
	}

	t.Run("a user's text stays text", func(t *testing.T) {
		const markup = `</text><img src=x>`
		example, err := os.ReadFile("../docs/examples/late-win.csv")
		must(t, err)
		events := filepath.Join(t.TempDir(), "events.csv")
		must(
			t, os.WriteFile(events,
				[]byte(strings.NewReplacer("Andy", markup, "Gnoll", markup, "wed", markup).Replace(string(example))),
				0o600),
		)
		r := play(t, "xp-rollups", scenarios.Overrides{Events: events})
		r.Name = "</title>" + markup
		r.Command = markup
		r.Notes = []string{markup}
		r.Variants[1].Name = markup
		if page := visit(t, tab, r, 1280); strings.Count(page.Text, markup) < 10 {
			t.Errorf("the text is missing from:\n%s", page.Text)
		}
	})
}
