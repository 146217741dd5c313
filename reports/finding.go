package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"grind/reports/result"
)

// byRisk puts first a design that has no known weakness.
func byRisk(a, b string) int { return min(len(a), 1) - min(len(b), 1) }

// Finding is what the run found, in one sentence.
func Finding(r *result.Result) string {
	switch {
	case r.Partial:
		return "This result is partial: the run stopped early, and its figures cover only what it had done."
	case hasFaults(r):
		return faultFinding(r)
	}
	return domainOf(r).finding(r)
}

// findingOf makes a sentence of some clauses, and ends it with each design that gives wrong answers.
func findingOf(r *result.Result, clauses ...string) string {
	all := variantsOf(r)
	named := map[string]bool{}
	for _, v := range all.where(isWrong) {
		if !named[designOf(v)] {
			named[designOf(v)] = true
			clauses = append(clauses, v.Name+" "+harmPhrase(domainOf(r), v.Audit))
		}
	}
	size := "with " + plural(r.Traffic.Players, "player") + " at " + age(r.Traffic.Weeks)
	return sentence(size + ", " + joinClauses(all, clauses...))
}

// harmPhrase says what a variant did, and to how many players.
func harmPhrase(d domain, a result.Audit) string {
	players := fmt.Sprintf("is wrong for %s of %s", count(a.PlayersWrong), plural(a.PlayersChecked, "player"))
	return list(append(d.harm(a), players))
}

// joinClauses ends with the variants whose timed requests were answered wrongly or failed, since no other clause tells
// of those.
func joinClauses(all variants, clauses ...string) string {
	clauses = append(clauses, wrongAnswerClause(all), failureClause(all))
	clauses = slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" })
	return cmp.Or(strings.Join(clauses, "; "),
		"the audit finds nobody wrong, but there are no reads to rank the variants by")
}

// failuresOf adds up a variant's timed operations at all ages.
func failuresOf(v *result.Variant) (failed, timed int64) {
	for _, a := range v.Ages {
		failed += a.Failed()
		timed += a.Read.Count + a.Write.Count
	}
	return failed, timed
}

func failureClause(all variants) string {
	failing := all.where((*result.Variant).HasErrors)
	if len(failing) == 0 {
		return ""
	}
	worst := slices.MaxFunc(failing, func(a, b *result.Variant) int {
		underA, _ := failuresOf(a)
		underB, _ := failuresOf(b)
		return cmp.Compare(underA, underB)
	})
	failed, timed := failuresOf(worst)
	text := fmt.Sprintf("%s fails %s of %s", worst.Name, count(failed), plural(timed, "timed operation"))
	if len(failing) > 1 {
		text += ", and some fail under " +
			list(failing.where(func(v *result.Variant) bool { return v != worst }).names())
	}
	return text
}
