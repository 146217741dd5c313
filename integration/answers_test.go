//go:build databases

package integration

import (
	"testing"

	"grind/reports/result"
)

// checkAnswers holds a variant whose audit is clean, and that has no known weakness, to having been right all along.
func checkAnswers(t testing.TB, v *result.Variant) {
	t.Helper()
	found := v.AllAnswers()
	isSound := v.Risk == "" && v.Audit.PlayersWrong == 0
	// Under faults on a busy machine, every read may time out.
	noneJudged := found.AnswersChecked == found.UnjudgedAnswers && v.UnderFaults == nil
	if noneJudged || isSound && found.WrongAnswers > 0 {
		t.Errorf("%s: the timed answers are %+v", v.Name, found)
	}
}
