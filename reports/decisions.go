package reports

import (
	"fmt"
	"slices"
	"strings"

	"grind/reports/compare"
	"grind/reports/gate"
	"grind/reports/result"
	"grind/reports/threshold"
)

// ComparisonDocument shows a comparison of the results that have two names.
func ComparisonDocument(c *compare.Comparison, a, b string) Document {
	t := Table{Header: []string{"variant", "figure", "A", "B", "change (latency: a typical round's)", "verdict"}}
	var differing, unjudged []string
	for _, d := range c.Differences {
		change, verdict := unknown, "no clear difference"
		if d.Change != nil {
			change = d.Change.String()
		} else if d.A != 0 && d.A != d.B {
			change = map[bool]string{true: "+"}[d.B > d.A] + figure(100*(d.B/d.A-1)) + "%"
		}
		switch higher := d.B > d.A; {
		case d.Reason != "":
			verdict = "not judged: " + d.Reason
			if d.Spoilt {
				unjudged = append(unjudged, d.Reason)
			}
		case d.Differs():
			if d.Change != nil {
				higher = d.Change.Estimate > 0
			}
			verdict = map[bool]string{true: "worse", false: "better"}[higher]
			differing = append(differing, d.Variant)
		case d.Room != nil && (d.Room.Exact || d.A == d.B):
			verdict = "the same"
		}
		t.Rows = append(t.Rows, []string{d.Variant, d.Metric, figure(d.A), figure(d.B), change, verdict})
	}
	finding := "There is no clear difference between the two results."
	if n := len(differing); n > 0 {
		finding = fmt.Sprintf("The results differ in %d of %s, under %s.", n, plural(int64(len(t.Rows)), "figure"),
			list(slices.Compact(differing)))
	}
	if len(unjudged) > 0 {
		if len(differing) == 0 {
			finding = "What can be judged shows no clear difference."
		}
		finding += fmt.Sprintf(" %s cannot be judged: %s.", plural(int64(len(unjudged)), "latency"), unjudged[0])
	}
	method := "A figure that does not repeat exactly differs only beyond the room that the gate gives it. " +
		"A latency's change is that of the typical round, with its 95% confidence interval"
	if c.Control != "" {
		method += ", as a ratio to " + c.Control + " in the same round"
	} else {
		method += ". That allows for a machine whose speed drifts: to see smaller changes, " +
			"name an unchanged variant as the --control"
	}
	return Document{Title: "comparison", Finding: finding, Blocks: []Block{
		notes(c.Warnings), {Table: t, Words: true}, prose("A is "+a+", and B is "+b+".", method+"."),
	}}
}

// GateFormats returns the ways to write a result whose thresholds are a gate's verdicts. To keep the table short, a
// figure that is the same as the baseline's is only named under it.
func GateFormats(r *result.Result, coverage gate.Coverage, warnings []string, width int) Formats {
	t := Table{Header: []string{"outcome", "variant", "check", "baseline", "value", ""}}
	tally := map[result.Outcome]int{}
	for _, outcome := range []result.Outcome{result.Failed, result.Unjudged, result.Passed} {
		for _, v := range r.Thresholds {
			if v.Outcome == outcome {
				tally[outcome]++
				if coverage.IsUnchanged(v) {
					continue
				}
				word := map[result.Outcome]string{
					result.Failed: "FAILED", result.Unjudged: "CANNOT JUDGE", result.Passed: "passed",
				}[outcome]
				t.Rows = append(t.Rows, []string{
					word, v.Variant, v.Threshold, optional(v.Baseline), optional(v.Value), v.Reason,
				})
			}
		}
	}
	overall := threshold.Overall(r.Thresholds)
	finding := fmt.Sprintf(map[result.Outcome]string{
		result.Passed:   "The gate passes: %d of %d checks passed.",
		result.Failed:   "The gate FAILS: %d of %d checks failed.",
		result.Unjudged: "The gate CANNOT JUDGE %d of %d checks, and so does not pass.",
	}[overall], tally[overall], len(r.Thresholds))
	blocks := []Block{{Table: t, Words: true}, coverageBlock(r, coverage), notes(warnings)}
	if overall == result.Failed && len(coverage.Held) > 0 {
		blocks = append(blocks, prose("If a figure is worse on purpose, make this result the baseline."))
	}
	formats := Document{Title: r.Name, Finding: finding, Blocks: blocks}.Formats(width)
	formats["junit"] = FormatsOf(r, width)["junit"]
	return formats
}

func coverageBlock(r *result.Result, coverage gate.Coverage) (b Block) {
	under := func(g gate.Group) string {
		if len(g.Variants) == len(r.Variants) {
			return ""
		}
		return " under " + list(g.Variants)
	}
	for _, g := range coverage.Held {
		b.Lines = append(b.Lines, fmt.Sprintf("Held to the baseline%s: %s.", under(g), strings.Join(g.Figures, ", ")))
	}
	for _, g := range coverage.NotHeld {
		b.Lines = append(b.Lines,
			fmt.Sprintf("Not held%s, since %s: %s.", under(g), g.Reason, strings.Join(g.Figures, ", ")))
	}
	return b
}

func failure(v result.Verdict) string {
	text := v.Variant + " has " + exactly(*v.Value)
	if v.Baseline != nil {
		text += ", and the baseline " + exactly(*v.Baseline)
	}
	if v.Reason != "" {
		text += ": " + v.Reason
	}
	return text
}

// Verdicts lists each threshold that did not pass, and then how many did.
func Verdicts(r *result.Result) (lines []string) {
	passed := 0
	for _, v := range r.Thresholds {
		switch v.Outcome {
		case result.Passed:
			passed++
		case result.Failed:
			lines = append(lines, fmt.Sprintf("FAILED  %s: %s", v.Threshold, failure(v)))
		case result.Unjudged:
			lines = append(lines, fmt.Sprintf("CANNOT JUDGE  %s: for %s, %s", v.Threshold, v.Variant, v.Reason))
		}
	}
	if len(r.Thresholds) > 0 {
		lines = append(lines, fmt.Sprintf("Thresholds: %d of %d passed.", passed, len(r.Thresholds)))
	}
	return lines
}
