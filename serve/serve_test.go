package serve_test

import (
	"archive/zip"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"grind/input"
	"grind/serve"
	"grind/serve/servetest"
	"grind/units"
)

func TestWhatItRefusesToStartWith(t *testing.T) {
	used, foreign := t.TempDir(), t.TempDir()
	for _, grace := range []units.Duration{2 * units.Hour, units.Hour} {
		_, stop := servetest.Start(t, serve.Options{Data: used, Grace: &grace})
		stop()
	}
	must(t, os.WriteFile(filepath.Join(foreign, "notes.txt"), []byte("mine"), 0o600))
	for want, options := range map[string]serve.Options{
		"needs a token":                 {Listen: "0.0.0.0:0"},
		"it needs a token":              {Listen: ":0"},
		"at least 16":                   {Token: "short"},
		"write it like":                 {Listen: "8080"},
		`did you mean "best-safe"`:      {Designs: []string{"best-save"}},
		"choose one":                    {Designs: []string{"ledger", "counter"}},
		"--grace":                       {Designs: []string{"ledger"}, Grace: new(units.Hour)},
		"not another service":           {Store: "http://127.0.0.1:1"},
		"files that grind did not make": {Data: foreign},
		"--design rollup-safe,best":     {Data: used, Designs: []string{"counter"}},
		"--grace 1h, and a longer":      {Data: used, Grace: new(2 * units.Hour)},
		"without --simulation":          {Data: used, Simulation: true},
	} {
		if options.Data == "" {
			options.Data = filepath.Join(foreign, "never")
		}
		if options.Listen == "" {
			options.Listen = "127.0.0.1:0"
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		options.Ready = func(string) { cancel() }
		if err := serve.Run(ctx, options); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		cancel()
	}
	if files, _ := os.ReadDir(foreign); len(files) != 1 {
		t.Errorf("a refusal left %v", files)
	}
}

// The archive is a data folder as release 0.3.0 left it, after one write of each kind and a run of the job.
func TestDataOfFormat1StillOpens(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format-1.zip")
	must(t, err)
	data := t.TempDir()
	must(t, os.CopyFS(data, archive))
	must(t, archive.Close())
	url, _ := servetest.Start(t, serve.Options{Data: data, Simulation: true})
	for path, want := range map[string]string{
		"/v1/xp?player=Andy": `"total":9`, "/v1/plays?player=Andy": `"score":12000`,
		"/v1/board/rank?player=Andy&" + board:                    `{"rank":2,"player":"Andy","score":12000}`,
		"/v1/submission?id=0b0e3f1c-6a52-4c3e-9f10-5d2f6a7b8c9d": `"score":5`,
		"/v1/magazine?player=Andy&magazine=m":                    `"data":"AAAA"`,

		"/v1/profile?player=Andy": `{"battery":5,"pictures":0,"quest_level":0,"areas":{"a.b":2},"changes":1}`,
	} {
		if _, text := call(t, url+path, ""); !strings.Contains(text, want) {
			t.Errorf("%s is %s", path, text)
		}
	}
}
