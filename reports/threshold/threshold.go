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

var syntax = regexp.MustCompile(`^\s*(?:(.*?)\s*:)?\s*([\w.]+)\s*(==|!=|<=|>=|<|>)\s*(baseline\s*(?:\*\s*|$))?(\S*)\s*$`)

// Parse reads a threshold, and checks that its metric exists.
func Parse(text string) (Threshold, error) {
	parts := syntax.FindStringSubmatch(text)
	if parts == nil {
		return Threshold{}, input.Errorf("%q is not a threshold: write [variant:] metric op value, such as %q",
			text, "rollup-safe: audit.players_wrong == 0")
	}
	t := Threshold{Text: strings.TrimSpace(text), Selector: parts[1], metric: parts[2], op: parts[3], ofBaseline: parts[4] != ""}
	if known := Metrics(); !slices.Contains(known, t.metric) {
		return t, input.Errorf("unknown metric %q: %s", t.metric, input.Suggest(t.metric, known))
	}
	number := parts[5]
	if t.ofBaseline && !strings.Contains(parts[4], "*") {
		number = "1"
	}
	var err error
	if t.value, err = strconv.ParseFloat(number, 64); err != nil || math.IsNaN(t.value) || math.IsInf(t.value, 0) {
		return t, input.Errorf("in %q, %q is not a plain number; times are in milliseconds", text, number)
	}
	return t, nil
}

// Applies reports whether the threshold is about a variant, given all the variants' names. A selector means a
// design only when no variant has that name.
func (t Threshold) Applies(name, design string, names []string) bool {
	return t.Selector == "" || t.Selector == name || t.Selector == design && !slices.Contains(names, design)
}

// Judge applies each threshold to each variant that it is about.
func Judge(r *result.Result, thresholds []Threshold) []result.Verdict {
	var names []string
	for _, v := range r.Variants {
		names = append(names, v.Name)
	}
	verdicts := []result.Verdict{}
	for _, t := range thresholds {
		before := len(verdicts)
		for i := range r.Variants {
			if v := &r.Variants[i]; t.Applies(v.Name, v.Design, names) {
				verdicts = append(verdicts, t.judge(v, r.Partial))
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

func (t Threshold) judge(v *result.Variant, partial bool) result.Verdict {
	verdict := result.Verdict{Threshold: t.Text, Variant: v.Name, Outcome: result.Unjudged, Value: valueOf(v, t.metric)}
	behind := ""
	if v.Load != nil && dependsOnPace(t.metric) {
		behind = v.Load.Behind
	}
	switch {
	case partial:
		verdict.Reason = "the run is partial"
	case t.ofBaseline:
		verdict.Reason = "there is no baseline to compare with"
	case verdict.Value == nil || lacksSamples(v, t.metric):
		verdict.Reason = fmt.Sprintf("there are no samples of %s on the %s store", t.metric, v.Store)
	case behind != "generator" && !t.holds(*verdict.Value):
		verdict.Outcome = result.Failed
	case behind != "":
		verdict.Reason = fmt.Sprintf("the %s fell behind, so %s is not that of the rate asked for", behind, t.metric)
	default:
		verdict.Outcome = result.Passed
	}
	return verdict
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

// Overall is the worst outcome: a failure outweighs a threshold that could not be judged.
func Overall(verdicts []result.Verdict) result.Outcome {
	for _, outcome := range []result.Outcome{result.Failed, result.Unjudged} {
		if slices.ContainsFunc(verdicts, func(v result.Verdict) bool { return v.Outcome == outcome }) {
			return outcome
		}
	}
	return result.Passed
}
