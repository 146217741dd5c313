package reports

import (
	"slices"

	"grind/reports/result"
)

// Table is text in rows and columns. The first column names the variant.
type Table struct {
	Header []string
	Rows   [][]string
}

type column struct {
	heading string
	cell    func(v *result.Variant) string
}

// tabulate leaves out the columns that are unknown for every variant.
func tabulate(all variants, columns ...column) Table {
	columns = slices.DeleteFunc(columns, func(c column) bool {
		return len(all.where(func(v *result.Variant) bool { return c.cell(v) != unknown })) == 0
	})
	t := Table{Header: []string{"variant"}}
	for _, c := range columns {
		t.Header = append(t.Header, c.heading)
	}
	for _, v := range all {
		row := []string{v.Name}
		for _, c := range columns {
			row = append(row, c.cell(v))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// from makes a column out of a part of a variant that may be missing.
func from[Part any](heading string, part func(*result.Variant) *Part, cell func(*Part) string) column {
	return column{heading, func(v *result.Variant) string {
		if p := part(v); p != nil {
			return cell(p)
		}
		return unknown
	}}
}

func readLatency(v *result.Variant) *result.Latency       { return v.Read.Latency }
func writeLatency(v *result.Variant) *result.Latency      { return v.Write.Latency }
func jobOf(v *result.Variant) *result.Job                 { return v.Job }
func changeOf(v *result.Variant) *result.CurveChangeCosts { return v.CurveChange }
func p50(l *result.Latency) string                        { return figure(l.P50) }
func p99(l *result.Latency) string                        { return figure(l.P99) }

// costOf goes by what the store examined, where it says.
func costOf(v *result.Variant) *result.Cost {
	if v.Cost == nil || v.Cost.Examined == nil {
		return v.Cost
	}
	e := v.Cost.Examined
	return &result.Cost{Reads: e.Reads, Write: e.Write, Job: e.Job, Total: e.Total}
}

func auditOf(v *result.Variant) *result.Audit {
	if v.Audit.PlayersChecked == 0 {
		return nil
	}
	return &v.Audit
}

func xpAudit(v *result.Variant) *result.XPAudit {
	if auditOf(v) == nil {
		return nil
	}
	return v.Audit.XPAudit
}

func totalCost() column {
	return from("total cost", costOf, func(c *result.Cost) string { return figure(c.Total) })
}

func playersWrong() column {
	return from("players wrong", auditOf, func(a *result.Audit) string { return count(a.PlayersWrong) })
}

// MainTable is the one table of a summary.
func MainTable(r *result.Result) Table {
	all := variantsOf(r)
	columns := []column{{"rows a read", func(v *result.Variant) string { return optional(v.Read.RowsPerRead) }}}
	switch {
	case hasFaults(all):
		return tabulate(all, faultColumns()...)
	case isOwn(all):
		return tabulate(all, ownColumns()...)
	case isLeaderboards(all):
		return tabulate(all, boardColumns()...)
	case isProfiles(all):
		return tabulate(all, profileColumns()...)
	case r.CurveChange != nil:
		columns = append(columns,
			from("rows rewritten", changeOf, func(c *result.CurveChangeCosts) string { return count(c.RowsRewritten) }),
			from("promoted", changeOf, func(c *result.CurveChangeCosts) string { return count(c.PlayersPromoted) }),
			from("demoted", changeOf, func(c *result.CurveChangeCosts) string { return count(c.PlayersDemoted) }),
			from("left lower", changeOf, func(c *result.CurveChangeCosts) string { return count(c.PlayersLeftLower) }))
	case isGraceSweep(all):
		columns = append(columns, from("later than grace", jobOf, func(j *result.Job) string {
			return percent(j.LaterThanGrace, r.Traffic.Entries)
		}))
		fallthrough
	default:
		columns = append(columns, totalCost())
	}
	return tabulate(all, append(columns,
		from("p50 ms", readLatency, p50),
		from("p99 ms", readLatency, p99),
		playersWrong(),
		from("XP lost", xpAudit, func(a *result.XPAudit) string { return count(a.XPLost) }),
		from("XP extra", xpAudit, func(a *result.XPAudit) string { return count(a.XPExtra) }),
	)...)
}

// Section is a table that belongs to one domain.
type Section struct {
	ID, Title, Caption string
	Table              Table
	OnlyOnPage         bool
}

// Sections returns those that have anything in them.
func Sections(r *result.Result) (sections []Section) {
	if all := variantsOf(r); hasFaults(all) {
		sections = []Section{recoverySection(r)}
	} else if isLeaderboards(all) {
		sections = boardSections(all)
	} else if isProfiles(all) {
		sections = profileSections(all)
	} else if isOwn(all) {
		sections = []Section{checkSection(all)}
	}
	return slices.DeleteFunc(sections, func(s Section) bool {
		return len(s.Table.Rows) == 0 || len(s.Table.Header) == 1
	})
}

func costTable(all variants) Table {
	return tabulate(all,
		from("reads", costOf, func(c *result.Cost) string { return figure(c.Reads) }),
		from("write", costOf, func(c *result.Cost) string { return figure(c.Write) }),
		from("job", costOf, func(c *result.Cost) string { return figure(c.Job) }),
		from("total", costOf, func(c *result.Cost) string { return figure(c.Total) }),
		column{"bytes a read", func(v *result.Variant) string { return optional(v.Read.BytesPerRead) }},
		column{"round trips a read", func(v *result.Variant) string { return optional(v.Read.RoundTripsPerRead) }},
		column{"round trips a write", func(v *result.Variant) string { return optional(v.Write.RoundTripsPerWrite) }},
		column{"write conflicts", func(v *result.Variant) string { return count(v.Write.Conflicts) }},
	)
}

func timingTable(all variants) Table {
	return tabulate(all.where(func(v *result.Variant) bool { return v.Load != nil }),
		column{"reads timed", func(v *result.Variant) string { return count(v.Read.Count) }},
		from("read p50", readLatency, p50), from("read p99", readLatency, p99),
		from("write p50", writeLatency, p50), from("write p99", writeLatency, p99),
		column{"errors", func(v *result.Variant) string { return count(v.Failed()) }},
		column{"offered/s", func(v *result.Variant) string { return figure(v.Load.Offered) }},
		column{"achieved/s", func(v *result.Variant) string { return figure(v.Load.Achieved) }},
	)
}

// storeTable is what the stores say of a sample of reads, and of their files.
func storeTable(all variants) Table {
	return tabulate(all.where(func(v *result.Variant) bool { return v.Storage != nil }),
		column{"rows read", func(v *result.Variant) string { return optional(v.Read.ServerRowsPerRead) }},
		column{"files", func(v *result.Variant) string { return optional(v.Read.FilesPerRead) }},
		column{"tombstones", func(v *result.Variant) string { return optional(v.Read.TombstonesPerRead) }},
		column{"keys", func(v *result.Variant) string { return optional(v.Read.KeysExaminedPerRead) }},
		column{"documents", func(v *result.Variant) string { return optional(v.Read.DocumentsExaminedPerRead) }},
		from("on disk", func(v *result.Variant) *int64 { return v.Storage.DiskBytes }, sizeAt),
		column{"bytes a row", func(v *result.Variant) string { return optional(v.Storage.BytesPerRow) }},
		column{"largest partition", func(v *result.Variant) string {
			if v.Storage.LargestPartitionRows == 0 {
				return unknown
			}
			return plural(v.Storage.LargestPartitionRows, "row")
		}},
		from("in one file", func(v *result.Variant) *int64 { return v.Storage.LargestPartitionBytes }, sizeAt),
	)
}

func sizeAt(bytes *int64) string { return size(*bytes) }

// query is one of a domain's kinds of read.
type query struct {
	name string
	of   func(*result.Variant) *result.QueryCost
}

func (q query) rows() column {
	return from(q.name, q.of, func(c *result.QueryCost) string { return figure(c.RowsPerRead) })
}

// queryTable has a row for each variant and kind of read.
func queryTable(all variants, rows string, queries []query) Table {
	t := Table{Header: []string{"variant", "read", rows, "most", "bytes", "round trips"}}
	for _, v := range all {
		for _, q := range queries {
			if c := q.of(v); c != nil {
				t.Rows = append(t.Rows, []string{
					v.Name, q.name, figure(c.RowsPerRead), count(c.MostRows), figure(c.BytesPerRead),
					figure(c.RoundTripsPerRead),
				})
			}
		}
	}
	return t
}
