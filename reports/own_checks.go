package reports

import "grind/reports/result"

func checkOf(v *result.Variant) *result.Check       { return v.Check }
func examinedOf(v *result.Variant) *result.Examined { return v.Examined }

func scansEverything(v *result.Variant) bool { return v.Check != nil && v.Check.FullScans > 0 }

// checkSection shows what a user's own designs make their databases do, beyond the rows that come back.
func checkSection(all variants) Section {
	all = all.where(func(v *result.Variant) bool { return v.Check != nil })
	largest := func(v *result.Variant) *int64 { return v.Check.LargestPartitionRows }
	return Section{
		ID: "check", Title: "Scans and partitions",
		Caption: "The rows that the server examined (in a sample that favours busy players, as traffic does), " +
			"the statements that scan, " +
			"and the largest and hottest partition or document:",
		Table: tabulate(all,
			columnOf("per read", examinedOf, func(e *result.Examined) string { return optional(e.PerRead) }),
			columnOf("per write", examinedOf, func(e *result.Examined) string { return optional(e.PerWrite) }),
			columnOf("per job visit", examinedOf, func(e *result.Examined) string { return optional(e.PerJobVisit) }),
			columnOf("scans", checkOf, func(c *result.Check) string { return count(c.Scans) }),
			columnOf("largest", largest, func(rows *int64) string { return plural(*rows, "event") }),
			columnOf("hottest", checkOf, func(c *result.Check) string { return share(c.HottestShare) })),
	}
}

// scanWarnings names the designs that look through far more than one player's rows.
func scanWarnings(r *result.Result, onServers variants) (warnings []string) {
	if scanning := onServers.where(scansEverything); len(scanning) > 0 {
		warnings = append(warnings, "a statement of "+list(scanning.names())+" looks through every player's rows, "+
			"and so grows dearer with each player: grind check says which.")
	}
	eventsEach := float64(r.Traffic.Entries) / float64(max(r.Traffic.Players, 1))
	wide := onServers.where(func(v *result.Variant) bool {
		return !scansEverything(v) && isExamined(v) && readCost(v) > 20*eventsEach
	})
	if len(wide) > 0 {
		warnings = append(warnings,
			"a read of "+list(wide.names())+" examines far more rows than a player has events: it may lack an index.")
	}
	return warnings
}
