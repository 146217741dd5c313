package reports

import (
	"grind/reports/result"
	"grind/units"
)

// timeline is one wrong answer, step by step.
type timeline struct {
	Case
	Summary string // follows the variant's name
	Steps   []timelineStep
}

type timelineStep struct {
	Class, What, When string
	Since             string // the time from the step before
}

// lostGrant returns the first grant that landed behind a cut, or nil.
func lostGrant(r *result.Result) *timeline {
	for _, c := range Cases(r) {
		if c.Cause != result.BehindCut {
			continue
		}
		t := &timeline{Case: c, Summary: "lost one grant"}
		last := c.OccurredAt
		step := func(class, what string, at units.Time) {
			t.Steps = append(t.Steps, timelineStep{
				Class: class, What: what, When: moment(at), Since: roughly(at.Sub(last)),
			})
			last = at
		}
		step("earned", c.Player+" earns "+count(c.Amount)+" XP for "+c.Mini, c.OccurredAt)
		if c.JobAt == c.Cut {
			step("job", "The job sums what has arrived and moves the cut here", c.Cut)
		} else {
			step("job", "The cut", c.Cut)
			step("job", "The job sums what has arrived before the cut", c.JobAt)
		}
		step("lost", "The grant arrives. Its time is behind the cut, so no read counts it", c.DeliveredAt)
		return t
	}
	return nil
}
