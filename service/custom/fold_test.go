package custom_test

import (
	"testing"

	"grind/service/custom"
)

func TestEveryGroupIsKeptApartHoweverManyThereAre(t *testing.T) {
	const groups = 40
	fold := (&custom.Expect{
		Op: custom.Sum, Of: custom.Field{Kind: custom.Int}, By: []custom.Field{{Kind: custom.Int}},
	}).NewFold()
	for i := range int64(3 * groups) {
		group := custom.IntOf(i % groups)
		if i >= groups { // as a store that has only text would give it
			group = custom.TextOf(group.String())
		}
		if err := fold.Add([]custom.Value{group, custom.FloatOf(float64(i % groups)), {}}); err != nil {
			t.Fatal(err)
		}
	}
	rows := fold.Rows()
	for _, row := range rows {
		if len(rows) != groups || row[1] != custom.IntOf(3*row[0].Int) {
			t.Errorf("of %d groups: %v", len(rows), row)
		}
	}
}
