package gate_test

import (
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"grind/reports/compare"
	"grind/reports/gate"
	"grind/reports/result"
	"grind/reports/threshold"
)

// noisy is a stored run with new rounds. The machine's speed changes with the run and with the round, and a round may
// stall.
func noisy(t *testing.T, random *rand.Rand, machine, slower float64) *result.Result {
	r := new(result.Result)
	text, err := os.ReadFile("../testdata/0.2.0-cassandra.json")
	if err := cmp.Or(err, json.Unmarshal(text, r)); err != nil { // which is quicker than result.Open
		t.Fatal(err)
	}
	r.Variants = []result.Variant{r.Variants[0], r.Variants[2]}
	run := machine * random.NormFloat64()
	for round := range r.Variants[0].Read.Rounds {
		mood := run + machine*random.NormFloat64()
		for i, factor := range []float64{slower, 1} {
			if random.Float64() < 0.02 {
				factor *= 10
			}
			r.Variants[i].Read.Rounds[round].P50 = factor * math.Exp(mood+0.04*random.NormFloat64())
		}
	}
	return r
}

func outcome(t *testing.T, r *result.Result, o gate.Options) (result.Outcome, string) {
	verdicts, err := gate.Judge(r, o)
	if err != nil {
		t.Fatal(err)
	}
	var reasons string
	for _, v := range verdicts {
		if v.Outcome != result.Passed {
			reasons += v.Threshold + ": " + v.Reason + "\n"
		}
	}
	return threshold.Overall(verdicts), reasons
}

func TestAControlTellsASlowerVariantFromASlowerMachine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for slower, want := range map[float64]result.Outcome{0.8: result.Passed, 1: result.Passed, 1.25: result.Failed} {
		right := 0
		for range 100 {
			o := gate.Options{
				Baseline: noisy(t, random, 0.3, 1), Latencies: []compare.Latency{{}}, Control: "rollup-safe",
			}
			if got, _ := outcome(t, noisy(t, random, 0.3, slower), o); got == want {
				right++
			}
		}
		if right < 95 {
			t.Errorf("at %g times the latency, %d of 100 %s", slower, right, want)
		}
	}
}

func TestAnIntervalHoldsTheTrueChange(t *testing.T) {
	random, held := rand.New(rand.NewPCG(2, 2)), 0
	for range 200 {
		pair := compare.ByName(noisy(t, random, 0.04, 1), noisy(t, random, 0.04, 1.5))[0]
		if c, err := (compare.Latency{}).Change(pair, compare.Pair{}, compare.QuietMachine); err == nil &&
			c.Low < 0.5 && c.High > 0.5 && c.IsClear() {
			held++
		}
	}
	if held < 190 {
		t.Errorf("%d of 200", held)
	}
}

func TestCompareSeldomTakesASharedMachineForAChange(t *testing.T) {
	random, differed := rand.New(rand.NewPCG(5, 5)), 0
	for range 200 {
		first := noisy(t, random, 0.1, 1)
		second := noisy(t, random, 0.1, 1)
		second.StartedAt = first.StartedAt.Add(time.Minute)
		if c, err := compare.Of(first, second, compare.Options{Variants: []string{"ledger", "ledger"}}); err != nil ||
			slices.ContainsFunc(c.Differences, compare.Difference.Differs) {
			differed++
		}
	}
	if differed > 10 {
		t.Errorf("%d of 200", differed)
	}
}

func TestSpellsOfStallsAreSeldomTakenForAChange(t *testing.T) {
	random, differed := rand.New(rand.NewPCG(4, 4)), 0
	stalling := func() *result.Variant {
		v := &noisy(t, random, 0, 1).Variants[0]
		spell := 0.2 * random.NormFloat64()
		v.Read.Rounds = make([]result.Round, 12)
		for i := range v.Read.Rounds {
			v.Read.Rounds[i].P99 = math.Exp(spell + 0.8*random.NormFloat64())
		}
		return v
	}
	for range 400 {
		if c, err := (compare.Latency{P99: true}).Change(compare.Pair{A: stalling(), B: stalling()}, compare.Pair{},
			compare.QuietMachine); err != nil || c.IsClear() {
			differed++
		}
	}
	if differed > 20 {
		t.Errorf("%d of 400", differed)
	}
}

