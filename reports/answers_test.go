package reports_test

import (
	"strings"
	"testing"

	"grind/reports"
	"grind/reports/result"
)

func TestAVariantThatIsWrongOnlyUnderLoadIsNamedAndNeverPraised(t *testing.T) {
	for _, hasFaults := range []bool{false, true} {
		for _, wrong := range []int64{0, 3} {
			r := twoDesigns(func(ledger, sum *result.Variant) {
				sum.Read.DocumentsExaminedPerRead = new(12.0)
				sum.Read.Answers = &result.Answers{
					AnswersChecked: 152, WrongAnswers: wrong, FirstWrongAnswer: "<b>7</b> for 9", StaleAnswers: 5,
				}
				if hasFaults {
					ledger.UnderFaults = &result.UnderFaults{}
					sum.UnderFaults = &result.UnderFaults{}
				}
			})
			text, page := render(t, r)
			finding := reports.Finding(r)
			isPraised := strings.Contains(finding, "sum examines") || strings.Contains(finding, "ledger and sum")
			for _, shown := range []bool{
				!isPraised,
				strings.Contains(finding, "sum is wrong in 3 of 152 timed answers"),
				strings.Contains(text, "wrong answers"),
				strings.Contains(page, "&lt;b&gt;7&lt;/b&gt; for 9"),
			} {
				if shown != (wrong > 0) {
					t.Errorf("with %d wrong answers:\n%s", wrong, text)
				}
			}
			if !strings.Contains(text, "5 lacked recent writes") {
				t.Error(text)
			}
		}
	}
}
