package result

import "cmp"

// Answers is what the check of the timed answers found. An answer is right if it has every write that was
// acknowledged before its read began, and any of those that were in flight.
type Answers struct {
	AnswersChecked int64 `json:"answers_checked"`
	// WrongAnswers were wrong although nothing was being written to their player or board.
	WrongAnswers     int64  `json:"wrong_answers"`
	FirstWrongAnswer string `json:"first_wrong_answer,omitempty"`
	// StaleAnswers lacked acknowledged writes, in a way that the variant allows: settle, a cache or secondaries.
	StaleAnswers int64 `json:"stale_answers"`
	// WrongDuringWrites were wrong while a write or a job overlapped them, and so may have been wrong only in passing.
	WrongDuringWrites int64 `json:"wrong_during_writes"`
	// UnjudgedAnswers had too many writes in flight to tell.
	UnjudgedAnswers int64 `json:"unjudged_answers"`
}

// Merge adds the counts of other reads.
func (a *Answers) Merge(other Answers) {
	a.AnswersChecked += other.AnswersChecked
	a.WrongAnswers += other.WrongAnswers
	a.FirstWrongAnswer = cmp.Or(a.FirstWrongAnswer, other.FirstWrongAnswer)
	a.StaleAnswers += other.StaleAnswers
	a.WrongDuringWrites += other.WrongDuringWrites
	a.UnjudgedAnswers += other.UnjudgedAnswers
}

// AllAnswers adds up the answers that were checked at every age and in any search for the highest rate.
func (v *Variant) AllAnswers() (all Answers) {
	var parts []*Answers
	for _, earlier := range v.Ages[:max(len(v.Ages)-1, 0)] {
		parts = append(parts, earlier.Read.Answers)
	}
	parts = append(parts, v.Read.Answers)
	if v.Saturation != nil {
		parts = append(parts, v.Saturation.Answers)
	}
	for _, part := range parts {
		if part != nil {
			all.Merge(*part)
		}
	}
	return all
}