func TestWhatCannotBeTrustedNeverPasses(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for want, spoil := range map[string]func(r, baseline *result.Result){
		"":                        func(_, _ *result.Result) {},
		"the run is partial":      func(r, _ *result.Result) { r.Partial = true },
		"the baseline is partial": func(_, b *result.Result) { b.Partial = true },
		"the seeds are":           func(_, b *result.Result) { b.Seed++ },
		"generators":              func(_, b *result.Result) { b.Versions.Generator++ },
		"rules or events differ": func(_, b *result.Result) {
			b.Scenario = []byte(strings.Replace(string(b.Scenario), `"1%"`, `"2%"`, 1))
		},
		"no samples":              func(r, _ *result.Result) { r.Variants[0].Read.BytesPerRead = nil },
		"baseline has no samples": func(_, b *result.Result) { b.Variants[0].Audit.PlayersChecked = 0 },
		"no such variant":         func(_, b *result.Result) { b.Variants = b.Variants[:1] },
		"only the baseline": func(_, b *result.Result) {
			b.Variants = append(b.Variants, result.Variant{Name: "gone"})
		},
		"generator fell behind": func(r, _ *result.Result) { r.Variants[0].Load.Behind = "generator" },
		"operations of": func(r, b *result.Result) {
			r.Variants[0].Read.Errors = 1
			b.Variants[0].Read.Errors = 1
		},
		"under 4 rounds":   func(_, b *result.Result) { b.Variants[0].Read.Rounds = b.Variants[0].Read.Rounds[:3] },
		"was timed at":     func(r, _ *result.Result) { r.Variants[0].Load.Offered++ },
		"hardware differs": func(r, _ *result.Result) { r.Hardware.Cores++ },
		"too rough": func(r, _ *result.Result) {
			for i := range r.Variants[0].Read.Rounds {
				r.Variants[0].Read.Rounds[i].P50 *= []float64{3, 1.0 / 3}[i/10]
			}
		},
	} {
		r := noisy(t, random, 0, 1)
		baseline := noisy(t, random, 0, 1)
		spoil(r, baseline)
		got, reasons := outcome(t, r, gate.Options{Baseline: baseline, Latencies: []compare.Latency{{}}})
		wantOutcome := result.Unjudged
		if want == "" {
			wantOutcome = result.Passed
		}
		if !strings.Contains(reasons, want) || got != wantOutcome {
			t.Errorf("%q: %s, with:\n%s", want, got, reasons)
		}
	}
}

func TestUnderFaultsOnlyTheSafeDesignsAreHeldToTheirAudits(t *testing.T) {
	for risk, want := range map[string]result.Outcome{"": result.Failed, "a redelivery counts twice": result.Passed} {
		r := noisy(t, rand.New(rand.NewPCG(1, 1)), 0, 1)
		baseline := noisy(t, rand.New(rand.NewPCG(1, 1)), 0, 1)
		other := r.Variants[0]
		other.Name, other.Design, other.Risk = "other", "other", risk
		baseline.Variants = append(baseline.Variants, other)
		other.Audit.PlayersWrong++
		r.Faults = make([]result.Fault, 1)
		r.Variants = append(r.Variants, other)
		if got, reasons := outcome(t, r, gate.Options{Baseline: baseline}); got != want {
			t.Error(risk, got, reasons)
		}
	}
}

func TestALostIndexFails(t *testing.T) {
	examining := func(documents float64) *result.Result {
		r := noisy(t, rand.New(rand.NewPCG(1, 1)), 0, 1)
		r.Variants[0].Read.DocumentsExaminedPerRead = &documents
		return r
	}
	for documents, want := range map[float64]result.Outcome{160: result.Passed, 12_000: result.Failed} {
		if got, reasons := outcome(t, examining(documents), gate.Options{Baseline: examining(150)}); got != want {
			t.Error(documents, got, reasons)
		}
	}
}

func TestDoubledRowsAlwaysFail(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	baseline := noisy(t, random, 0.3, 1)
	for variant := range baseline.Variants {
		r := noisy(t, random, 0.3, 0.5)
		*r.Variants[variant].Read.RowsPerRead *= 2
		if got, reasons := outcome(t, r, gate.Options{Baseline: baseline}); got != result.Failed {
			t.Error(got, reasons)
		}
	}
}
