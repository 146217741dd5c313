package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"grind/reports/plan"
	"grind/reports/result"
	"grind/units"
)

func TestEachDomainIsSizedOrRefusedByHowItScales(t *testing.T) {
	own := func(check result.Check) func(*result.Variant) {
		return func(v *result.Variant) {
			v.Audit.OwnAudit = &result.OwnAudit{}
			v.Check = &check
		}
	}
	boards := func(v *result.Variant) { v.Leaderboards = &result.Leaderboards{} }
	for name, c := range map[string]struct {
		become  func(*result.Variant)
		players units.Count
		refusal string
	}{
		"no part of its own":  {func(*result.Variant) {}, 1e6, ""},
		"profiles":            {func(v *result.Variant) { v.Profiles = &result.Profiles{} }, 1e6, ""},
		"boards":              {boards, 2000, ""},
		"far fuller boards":   {boards, 2100, "at least half"},
		"a busy player":       {own(result.Check{HottestShare: new(0.015)}), 1e6, ""},
		"a shared partition":  {own(result.Check{HottestShare: new(0.5)}), 1e6, "50% of all deliveries"},
		"shared, but as run":  {own(result.Check{HottestShare: new(0.5)}), 1000, ""},
		"a scan of every row": {own(result.Check{FullScans: 1}), 1e6, "every player's rows"},
	} {
		r := run("cassandra")
		c.become(&r.Variants[0])
		in := inputs()
		in.Players = c.players
		_, err := plan.New(r, in)
		if (err != nil) != (c.refusal != "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Rows that come back are counted for every account, and examined ones for those who are playing.
func TestBytesThatGrowWithTheRowsDoNotStandInForThem(t *testing.T) {
	r := run("mongo")
	v := &r.Variants[0]
	v.Audit.OwnAudit = &result.OwnAudit{}
	for i := range v.Ages {
		read := &v.Ages[i].Read
		read.BytesPerRead = new(80 * *read.RowsPerRead)
		read.DocumentsExaminedPerRead = new(1000 + *read.RowsPerRead)
	}
	v.Age = v.Ages[1]
	p, err := plan.New(r, inputs())
	if err != nil {
		t.Fatal(err)
	}
	if figures := fmt.Sprint(p.Designs[0].Figures); strings.Contains(figures, "stand in") {
		t.Error(figures)
	}
}

func TestADesignThatIsWrongOnlyUnderLoadIsNotRecommended(t *testing.T) {
	for _, wrong := range []int64{0, 1} {
		r := run("cassandra")
		r.Variants[0].Saturation.Answers = &result.Answers{AnswersChecked: 100, WrongAnswers: wrong}
		p, err := plan.New(r, inputs())
		if err != nil || (p.Designs[0].Failure != "") != (wrong > 0) {
			t.Errorf("with %d wrong answers: %+v, %v", wrong, p, err)
		}
	}
}
