package reports

import (
	"cmp"
	"fmt"

	"grind/reports/result"
	"grind/service/store"
)

// ownDomain reports on designs of the user's own, whose rows are counted as they come back from a real store.
type ownDomain struct{ generic }

func (ownDomain) recognizes(v *result.Variant) bool { return v.IsOwnDesign() }

func (ownDomain) finding(r *result.Result) string {
	// A service's rows are those of its answer, and not what its database read, so they rank only with another's.
	ranked := variantsOf(r).where(func(v *result.Variant) bool { return !store.Address(v.Store).IsService() })
	if len(ranked) == 0 {
		ranked = variantsOf(r)
	}
	return findingOf(r, savingClause(ranked, "rows"))
}

func (ownDomain) costColumns(*result.Result) []column {
	return []column{
		rowsPerRead("rows"),
		{"round trips", func(v *result.Variant) string { return optional(v.Read.RoundTripsPerRead) }},
		totalCost(),
		columnOf("p50 ms", readLatency, p50), columnOf("p99 ms", readLatency, p99),
		columnOf("write p50", writeLatency, p50),
	}
}

func (ownDomain) harmColumns() []column {
	audit := auditPart(func(a *result.Audit) *result.OwnAudit { return a.OwnAudit })
	return []column{
		columnOf("lost", audit, func(a *result.OwnAudit) string { return optional(a.Lost) }),
		columnOf("extra", audit, func(a *result.OwnAudit) string { return optional(a.Extra) }),
	}
}

func (ownDomain) sections(r *result.Result) []Section { return []Section{checkSection(variantsOf(r))} }

func (ownDomain) rowsNote() string {
	return "those that came back, for up to 1,000 players in the last day or period"
}

func (d ownDomain) costNote(r *result.Result) string {
	examined := variantsOf(r).where(func(v *result.Variant) bool { return v.Cost != nil && v.Cost.Examined != nil })
	switch len(examined) {
	case 0:
		return d.generic.costNote(r)
	case len(r.Variants):
		return d.generic.costNote(r) + " It counts the rows that the server examined, not only those that came back."
	}
	return d.generic.costNote(r) + " Under " + list(examined.names()) +
		" it counts the rows that the server examined, not only those that came back."
}

func afterLifetime(e result.Example) string {
	if e.Detail == "" {
		return ""
	}
	return " after " + e.Detail
}

func withReply(e result.Example) string {
	if e.Detail == "" {
		return ""
	}
	return fmt.Sprintf(", and the reply was %#q", e.Detail)
}

func (ownDomain) explain(e result.Example) string {
	if e.Own == nil {
		return ""
	}
	text := fmt.Sprintf("%s's %s is %s and should be %s. ", e.Player, e.Subject, e.Own.Actual, e.Own.Expected)
	event := fmt.Sprintf("%s, of %s, which happened on %s UTC", e.EventID, e.Value, moment(e.OccurredAt))
	late := roughly(e.DeliveredAt.Sub(e.OccurredAt))
	events := plural(e.Events, "event")
	switch e.Cause {
	case result.Redelivery:
		text += fmt.Sprintf("That is what it comes to if every delivery counts: %s came again, "+
			"such as %s and came again %s later.", events, event, late)
	case result.LastArrival:
		text += fmt.Sprintf("That is the value of the last message to arrive: %s and came %s later.", event, late)
	case result.Collision:
		text += fmt.Sprintf("That is what it comes to if only one of the events in a millisecond is kept, "+
			"as when they share a key or race: "+
			"it lacks %s, such as %s.", events, event)
	case result.BehindCut:
		text += fmt.Sprintf("That is what it comes to without the %s that arrived after the job had passed, "+
			"such as %s and came %s later.", events, event, late)
	case result.UnsafeJob:
		text += fmt.Sprintf("That is what it comes to if a visit of the job that was cut short, or made twice, "+
			"left its work %s: %s, such as %s.", e.Detail, events, event)
	case result.MissedBucket:
		text += fmt.Sprintf("That is what it comes to without the %s %s, as if the read missed a bucket.", events,
			e.Detail)
	case result.LostWrite:
		text += fmt.Sprintf("That is what it comes to without one acknowledged event, such as %s.", event)
	case result.Expired:
		text += fmt.Sprintf("That is what it comes to without the %s whose rows had expired%s, such as %s.", events,
			afterLifetime(e), event)
	case result.ExpiredReceipt:
		text += fmt.Sprintf("That is what it comes to if a redelivery counts once the row that would stop it has "+
			"expired%s: "+
			"%s came again too late, such as %s and came again %s later.", afterLifetime(e), events, event, late)
	case result.Outlived:
		text += fmt.Sprintf("That is what it comes to with %s that should have expired, such as %s.", events, event)
	case result.EmptyAnswer:
		text += "The answer is empty" + withReply(e) + "."
	case result.NoCount:
		text += "The answer is one row with no count column" + withReply(e) +
			". If a column holds the count, name it, as in columns: {count: n}."
	case result.CutOff:
		text += fmt.Sprintf("The answer stops at %s, as if it were cut off at a page or a limit.",
			plural(e.Events, "row"))
	case result.MissingNewest:
		text += fmt.Sprintf("That is what it comes to without the last %s to arrive, beginning with %s. "+
			"If the store needs time, set settle.", events, event)
	case result.MissingOldest:
		text += fmt.Sprintf("That is what it comes to without the oldest %s, up to %s.", events, event)
	case result.Rounding:
		text += "That is no further off than a total that is kept in a 32-bit float can be."
	default:
		return text + cmp.Or(explainCommonCause(e.Cause), "None of the causes that grind tries, "+
			"such as a redelivery that counts or a single lost write, accounts for that exactly.")
	}
	return text +
		fmt.Sprintf(" This fits %s of the %s looked at.", count(e.Own.Alike), plural(e.Own.LookedAt, "wrong answer"))
}
