package reports

import "grind/reports/result"

// Explain tells the story of one wrong answer.
func Explain(e result.Example) string {
	for _, d := range domains() {
		if story := d.explain(e); story != "" {
			return story
		}
	}
	return generic{}.explain(e)
}

// explainCommonCause describes a cause that any domain can have, and is "" for the others.
func explainCommonCause(cause result.Cause) string {
	switch cause {
	case result.Retried:
		return "Attempts at a write that seemed to fail had landed, and so it counted again when it was redelivered."
	case result.Missed:
		return "Writes that were acknowledged are not in the answer: they landed behind a cut, or were lost."
	case result.StoreFault:
		return "The design gives another answer in simulation, so the store has lost or changed a row."
	}
	return ""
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
			if key := designOf(&v) + " " + string(e.Cause); !shown[key] {
				shown[key] = true
				cases = append(cases, Case{v.Name, e})
			}
		}
	}
	return cases
}
