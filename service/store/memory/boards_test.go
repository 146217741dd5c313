package memory_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"grind/service/leaderboard"
	"grind/service/store/memory"
)

func TestALongPartitionWithManyTiesStaysInOrder(t *testing.T) {
	boards := memory.NewBoards()
	random := rand.New(rand.NewPCG(1, 2))
	live := map[leaderboard.Row]bool{}
	for range 30_000 {
		row := leaderboard.Row{
			Board: leaderboard.Board{Track: "t", Mode: fmt.Sprint(random.IntN(3))},
			Score: random.Int64N(40) << 34, Player: fmt.Sprint(random.IntN(30)),
		}
		row.ID[15*random.IntN(2)] = byte(100 * random.IntN(3))
		if random.IntN(4) == 0 {
			_ = boards.Delete(t.Context(), leaderboard.ByTrack, row)
			delete(live, row)
		} else {
			_ = boards.Put(t.Context(), leaderboard.ByTrack, row)
			live[row] = true
		}
	}
	all := slices.SortedFunc(maps.Keys(live), func(a, b leaderboard.Row) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Player, b.Player), cmp.Compare(a.Mode, b.Mode),
			bytes.Compare(a.ID[:], b.ID[:]))
	})
	if got := boards.Partitions()[0].Live(); got != int64(len(all)) {
		t.Errorf("it counts %d live rows, want %d", got, len(all))
	}
	for range 20 {
		query := leaderboard.Query{
			Board: leaderboard.Board{Track: "t"}, Low: random.Int64N(20) << 34, High: random.Int64N(90) << 33,
		}
		var got []leaderboard.Row
		_ = boards.Scan(t.Context(), leaderboard.ByTrack, query, func(row *leaderboard.Row) bool {
			got = append(got, *row)
			return true
		})
		want := slices.DeleteFunc(slices.Clone(all), func(row leaderboard.Row) bool {
			return row.Score < query.Low || row.Score > query.High
		})
		if !slices.Equal(got, want) {
			t.Fatalf("%+v: the %d rows differ from the %d that were put", query, len(got), len(want))
		}
	}
}

func TestEveryTableFitsInACell(t *testing.T) {
	for table := range leaderboard.TableCount {
		l := table.Layout()
		if leaderboard.Has(l.Order, leaderboard.IDField) && len(l.Values) > 0 {
			t.Errorf("%s has both an id and a value", l.Name)
		}
		if leaderboard.Has(l.Partition, leaderboard.PlayerField) &&
			leaderboard.Has(l.Partition, leaderboard.TierField) {
			t.Errorf("%s is partitioned by both player and tier", l.Name)
		}
	}
}
