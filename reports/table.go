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

func (t Table) hasFigures() bool { return len(t.Rows) > 0 && len(t.Header) > 1 }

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

// columnOf makes a column out of a part of a variant that may be missing.
func columnOf[Part any](heading string, part func(*result.Variant) *Part, cell func(*Part) string) column {
	return column{heading, func(v *result.Variant) string {
		if p := part(v); p != nil {
			return cell(p)
		}
		return unknown
	}}
}

// countColumn is columnOf for a whole number.
func countColumn[Part any](heading string, part func(*result.Variant) *Part, number func(*Part) int64) column {
	return columnOf(heading, part, func(p *Part) string { return count(number(p)) })
}

func readLatency(v *result.Variant) *result.Latency  { return v.Read.Latency }
func writeLatency(v *result.Variant) *result.Latency { return v.Write.Latency }
func p50(l *result.Latency) string                   { return figure(l.P50) }
func p99(l *result.Latency) string                   { return figure(l.P99) }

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

// auditPart returns a domain's part of a variant's audit, or nil if there is none or no player was checked.
func auditPart[Part any](part func(*result.Audit) *Part) func(*result.Variant) *Part {
	return func(v *result.Variant) *Part {
		if auditOf(v) == nil {
			return nil
		}
		return part(&v.Audit)
	}
}

func totalCost() column {
	return columnOf("total cost", costOf, func(c *result.Cost) string { return figure(c.Total) })
}

func playersWrong() column {
	return columnOf("players wrong", auditOf, func(a *result.Audit) string { return count(a.PlayersWrong) })
}

func rowsPerRead(rows string) column {
	return column{rows + " per read", func(v *result.Variant) string { return optional(v.Read.RowsPerRead) }}
}

func readLatencyColumns() []column {
	return []column{columnOf("p50 ms", readLatency, p50), columnOf("p99 ms", readLatency, p99)}
}

// MainTable is the one table of a summary.
func MainTable(r *result.Result) Table {
	d := domainOf(r)
	costs := d.costColumns(r)
	if hasFaults(r) {
		costs = faultColumns()
	}
	all := variantsOf(r)
	return tabulate(all, slices.Concat(costs, wrongAnswerColumns(all), []column{playersWrong()}, d.harmColumns())...)
}

// Section is a table that follows the main one.
type Section struct {
	ID, Title, Caption string
	Table              Table
	OnlyOnPage         bool
}

// Sections returns the sections that have anything in them.
func Sections(r *result.Result) (sections []Section) {
	if hasFaults(r) {
		sections = []Section{recoverySection(r)}
	} else {
		sections = domainOf(r).sections(r)
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return !s.Table.hasFigures() })
}

func costTable(all variants) Table {
	return tabulate(all,
		columnOf("reads", costOf, func(c *result.Cost) string { return figure(c.Reads) }),
		columnOf("write", costOf, func(c *result.Cost) string { return figure(c.Write) }),
		columnOf("job", costOf, func(c *result.Cost) string { return figure(c.Job) }),
		columnOf("total", costOf, func(c *result.Cost) string { return figure(c.Total) }),
		column{"bytes per read", func(v *result.Variant) string { return optional(v.Read.BytesPerRead) }},
		column{"round trips per read", func(v *result.Variant) string { return optional(v.Read.RoundTripsPerRead) }},
		column{"round trips per write", func(v *result.Variant) string { return optional(v.Write.RoundTripsPerWrite) }},
		column{"write conflicts", func(v *result.Variant) string { return count(v.Write.Conflicts) }},
	)
}

func timingTable(all variants) Table {
	return tabulate(all.where(func(v *result.Variant) bool { return v.Load != nil }),
		column{"reads timed", func(v *result.Variant) string { return count(v.Read.Count) }},
		columnOf("read p50", readLatency, p50), columnOf("read p99", readLatency, p99),
		columnOf("write p50", writeLatency, p50), columnOf("write p99", writeLatency, p99),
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
		columnOf("on disk", func(v *result.Variant) *int64 { return v.Storage.DiskBytes }, sizeAt),
		column{"bytes per row", func(v *result.Variant) string { return optional(v.Storage.BytesPerRow) }},
		column{"largest partition", func(v *result.Variant) string {
			if v.Storage.LargestPartitionRows == 0 {
				return unknown
			}
			return plural(v.Storage.LargestPartitionRows, "row")
		}},
		columnOf("in one file", func(v *result.Variant) *int64 { return v.Storage.LargestPartitionBytes }, sizeAt),
	)
}

func sizeAt(bytes *int64) string { return size(*bytes) }
