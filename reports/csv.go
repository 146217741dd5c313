package reports

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"

	"grind/input"
	"grind/reports/result"
)

// CSV writes a row for each variant at each age, and a column for each number, under its path in result.json.
// What is not known is empty.
func CSV(out io.Writer, r *result.Result) error {
	var rows [][]string
	var numbers []map[string]*float64
	paths := map[string]*float64{}
	for _, v := range variantsOf(r) {
		for i, a := range v.Ages {
			rows = append(rows, []string{
				input.AsCell(v.Name), input.AsCell(v.Design), input.AsCell(v.Store), strconv.FormatBool(r.Partial),
				exactly(a.Weeks),
			})
			numbers = append(numbers, numbersAt(v, i))
			maps.Copy(paths, numbers[len(numbers)-1])
		}
	}
	delete(paths, "weeks")
	columns := slices.Sorted(maps.Keys(paths))
	for i := range rows {
		for _, path := range columns {
			rows[i] = append(rows[i], "")
			if numbers[i][path] != nil {
				rows[i][len(rows[i])-1] = exactly(*numbers[i][path])
			}
		}
	}
	return csv.NewWriter(out).WriteAll(slices.Insert(rows, 0,
		append([]string{"variant", "design", "store", "partial", "weeks"}, columns...)))
}
