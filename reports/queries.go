package reports

import "grind/reports/result"

// query is one of a domain's kinds of read.
type query struct {
	name string
	of   func(*result.Variant) *result.QueryCost
}

const sampledRowsNote = "simulated, over a sample of the last day's reads"

func (q query) rows(heading string) column {
	return columnOf(heading, q.of, func(c *result.QueryCost) string { return figure(c.RowsPerRead) })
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
