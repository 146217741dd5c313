package customsim

import (
	"fmt"
	"slices"

	"github.com/google/uuid"

	"grind/reports/result"
	"grind/service/custom"
	"grind/sim/workload"
	"grind/units"
)

// grind cannot see inside a user's design, so it explains a wrong answer by finding a cause that would give exactly
// that answer. One such match may be chance, so it goes by the causes that match the most answers.

const mostExplained, mostExamples = 200, 3

// causes are in the order that breaks a tie: those that are less often chance come first.
var causes = []result.Cause{
	result.ExpiredReceipt, result.Redelivery, result.LastArrival, result.Collision, result.BehindCut, result.UnsafeJob,
	result.Expired,
	result.Outlived,
	result.EmptyAnswer, result.NoCount, result.CutOff, result.LostWrite, result.MissedBucket, result.MissingNewest,
	result.MissingOldest,
	result.Rounding,
}

func (w *Workload) inquiries(v *variant) (all []*inquiry, _ error) {
	page := pageOf(v.audit.Suspects)
	for i := range v.audit.Suspects {
		s := &v.audit.Suspects[i]
		history, err := w.source.History(s.Player, units.Forever, nil)
		if err != nil || len(all) >= mostExplained {
			return all, err
		}
		truth := w.auditTruth(v, s.Player, history)
		for _, mistake := range s.Answer.Mistakes[:min(len(s.Answer.Mistakes), mostExplained)] {
			q := newInquiry(s, truth, mistake)
			q.investigate(v, page)
			all = append(all, q)
		}
	}
	return all, nil
}

// pageOf returns the most rows that a wrong answer has, if several of them, and at least half, have just so many.
// Otherwise it is 0.
func pageOf(suspects []workload.Suspect[wrongAnswer]) int {
	page, alike := 0, 0
	for _, s := range suspects {
		if s.Answer.Evidence.Rows > page {
			page, alike = s.Answer.Evidence.Rows, 0
		}
		if s.Answer.Evidence.Rows == page {
			alike++
		}
	}
	if alike < 2 || 2*alike < len(suspects) {
		return 0
	}
	return page
}

// examples returns one for each of the causes that explain the most.
func (w *Workload) examples(v *variant) (examples []result.Example, _ error) {
	open, err := w.inquiries(v)
	total := len(open)
	for len(open) > 0 && len(examples) < mostExamples {
		cause, most := result.Unexplained, 0
		for _, candidate := range causes {
			if n := len(slices.DeleteFunc(slices.Clone(open),
				func(q *inquiry) bool { return !q.has(candidate) })); n > most {
				cause, most = candidate, n
			}
		}
		if most*10 < total { // a few matches among many answers are chance
			cause, most = result.Unexplained, len(open)
		}
		if len(examples) > 0 && most*10 < total {
			break
		}
		explained := func(q *inquiry) bool { return cause == result.Unexplained || q.has(cause) }
		q := open[slices.IndexFunc(open, explained)]
		e := q.matches[cause]
		e.Cause = cause
		e.Player = w.source.Name(q.Player)
		e.Subject = v.design.Redact(v.design.Expect.Describe(q.Key))
		e.Own = &result.OwnAnswer{
			Expected: brief(q.Expected.String()), Actual: brief(v.design.Redact(q.Actual.String())), Alike: int64(most),
			LookedAt: int64(total),
		}
		if id, parseErr := uuid.Parse(e.EventID); parseErr == nil {
			sent := custom.Event{ID: id}
			scramble(&sent, v.prefix)
			if v.prefix == "" {
				e.EventID = w.source.EventName(q.Player, id)
			} else { // as the service knows it
				e.EventID = sent.ID.String()
			}
			e.Value = brief(e.Value)
		}
		examples = append(examples, e)
		open = slices.DeleteFunc(open, explained)
	}
	return examples, err
}

func brief(text string) string {
	if len(text) > 80 {
		return fmt.Sprintf("%.60s…", text)
	}
	return text
}
