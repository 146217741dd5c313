package sim_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"grind/reports"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/sim"
	"grind/sim/progress"
	"grind/units"
)

func TestASearchChangesNoAnswerAndNoCount(t *testing.T) {
	doubling := (&ledger{key: func(_ entry, write int) string { return fmt.Sprint(write) }}).start(t)
	for _, design := range []string{"rollup", "replace", "nested", "own"} {
		var found [2]result.Variant
		for i, search := range []*config.Saturation{
			nil, {Goal: config.Goal{Percentile: 50, Under: 10}, Step: 1, MaxRate: 2000},
		} {
			s, err := own(t, doubling)
			if designs := []string{design}; design != "own" {
				s, err = scenarios.Load(scenarios.DefaultFor(designs), scenarios.Overrides{
					Designs: designs, Players: new(units.Count(50)), Duration: new(20 * units.Millisecond),
				})
			}
			must(t, err)
			s.Saturation, s.Measure.Rate = search, 1000
			r, err := sim.Run(t.Context(), s, sim.Options{Scratch: scratch(t)})
			must(t, err)
			found[i] = r.Variants[0]
			found[i].Audit.Examples = nil // which name a service's events as each run sent them
		}
		plain, searched := found[0], found[1]
		if diff := cmp.Diff([]any{plain.Audit, plain.Cost, plain.Loaded.Entries}, []any{
			searched.Audit, searched.Cost, searched.Loaded.Entries,
		}); diff != "" || plain.Saturation != nil {
			t.Errorf("%s: %s", design, diff)
		}
		for _, trial := range searched.Saturation.Trials {
			if trial.Errors > 0 || trial.Achieved == 0 || trial.ServerCores != nil {
				t.Errorf("%s: %+v", design, trial)
			}
		}
	}
}

func TestWhoWasTheLimitIsSaidPlainly(t *testing.T) {
	cores := float64(runtime.GOMAXPROCS(0))
	for _, c := range []struct {
		failed result.Trial
		want   result.Limit
	}{
		{result.Trial{GeneratorCores: 0.1 * cores}, result.ByTarget},
		{result.Trial{GeneratorCores: 0.9 * cores}, result.ByGenerator},
		{result.Trial{GeneratorCores: 0.9 * cores, Errors: 1}, result.ByTarget},
		{result.Trial{GeneratorCores: 0.1 * cores, SentLate: 15}, result.ByGenerator},
		{result.Trial{GeneratorCores: 0.3 * cores, SentLate: 15, ServerCores: new(0.7 * cores)}, result.ByTarget},
		{result.Trial{GeneratorCores: 0.6 * cores, ServerCores: new(0.4 * cores)}, result.ByGenerator},
	} {
		got := sim.LimitOf("cassandra", c.failed)
		var text bytes.Buffer
		must(t, reports.Terminal(&text, &result.Result{
			Partial:  true,
			Variants: []result.Variant{{Name: "v", Saturation: &result.Saturation{Rate: 100, LimitedBy: got}}},
		}, 0))
		if said := strings.Contains(text.String(), "the generator was the limit, not the database") &&
			strings.Contains(text.String(), "at least 100"); got != c.want || said != (got == result.ByGenerator) {
			t.Errorf("%+v is put down to the %s:\n%s", c.failed, got, &text)
		}
	}
	if got := sim.LimitOf("embedded", result.Trial{}); got != result.ByProcess {
		t.Error(got)
	}
}

type writerFunc func(text string)

func (f writerFunc) Write(p []byte) (int, error) { f(string(p)); return len(p), nil }

func TestARunCanBeWatched(t *testing.T) {
	t.Parallel() // it mostly waits, for the first line of progress
	var mu sync.Mutex
	var shown string
	watcher := progress.Reporter{Live: progress.NewLive(), Out: writerFunc(func(text string) {
		mu.Lock()
		defer mu.Unlock()
		shown += text
	})}
	server, err := watcher.Serve(t.Context(), ":0")
	must(t, err)
	defer func() { _ = server.Close() }()
	s, err := scenarios.Load("xp-rollups", scenarios.Overrides{
		Designs: []string{"ledger"}, Players: new(units.Count(50)), Weeks: new(units.Count(1)),
		Rate: new(units.Count(10)), Duration: new(10800 * units.Millisecond),
	})
	must(t, err)
	r, err := sim.Run(t.Context(), s, sim.Options{Scratch: scratch(t), Progress: watcher})
	must(t, err)

	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet,
		regexp.MustCompile(`http://127.0.0.1:\d+/metrics`).FindString(shown), nil)
	answer, err := http.DefaultClient.Do(request)
	must(t, err)
	defer func() { _ = answer.Body.Close() }()
	metrics, _ := io.ReadAll(answer.Body)
	for _, want := range []string{
		fmt.Sprintf(`grind_run_operations_total{kind="read",variant="ledger"} %d`, r.Variants[0].Read.Count),
		`grind_run_errors_total{kind="read",variant="ledger"} 0`,
		`grind_run_offered_per_second{variant="ledger"} 10`, `grind_run_step_done_ratio{step="Auditing"} 1`,
		`grind_run_p99_seconds{kind="read",variant="ledger"} `,
	} {
		if !strings.Contains(string(metrics), want) {
			t.Errorf("%s is not in:\n%s", want, metrics)
		}
	}
	if !regexp.MustCompile(
		`Timing at week 1: \d+%, about \w+ left; ledger: \d+ of \d+/s, p99 [\d.]+ ms, 0 errors`,
	).MatchString(shown) {
		t.Error(shown)
	}
}

// BenchmarkSearch looks for the limits of services that are held to a known rate: by a queue, or by refusing the rest.
func BenchmarkSearch(b *testing.B) {
	for _, c := range []struct {
		limit   float64
		refuses bool
	}{{310, false}, {1700, false}, {7300, false}, {2500, true}} {
		b.Run(fmt.Sprintf("limit=%g/refuses=%t", c.limit, c.refuses), func(b *testing.B) {
			var mu sync.Mutex
			var free time.Time
			searching := false
			service := &ledger{admit: func(player string) bool {
				mu.Lock()
				searching = searching || strings.Contains(player, "~guest")
				wait := max(time.Until(free), 0)
				admitted := !searching || !c.refuses || wait < 20*time.Millisecond
				if searching && admitted {
					free = time.Now().Add(wait + time.Duration(float64(time.Second)/c.limit))
				}
				mu.Unlock()
				if !c.refuses {
					time.Sleep(wait)
				}
				return admitted
			}}
			s, err := own(b, service.start(b), "players: 40", "players: 1", "weeks: 6", "weeks: 1", "rate: 1000}",
				"rate: 100}\nsaturation: {goal: p99=20ms}")
			must(b, err)
			r, _ := sim.Run(b.Context(), s, sim.Options{}) // the audit that follows may be refused
			found := r.Variants[0].Saturation
			b.ReportMetric(found.Rate, "found/s")
			b.ReportMetric(100*(found.Rate/c.limit-1), "%error")
			if found.LimitedBy != result.ByTarget {
				b.Errorf("limited by the %s", found.LimitedBy)
			}
		})
	}
}
