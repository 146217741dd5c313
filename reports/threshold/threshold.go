// Package threshold judges a result against expressions like `rollup-safe: audit.players_wrong == 0`.
// What was not measured never passes.
package threshold

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"grind/input"
	"grind/reports/compare"
	"grind/reports/result"
)

// Threshold is `[variant:] metric op value`.
type Threshold struct {
	Text string
	// Selector is a variant's name or a design's. If it is empty the threshold applies to every variant.
	Selector string

	metric, op string
	value      float64
	ofBaseline bool
}

var syntax = regexp.MustCompile(
	`^\s*(?:(.*?)\s*:)?\s*([\w.]+)\s*(==|!=|<=|>=|<|>)\s*(baseline\s*(?:\*\s*|$))?(\S*)\s*$`,
)

// Parse reads a threshold, and checks that its metric exists.
func Parse(text string) (Threshold, error) {
	parts := syntax.FindStringSubmatch(text)
	if parts == nil {
		return Threshold{}, input.Errorf("%q is not a threshold: write [variant:] metric op value, such as %q",
			text, "rollup-safe: audit.players_wrong == 0")
	}
	t := Threshold{
		Text: strings.TrimSpace(text), Selector: parts[1], metric: parts[2], op: parts[3], ofBaseline: parts[4] != "",
	}
	if known := Metrics(); !slices.Contains(known, t.metric) {
		return t, input.Errorf("unknown metric %q: %s", t.metric, input.Suggest(t.metric, known))
	}
	number := parts[5]
	if t.ofBaseline && !strings.Contains(parts[4], "*") {
		number = "1"
	}
	var err error
	t.value, err = strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(t.value) || math.IsInf(t.value, 0) {
		return t, input.Errorf("in %q, %q is not a plain number; times are in milliseconds", text, number)
	}
	return t, nil
}

// Applies reports whether the threshold is about a variant, given all the variants' names. A selector means a
// design only when no variant has that name.
func (t Threshold) Applies(name, design string, names []string) bool {
	return t.Selector == "" || t.Selector == name || t.Selector == design && !slices.Contains(names, design)
}

// ParseAll reads several.
func ParseAll(texts []string) (thresholds []Threshold, _ error) {
	for _, text := range texts {
		t, err := Parse(text)
		if err != nil {
			return nil, err
		}
		thresholds = append(thresholds, t)
	}
	return thresholds, nil
}

// Unfit says why a result cannot be judged at all, or not against a baseline, which may be nil. It is "" if it can.
func Unfit(r, baseline *result.Result) string {
	switch {
	case r.Partial:
		return "the run is partial"
	case baseline == nil:
		return ""
	case baseline.Partial:
		return "the baseline is partial"
	}
	if other := compare.OtherScenario(baseline, r); other != "" {
		return "the baseline is from another scenario: " + other
	}
	return ""
}

// Judge applies each threshold to each variant that it is about. The baseline may be nil.
func Judge(r, baseline *result.Result, thresholds []Threshold) []result.Verdict {
	verdicts := []result.Verdict{}
	for _, t := range thresholds {
		before := len(verdicts)
		for i := range r.Variants {
			if v := &r.Variants[i]; t.Applies(v.Name, v.Design, r.Names()) {
				verdicts = append(verdicts, t.judge(r, baseline, v))
			}
		}
		if len(verdicts) == before {
			verdicts = append(verdicts, result.Verdict{
				Threshold: t.Text, Variant: t.Selector, Outcome: result.Unjudged, Reason: "the run has no such variant",
			})
		}
	}
	return verdicts
}

func (t Threshold) judge(r, baseline *result.Result, v *result.Variant) result.Verdict {
	found := read(v, t.metric)
	verdict := result.Verdict{
		Threshold: t.Text, Variant: v.Name, Outcome: result.Unjudged, Value: found.value, Reason: Unfit(r, nil),
	}
	if t.ofBaseline && verdict.Reason == "" {
		verdict.Baseline, verdict.Reason = t.inBaseline(r, baseline, v)
		if verdict.Baseline != nil {
			t.value *= *verdict.Baseline
		}
	}
	switch {
	case verdict.Reason != "":
	case found.value == nil:
		verdict.Reason = fmt.Sprintf("there are no samples of %s on the %s store", t.metric, v.Store)
	case found.atLeast && (!t.holds(*found.value) || !t.holds(math.Inf(1))):
		verdict.Reason = "the search stopped short of the store's own limit"
	case found.behind != "generator" && !t.holds(*found.value):
		verdict.Outcome = result.Failed
	case found.floor != nil && t.isExceededBy(*found.floor):
		verdict.Outcome = result.Failed
	case found.behind != "":
		verdict.Reason = fmt.Sprintf("the %s fell behind, so %s is not that of the rate asked for", found.behind,
			t.metric)
	case found.leftOut > mostLeftOut:
		verdict.Reason = fmt.Sprintf("%.3g%% of the operations failed, and %s is of the rest alone", 100*found.leftOut,
			t.metric)
	default:
		verdict.Outcome = result.Passed
	}
	return verdict
}

// inBaseline returns the metric of a variant's namesake there, or else the reason that it cannot be used.
func (t Threshold) inBaseline(r, baseline *result.Result, v *result.Variant) (_ *float64, reason string) {
	if baseline == nil {
		return nil, "there is no baseline to compare with"
	}
	namesake := baseline.Find(v.Name)
	reason = Unfit(r, baseline)
	if reason != "" {
		return nil, reason
	} else if namesake == nil {
		return nil, "the baseline has no such variant"
	}
	switch found := read(namesake, t.metric); {
	case found.value == nil:
		return nil, "the baseline has no samples of " + t.metric
	case found.behind != "" || found.atLeast:
		return nil, "the baseline did not reach the rate that it needed"
	case dependsOnPace(t.metric) || strings.HasPrefix(t.metric, "saturation."):
		return found.value, compare.OtherPace(namesake, v)
	default:
		return found.value, ""
	}
}

func (t Threshold) holds(measured float64) bool {
	switch t.op {
	case "==":
		return measured == t.value
	case "!=":
		return measured != t.value
	case "<=":
		return measured <= t.value
	case ">=":
		return measured >= t.value
	case "<":
		return measured < t.value
	}
	return measured > t.value
}

// isExceededBy reports whether a value fails, and any higher one would too.
func (t Threshold) isExceededBy(floor float64) bool {
	return floor >= t.value && !t.holds(floor) && !t.holds(math.Inf(1))
}

// Overall is the worst outcome: a failure outweighs a threshold that could not be judged.
func Overall(verdicts []result.Verdict) result.Outcome {
	for _, outcome := range []result.Outcome{result.Failed, result.Unjudged} {
		if slices.ContainsFunc(verdicts, func(v result.Verdict) bool { return v.Outcome == outcome }) {
			return outcome
		}
	}
	return result.Passed
}
