package reports

import (
	"cmp"
	"fmt"
	"slices"

	"grind/reports/result"
	"grind/units"
)

func isProfiles(all variants) bool { return len(all) > 0 && all[0].Profiles != nil }

func profilesOf(v *result.Variant) *result.Profiles   { return v.Profiles }
func ownWritesOf(v *result.Variant) *result.OwnWrites { return v.Profiles.OwnWrites }
func buildOf(v *result.Variant) *result.IndexBuild    { return v.Profiles.IndexBuild }

func profileQueries() []query {
	return []query{
		{"profile", func(v *result.Variant) *result.QueryCost { return v.Profiles.Profile }},
		{"encounters", func(v *result.Variant) *result.QueryCost { return v.Profiles.Encounters }},
		{"magazine", func(v *result.Variant) *result.QueryCost { return v.Profiles.Magazine }},
	}
}

func profileFinding(r *result.Result, all variants) string {
	var clauses []string
	if saving := savingClause(all, "documents"); saving != "" {
		clauses = append(clauses, saving)
	}
	if growing := all.where(func(v *result.Variant) bool { return v.Profiles.WeeksToLimit != nil }); len(growing) > 0 {
		v, verb := growing[0], "would reach"
		if v.Profiles.WritesRefused > 0 {
			verb = "reaches"
		}
		clauses = append(clauses,
			fmt.Sprintf("a %s document %s 16 MiB after %s", v.Design, verb, units.Weeks(*v.Profiles.WeeksToLimit)))
	}
	if stale := all.where(func(v *result.Variant) bool {
		return ownWritesOf(v) != nil && ownWritesOf(v).Missed > 0
	}); len(stale) > 0 {
		worst := slices.MaxFunc(stale, func(a, b *result.Variant) int {
			return cmp.Compare(ownWritesOf(a).MissedShare, ownWritesOf(b).MissedShare)
		})
		clauses = append(clauses, fmt.Sprintf("under %s, %s of reads after a player's own write miss it", worst.Name,
			share(&ownWritesOf(worst).MissedShare)))
	}
	return findingOf(r, clauses, all, func(a result.Audit) string {
		if a.ItemsMissing > 0 {
			return "loses " + plural(a.ItemsMissing, "item")
		}
		return ""
	})
}

func profileColumns() []column {
	return []column{
		{"documents a read", func(v *result.Variant) string { return optional(v.Read.RowsPerRead) }},
		{"bytes", func(v *result.Variant) string { return optional(v.Read.BytesPerRead) }},
		from("p50 ms", readLatency, p50), from("p99 ms", readLatency, p99), from("write p50", writeLatency, p50),
		from("write p99", writeLatency, p99),
		from("own write missed", ownWritesOf, func(o *result.OwnWrites) string {
			return count(o.Missed) + " of " + count(o.Reads)
		}),
		playersWrong(),
	}
}

// byDesign returns the first variant of each, for the figures that depend on nothing else.
func (vs variants) byDesign() (first variants) {
	for _, v := range vs {
		if !slices.ContainsFunc(first, func(other *result.Variant) bool { return other.Design == v.Design }) {
			first = append(first, v)
		}
	}
	return first
}

func profileSections(all variants) []Section {
	var growth []column
	for i, a := range all[0].Ages {
		growth = append(growth, from("at "+age(a.Weeks), func(v *result.Variant) *result.Document {
			return v.Ages[i].Profiles.LargestDocument
		},
			func(d *result.Document) string { return size(d.Bytes) }))
	}
	limit := from("16 MiB after", profilesOf, func(p *result.Profiles) string {
		if p.LargestDocument == nil {
			return unknown
		} else if p.WeeksToLimit == nil {
			return "never"
		}
		return units.Weeks(*p.WeeksToLimit).String()
	})
	return []Section{{
		ID: "growth", Title: "Document growth", Caption: "The largest document (simulated), " +
			"and the age at which it is full (projected, unless writes were refused):",
		Table: tabulate(all.byDesign(), append(growth, limit,
			from("writes refused", profilesOf, func(p *result.Profiles) string { return count(p.WritesRefused) }))...),
	}, {
		ID: "cache", Title: "Cache and index", Caption: "The reads that a warm cache answered, " +
			"and the index that was built again and again during the timing (measured):",
		Table: tabulate(all.where(func(v *result.Variant) bool {
			return v.Profiles.CacheHitShare != nil || buildOf(v) != nil
		}),
			from("cache hits", profilesOf, func(p *result.Profiles) string { return share(p.CacheHitShare) }),
			from("builds", buildOf, func(b *result.IndexBuild) string { return count(b.Builds) }),
			from("seconds each", buildOf, func(b *result.IndexBuild) string { return figure(b.Seconds) }),
			from("operations during one", buildOf, func(b *result.IndexBuild) string { return share(b.OverlapShare) })),
	}, {
		ID: "reads", Title: "Each kind of read", Caption: "What one costs, on the last day (simulated):",
		Table: queryTable(all.byDesign(), "documents", profileQueries()), OnlyOnPage: true,
	}}
}

func explainProfile(e result.Example) string {
	listed := fmt.Sprintf("%s's %s has %s and should have %s", e.Player, e.Subject, plural(e.Actual, "item"),
		count(e.Expected))
	switch e.Cause {
	case result.WrongCounter:
		return fmt.Sprintf("%s's %s is %s and should be %s: a change was lost, altered or counted twice.", e.Player,
			e.Subject, count(e.Actual), count(e.Expected))
	case result.DocumentFull:
		return fmt.Sprintf("%s. The one of %s UTC (%s) would have taken its document past 16 MiB.", listed,
			moment(e.OccurredAt), e.EventID)
	case result.WrongList:
		return listed + ", as they were sent and in order of time."
	}
	return ""
}
