package reports

import (
	"fmt"

	"grind/reports/result"
)

// Explain tells the story of one wrong answer.
func Explain(e result.Example) string {
	if e.Own != nil {
		return explainOwn(e)
	} else if story := explainBoard(e) + explainProfile(e); story != "" {
		return story
	}
	grant := fmt.Sprintf("A grant of %s XP (%s) happened on %s UTC", count(e.Amount), e.EventID, moment(e.OccurredAt))
	var story string
	switch e.Cause {
	case result.BehindCut:
		story = fmt.Sprintf("%s and arrived %s later, behind the cut of %s.", grant,
			roughly(e.DeliveredAt.Sub(e.OccurredAt)), moment(e.Cut))
	case result.Redelivery:
		story = fmt.Sprintf("%s, was delivered again on %s, and counted twice.", grant, moment(e.DeliveredAt))
	case result.Race:
		story = grant + " and raced another write, which stored a sum without it."
	case result.Drift:
		story = grant + ", and with it the rounding in the stored row grew to a whole point."
	case result.Unexplained:
		story = grant + ", and the answer was wrong from its delivery on."
	case result.Retried:
		story = "Attempts at a write that seemed to fail had landed, and so it counted again when it was redelivered."
	case result.Missed:
		story = "Writes that were acknowledged are not in the answer: they landed behind a cut, or were lost."
	case result.StoreFault:
		story = "The design gives another answer in simulation, so the store has lost or changed a row."
	}
	return fmt.Sprintf("%s has %s XP on %s and should have %s. %s", e.Player, count(e.Actual), e.Mini,
		count(e.Expected), story)
}

// Case is a wrong answer under one variant.
type Case struct {
	Variant string
	result.Example
}

// Cases returns one wrong answer for each design and cause.
func Cases(r *result.Result) (cases []Case) {
	shown := map[string]bool{}
	for _, v := range r.Variants {
		for _, e := range v.Audit.Examples {
			if key := kindOf(&v) + " " + string(e.Cause); !shown[key] {
				shown[key] = true
				cases = append(cases, Case{v.Name, e})
			}
		}
	}
	return cases
}
