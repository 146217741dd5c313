package reports

import (
	"fmt"

	"grind/reports/result"
)

// TrafficSummary says what was played, and how much of it came late or twice.
func TrafficSummary(t result.Traffic) string {
	size := fmt.Sprintf("%s, %s, %s", plural(t.Players, "player"), age(t.Weeks), plural(t.Entries, "entry"))
	late := percent(t.Late, t.Entries)
	again := percent(t.Deliveries-t.Entries, t.Entries)
	l := t.Lateness
	if l.Brief == 0 && l.P50 == 0 {
		return fmt.Sprintf("%s: %s arrived late and %s were delivered again.", size, late, again)
	}
	howLate := "late"
	if l.Brief > 0 {
		howLate = fmt.Sprintf("%s or more late", result.LateFrom)
	}
	return fmt.Sprintf("%s: %s arrived %s and %s were delivered again. Delays are %s at p50, %s at p90, "+
		"%s at p99 and at most %s.",
		size, late, howLate, again, roughly(l.P50), roughly(l.P90), roughly(l.P99), roughly(l.Max))
}

func lateness(l result.Lateness) string {
	return fmt.Sprintf("Of all messages, 99%% arrive within about %s, 99.9%% within %s, "+
		"99.99%% within %s and the last after %s.",
		roughly(l.P99), roughly(l.P999), roughly(l.P9999), roughly(l.Max))
}
