package reports

import (
	"cmp"
	"fmt"
	"slices"

	"grind/reports/result"
	"grind/units"
)

type profileDomain struct{ generic }

func (profileDomain) recognizes(v *result.Variant) bool {
	return v.Profiles != nil || v.Audit.ProfileAudit != nil
}

func (profileDomain) rowsNote() string               { return sampledRowsNote }
func (profileDomain) costNote(*result.Result) string { return "" }

// profilesOf is empty if the run did not count a variant's reads.
func profilesOf(v *result.Variant) *result.Profiles { return cmp.Or(v.Profiles, &result.Profiles{}) }

func ownWritesOf(v *result.Variant) *result.OwnWrites { return profilesOf(v).OwnWrites }
func buildOf(v *result.Variant) *result.IndexBuild    { return profilesOf(v).IndexBuild }

func profileQueries() []query {
	return []query{
		{"profile", func(v *result.Variant) *result.QueryCost { return profilesOf(v).Profile }},
		{"encounters", func(v *result.Variant) *result.QueryCost { return profilesOf(v).Encounters }},
		{"magazine", func(v *result.Variant) *result.QueryCost { return profilesOf(v).Magazine }},
	}
}

func (profileDomain) finding(r *result.Result) string {
	all := variantsOf(r)
	return findingOf(r, savingClause(all, "documents"), growthClause(all), stalenessClause(all))
}

func growthClause(all variants) string {
	growing := all.where(func(v *result.Variant) bool { return profilesOf(v).WeeksToLimit != nil })
	if len(growing) == 0 {
		return ""
	}
	v := growing[0]
	verb := "would reach"
	if v.Profiles.WritesRefused > 0 {
		verb = "reaches"
	}
	return fmt.Sprintf("a %s document %s 16 MiB after %s", v.Design, verb, units.Weeks(*v.Profiles.WeeksToLimit))
}

func stalenessClause(all variants) string {
	stale := all.where(func(v *result.Variant) bool { return ownWritesOf(v) != nil && ownWritesOf(v).Missed > 0 })
	if len(stale) == 0 {
		return ""
	}
	worst := slices.MaxFunc(stale, func(a, b *result.Variant) int {
		return cmp.Compare(ownWritesOf(a).MissedShare, ownWritesOf(b).MissedShare)
	})
	return fmt.Sprintf("under %s, %s of reads after a player's own write miss it", worst.Name,
		share(&ownWritesOf(worst).MissedShare))
}

func (profileDomain) harm(a result.Audit) []string {
	if a.ProfileAudit == nil || a.ItemsMissing == 0 {
		return nil
	}
	return []string{"loses " + plural(a.ItemsMissing, "item")}
}

func (profileDomain) costColumns(*result.Result) []column {
	return []column{
		rowsPerRead("documents"),
		{"bytes", func(v *result.Variant) string { return optional(v.Read.BytesPerRead) }},
		columnOf("p50 ms", readLatency, p50), columnOf("p99 ms", readLatency, p99),
		columnOf("write p50", writeLatency, p50), columnOf("write p99", writeLatency, p99),
		columnOf("own write missed", ownWritesOf, func(o *result.OwnWrites) string {
			return count(o.Missed) + " of " + count(o.Reads)
		}),
	}
}

func (profileDomain) sections(r *result.Result) []Section {
	all := variantsOf(r)
	var growth []column
	for i, a := range all[0].Ages {
		largest := func(v *result.Variant) *result.Document {
			return cmp.Or(v.Ages[i].Profiles, &result.Profiles{}).LargestDocument
		}
		growth = append(growth, columnOf("at "+age(a.Weeks), largest, func(d *result.Document) string {
			return size(d.Bytes)
		}))
	}
	limit := columnOf("16 MiB after", profilesOf, func(p *result.Profiles) string {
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
			columnOf("writes refused", profilesOf, func(p *result.Profiles) string {
				return count(p.WritesRefused)
			}))...),
	}, {
		ID: "cache", Title: "Cache and index", Caption: "The reads that a warm cache answered, " +
			"and the index that was built again and again during the timing (measured):",
		Table: tabulate(all.where(func(v *result.Variant) bool {
			return profilesOf(v).CacheHitShare != nil || buildOf(v) != nil
		}),
			columnOf("cache hits", profilesOf, func(p *result.Profiles) string { return share(p.CacheHitShare) }),
			columnOf("builds", buildOf, func(b *result.IndexBuild) string { return count(b.Builds) }),
			columnOf("seconds each", buildOf, func(b *result.IndexBuild) string { return figure(b.Seconds) }),
			columnOf("operations during one", buildOf, func(b *result.IndexBuild) string {
				return share(b.OverlapShare)
			})),
	}, {
		ID: "reads", Title: "Each kind of read", Caption: "What one costs, on the last day (simulated):",
		Table: queryTable(all.byDesign(), "documents", profileQueries()), OnlyOnPage: true,
	}}
}

func (profileDomain) explain(e result.Example) string {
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
