package reports

import (
	"fmt"

	"grind/reports/result"
)

func underFaults(v *result.Variant) *result.UnderFaults { return v.UnderFaults }

func hasFaults(r *result.Result) bool { return len(r.Variants) > 0 && r.Variants[0].UnderFaults != nil }

func faultFinding(r *result.Result) string {
	all := variantsOf(r)
	// Some requests fail under faults, but a variant is not praised if most did.
	mostlyFailed := func(v *result.Variant) bool {
		failed, timed := failuresOf(v)
		return 2*failed > timed
	}
	right := all.where(func(v *result.Variant) bool {
		return isRight(v) && !mostlyFailed(v)
	})
	var clauses []string
	if len(right) > 0 {
		clauses = append(clauses, "every player's answer is right under "+list(right.names()))
	}
	for _, v := range all.where(isWrong) {
		clauses = append(clauses, v.Name+" "+harmPhrase(domainOf(r), v.Audit))
	}
	clauses = append(clauses, wrongAnswerClause(all), failureClause(all.where(mostlyFailed)))
	return sentence("after " + plural(int64(len(r.Faults)), "real fault") + ", " + joinClauses(nil, clauses...))
}

// faultColumns take the place of a domain's costs, which a run with faults does not measure.
func faultColumns() []column {
	return append([]column{
		{"errors", func(v *result.Variant) string { return count(v.Failed()) }},
		countColumn("redelivered", underFaults, func(f *result.UnderFaults) int64 { return f.Redeliveries }),
		countColumn("job visits failed", underFaults, func(f *result.UnderFaults) int64 { return f.JobVisitsFailed }),
	}, readLatencyColumns()...)
}

func faultName(f result.Fault) string {
	if f.Node > 0 {
		return fmt.Sprint(f.Kind, " node ", f.Node)
	}
	return f.Kind
}

func recoverySection(r *result.Result) Section {
	t := Table{Header: append([]string{"fault", "in the traffic", "from s", "to s"}, r.Names()...)}
	for i, f := range r.Faults {
		row := []string{
			fmt.Sprint(i+1, " ", faultName(f)), f.At.UTC().Format("Mon 15:04"), figure(f.Began), figure(f.Ended),
		}
		for _, v := range variantsOf(r) {
			row = append(row, unknown)
			if v.UnderFaults != nil && i < len(v.UnderFaults.Recoveries) {
				row[len(row)-1] = optional(v.UnderFaults.Recoveries[i])
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return Section{
		ID: "faults", Title: "Faults, and time to recover", Table: t,
		Caption: "Each fault, and the seconds from its end until each variant had a whole second with no error and " +
			"nothing over 500 ms (measured):",
	}
}
