package reports

import (
	"fmt"
	"slices"

	"grind/reports/compare"
)

// ComparisonDocument shows a comparison of the results that are called a and b.
func ComparisonDocument(c *compare.Comparison, a, b string) Document {
	t := Table{Header: []string{"variant", "figure", "A", "B", "change (latency: a typical round's)", "verdict"}}
	for _, d := range c.Differences {
		t.Rows = append(t.Rows, []string{d.Variant, d.Metric, figure(d.A), figure(d.B), changeIn(d), verdictOn(d)})
	}
	return Document{Title: "comparison", Finding: comparisonFinding(c), Blocks: []Block{
		notes(c.Warnings),
		{Table: t, Words: true},
		prose("A is "+a+", and B is "+b+".", comparisonMethod(c)),
	}}
}

func changeIn(d compare.Difference) string {
	switch {
	case d.Change != nil:
		return d.Change.String()
	case d.A == 0 || d.A == d.B:
		return unknown
	case d.B > d.A:
		return "+" + figure(100*(d.B/d.A-1)) + "%"
	}
	return figure(100*(d.B/d.A-1)) + "%"
}

func verdictOn(d compare.Difference) string {
	isHigher := d.B > d.A
	if d.Change != nil {
		isHigher = d.Change.Estimate > 0
	}
	switch {
	case d.Reason != "":
		return "not judged: " + d.Reason
	case d.Differs() && isHigher:
		return "worse"
	case d.Differs():
		return "better"
	case d.Room != nil && (d.Room.Exact || d.A == d.B):
		return "the same"
	}
	return "no clear difference"
}

func comparisonFinding(c *compare.Comparison) string {
	var differing, unjudged []string
	for _, d := range c.Differences {
		if d.Spoilt {
			unjudged = append(unjudged, d.Reason)
		} else if d.Differs() {
			differing = append(differing, d.Variant)
		}
	}
	finding := "There is no clear difference between the two results."
	if n := len(differing); n > 0 {
		finding = fmt.Sprintf("The results differ in %d of %s, under %s.", n,
			plural(int64(len(c.Differences)), "figure"), list(slices.Compact(differing)))
	} else if len(unjudged) > 0 {
		finding = "What can be judged shows no clear difference."
	}
	if len(unjudged) > 0 {
		finding += fmt.Sprintf(" %s cannot be judged: %s.", plural(int64(len(unjudged)), "latency"), unjudged[0])
	}
	return finding
}

func comparisonMethod(c *compare.Comparison) string {
	const method = "A figure that does not repeat exactly differs only beyond the room that the gate gives it. " +
		"A latency's change is that of the typical round, with its 95% confidence interval"
	if c.Control != "" {
		return method + ", as a ratio to " + c.Control + " in the same round."
	}
	return method + ". That allows for a machine whose speed drifts: to see smaller changes, " +
		"name an unchanged variant as the --control."
}
