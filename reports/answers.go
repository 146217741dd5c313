package reports

import (
	"fmt"
	"slices"
	"strings"

	"grind/reports/result"
)

// answersWrongly reports whether any timed answer was wrong, whatever the audit found afterwards.
func answersWrongly(v *result.Variant) bool { return v.AllAnswers().WrongAnswers > 0 }

// wrongAnswerClause names the variants that were wrong only while they were timed, which the audit cannot show.
func wrongAnswerClause(all variants) string {
	var clauses []string
	for _, v := range all.where(func(v *result.Variant) bool { return answersWrongly(v) && !isWrong(v) }) {
		answers := v.AllAnswers()
		clauses = append(clauses, fmt.Sprintf("%s is wrong in %s of %s", v.Name, count(answers.WrongAnswers),
			plural(answers.AnswersChecked, "timed answer")))
	}
	return strings.Join(clauses, "; ")
}

// wrongAnswerColumns is one column if any variant has wrong answers, and otherwise none.
func wrongAnswerColumns(all variants) []column {
	if !slices.ContainsFunc(all, answersWrongly) {
		return nil
	}
	return []column{{"wrong answers", func(v *result.Variant) string {
		if answers := v.AllAnswers(); answers.AnswersChecked > 0 {
			return count(answers.WrongAnswers)
		}
		return unknown
	}}}
}

// answerWarnings shows a wrong answer that the audit has no example of, and counts those that were neither right nor
// wrong.
func answerWarnings(v *result.Variant) (warnings []string) {
	answers := v.AllAnswers()
	if answers.WrongAnswers > 0 && !isWrong(v) {
		warnings = append(warnings, fmt.Sprintf("%s: the first wrong answer was: %s", v.Name, answers.FirstWrongAnswer))
	}
	var others []string
	add := func(number int64, what string) {
		if number > 0 {
			others = append(others, count(number)+" "+what)
		}
	}
	add(answers.StaleAnswers, "lacked recent writes, as its settings allow")
	add(answers.WrongDuringWrites, "went wrong while a write overlapped, perhaps only in passing")
	add(answers.UnjudgedAnswers, "had too many writes in flight to judge")
	if len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s: of %s, %s.", v.Name,
			plural(answers.AnswersChecked, "timed answer"), strings.Join(others, "; ")))
	}
	return warnings
}
