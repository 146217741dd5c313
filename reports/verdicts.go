package reports

import (
	"fmt"
	"slices"
	"strings"

	"grind/reports/gate"
	"grind/reports/result"
	"grind/reports/threshold"
)

// GateFormats returns the ways to write a result whose thresholds are a gate's verdicts. To keep the table short, a
// figure that is the same as the baseline's is only named under it.
func GateFormats(r *result.Result, coverage gate.Coverage, warnings []string, width int) Formats {
	t := Table{Header: []string{"outcome", "variant", "check", "baseline", "value", ""}}
	overall := threshold.Overall(r.Thresholds)
	var finding string
	for _, kind := range []struct {
		outcome       result.Outcome
		word, finding string
	}{
		{result.Failed, "FAILED", "The gate FAILS: %d of %d checks failed."},
		{result.Unjudged, "CANNOT JUDGE", "The gate CANNOT JUDGE %d of %d checks, and so does not pass."},
		{result.Passed, "passed", "The gate passes: %d of %d checks passed."},
	} {
		verdicts := slices.DeleteFunc(slices.Clone(r.Thresholds), func(v result.Verdict) bool {
			return v.Outcome != kind.outcome
		})
		if kind.outcome == overall {
			finding = fmt.Sprintf(kind.finding, len(verdicts), len(r.Thresholds))
		}
		for _, v := range slices.DeleteFunc(verdicts, coverage.IsUnchanged) {
			t.Rows = append(t.Rows, []string{
				kind.word, v.Variant, v.Threshold, optional(v.Baseline), optional(v.Value), v.Reason,
			})
		}
	}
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
