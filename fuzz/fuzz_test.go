package fuzz

import (
	"encoding"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"grind/input"
	"grind/reports"
	"grind/reports/gate"
	"grind/reports/plan"
	"grind/reports/result"
	"grind/reports/threshold"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/custom"
	"grind/service/store"
	"grind/units"
)

func addFiles(f *testing.F, patterns ...string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			f.Fatal("no", pattern)
		}
		for _, path := range paths {
			text, _ := os.ReadFile(path)
			f.Add(string(text))
		}
	}
}

func saved(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// refused checks that an error is the user's to fix.
func refused(t *testing.T, err error) bool {
	if err != nil && !input.IsBad(err) {
		t.Fatal(err)
	}
	return err != nil
}

func comesBack[T comparable, P interface {
	*T
	encoding.TextUnmarshaler
}](t *testing.T, text string) {
	var first, second T
	if P(&first).UnmarshalText([]byte(text)) != nil {
		return
	}
	written, err := json.Marshal(first)
	if err != nil || P(&second).UnmarshalText([]byte(strings.Trim(string(written), `"`))) != nil ||
		fmt.Sprint(first) != fmt.Sprint(second) {
		t.Fatalf("%q is read as the %T %v, written as %s, and read again as %v", text, first, first, written, second)
	}
}

func FuzzQuantities(f *testing.F) {
	for _, seed := range []string{
		"10k", "1,000", "1.5M", "0.5%", "2d23h59m", "250ms", "2TB", "p99.9=20ms", "2026-01-05T14:00:00Z",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		comesBack[units.Count](t, text)
		comesBack[units.Share](t, text)
		comesBack[units.Bytes](t, text)
		comesBack[units.Duration](t, text)
		comesBack[units.Time](t, text)
		// a lower one is refused later
		if goal := new(config.Goal); goal.UnmarshalText([]byte(text)) == nil && goal.Percentile >= 50 {
			comesBack[config.Goal](t, text)
		}
	})
}

func FuzzThreshold(f *testing.F) {
	f.Add("rollup-safe: read.latency_ms.p99 < 5")
	f.Add("cost.total <= baseline * 1.05")
	f.Fuzz(func(t *testing.T, text string) {
		if first, err := threshold.Parse(text); err == nil {
			if second, err := threshold.Parse(first.Text); err != nil || first.Selector != second.Selector {
				t.Fatalf("%+v is read again as %+v: %v", first, second, err)
			}
		}
	})
}

func FuzzAddress(f *testing.F) {
	f.Add("cql://ann:", "@host:9042?dc=one")
	f.Add("mongodb+srv://ann:p@ss", "/w@a,b/admin?tls=true")
	f.Add("mongodb://host/?tlsCertificateKeyFilePassword=", "&w=1")
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "hunter2"
		if strings.Contains(before+after, secret) {
			return
		}
		address := store.Address(before + secret + after)
		u, err := address.URL()
		if isSecret := strings.Contains(u.Password+u.Query.Get("tlsCertificateKeyFilePassword"), secret); err == nil &&
			isSecret && strings.Contains(address.String(), secret) {
			t.Fatalf("it is shown as %s", address)
		}
	})
}

func FuzzCQL(f *testing.F) {
	addFiles(f, "../docs/examples/*.cql", "../service/store/cql/*.cql")
	f.Fuzz(func(t *testing.T, text string) {
		for _, statement := range custom.SplitCQL(text, "file", 1) {
			again := custom.SplitCQL(statement.String(), "file", 1)
			if len(again) != 1 || !slices.Equal(custom.Words(again[0].String()), custom.Words(statement.String())) ||
				statement.Line > 1+strings.Count(text, "\n") {
				t.Fatalf("%q, on line %d, is split again into %q", statement, statement.Line, again)
			}
		}
	})
}

func FuzzScenario(f *testing.F) {
	addFiles(f, "../scenarios/*/*.yaml", "../docs/examples/*.yaml")
	f.Setenv("TOKEN", "anything")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := scenarios.Load(saved(t, text), scenarios.Overrides{})
		if refused(t, err) {
			return
		}
		if written, err := json.Marshal(s); err != nil {
			t.Fatal(err)
		} else if _, err := scenarios.FromJSON(written); err != nil {
			t.Fatalf("%s cannot be read again: %v", written, err)
		}
	})
}

func FuzzResult(f *testing.F) {
	addFiles(f, "../reports/testdata/*.json")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := result.Open(saved(t, text))
		if refused(t, err) {
			return
		}
		if verdicts, err := gate.Judge(r, gate.Options{Baseline: r}); err == nil && r.Partial &&
			threshold.Overall(verdicts) == result.Passed {
			t.Fatal("a partial result has passed")
		}
		_, _ = plan.At(r, plan.Defaults(), r.Variants[0].Name, 13)
		_ = reports.Terminal(io.Discard, r, 80)
		_ = reports.HTML(io.Discard, r)
	})
}
