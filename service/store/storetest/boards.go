package storetest

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"grind/service/leaderboard"
	"grind/units"
)

// AwkwardNames must stay text wherever they go, and must not be taken for each other.
func AwkwardNames() []string {
	return []string{
		"a", "a/b", "a%2Fb", "a.b", "a%2Eb", "$inc", `"; DROP TABLE boards; --`, "it's", "<script>alert(1)</script>",
		"..", "0", "a b+c&d=e", "Zoë 🎸",
	}
}

// RunTables checks what leaderboard.Tables promises, on a store that has every table.
func RunTables(t *testing.T, tables leaderboard.Tables) {
	for table := range leaderboard.TableCount {
		t.Run(table.Layout().Name, func(t *testing.T) { checkTable(t, tables, table) })
	}
	t.Run("many pages", func(t *testing.T) {
		const rows = 6500
		board := leaderboard.NewBoard("long", "expert", "guitar", nil)
		for score := range int64(rows) {
			report(t, tables.Put(t.Context(), leaderboard.Boards,
				leaderboard.Row{Board: board, Score: score, Player: "p"}))
		}
		for _, c := range []struct{ limit, stopAfter, want int }{
			{0, 0, rows}, {0, 200, 200}, {5001, 0, 5001}, {leaderboard.Everyone, 0, rows},
		} {
			seen := 0
			report(t, tables.Scan(t.Context(), leaderboard.Boards,
				leaderboard.Query{Board: board, High: rows, Limit: c.limit}, func(row *leaderboard.Row) bool {
					seen++
					return row.Score == int64(rows-seen) && seen != c.stopAfter
				}))
			equal(t, seen, c.want)
		}
	})
}

func project(row leaderboard.Row, columns ...[]leaderboard.Column) (kept leaderboard.Row) {
	for _, column := range slices.Concat(columns...) {
		switch column.Field {
		case leaderboard.TrackField:
			kept.Track = row.Track
		case leaderboard.ModeField:
			kept.Mode = row.Mode
		case leaderboard.TierField:
			kept.Tier = row.Tier
		case leaderboard.ScoreField:
			kept.Score = row.Score
		case leaderboard.PlayerField:
			kept.Player = row.Player
		case leaderboard.IDField:
			kept.ID = row.ID
		case leaderboard.ValueField:
			kept.Value = row.Value
		}
	}
	return kept
}

// checkTable makes random requests, and compares each scan with a map.
func checkTable(t *testing.T, tables leaderboard.Tables, table leaderboard.Table) {
	l := table.Layout()
	random := rand.New(rand.NewPCG(7, uint64(table)))
	model := map[leaderboard.Row]int64{}
	names := AwkwardNames()
	scores := []int64{0, 1, 255, 256, leaderboard.MaxScore}
	pick := func() leaderboard.Row {
		return leaderboard.Row{
			Board: leaderboard.Board{Track: names[random.IntN(2)], Mode: names[3*random.IntN(2)]},
			Tier:  random.Int64N(3) - 1,
			Score: scores[random.IntN(len(scores))], Player: names[random.IntN(len(names))],
			ID: uuid.UUID{byte(200 * random.IntN(2))}, Value: random.Int64N(9),
		}
	}
	found := 0
	for range 300 {
		row := project(pick(), l.Partition, l.Order, l.Values)
		key := project(row, l.Partition, l.Order)
		report(t, tables.Put(t.Context(), table, row))
		model[key] = row.Value
		if random.IntN(4) == 0 {
			report(t, tables.Delete(t.Context(), table, key))
			delete(model, key)
		}

		partition := project(pick(), l.Partition)
		query := leaderboard.Query{
			Board: partition.Board, Player: partition.Player, Low: scores[random.IntN(3)],
			High: scores[2+random.IntN(3)], Limit: random.IntN(4),
		}
		if leaderboard.Has(l.Partition, leaderboard.TierField) {
			query.Tiers = [][]int64{{-1}, {1}, {1, -1}, {1, 0, -1}}[random.IntN(4)]
		}
		var want, got []leaderboard.Row
		for _, key := range slices.SortedFunc(maps.Keys(model), func(a, b leaderboard.Row) int {
			return cmp.Or(cmp.Compare(b.Tier, a.Tier), cmp.Compare(b.Score, a.Score),
				strings.Compare(a.Player, b.Player),
				strings.Compare(a.Mode, b.Mode), slices.Compare(a.ID[:], b.ID[:]))
		}) {
			if slices.Contains(query.Tiers, key.Tier) {
				partition.Tier = key.Tier
			} else if query.Tiers != nil {
				continue
			}
			inRange := len(l.Order) == 0 || key.Score >= query.Low && key.Score <= query.High
			if project(key, l.Partition) == partition && inRange && (query.Limit == 0 || len(want) < query.Limit) {
				key.Value = model[key]
				want = append(want, project(key, l.Order, l.Values))
			}
		}
		report(t, tables.Scan(t.Context(), table, query, func(row *leaderboard.Row) bool {
			got = append(got, project(*row, l.Order, l.Values))
			return true
		}))
		equal(t, got, want)
		if t.Failed() {
			t.Fatalf("for the query %+v", query)
		}
		found += len(got)
	}
	if found < 100 {
		t.Errorf("the scans found only %d rows, which shows little", found)
	}
}

// RunLeaderboard checks a service whose design is right when nothing races. It needs a store that has no such tracks.
func RunLeaderboard(t *testing.T, s leaderboard.Service) {
	submissions := 0
	submit := func(t *testing.T, track, player string, score int64, modifiers ...string) leaderboard.Submission {
		submissions++
		played := leaderboard.Submission{
			ID: uuid.UUID{0: byte(submissions), 6: 0x80}, Track: track, Player: player, Modifiers: modifiers,
			Difficulty: "expert", Instrument: "guitar",
			Score: score, Stars: 5, Accuracy: 97.25, MissedNotes: 3, GhostNotes: 1, MaxCombo: 412, OverdriveCount: 7,
			Speed:    100,
			PlayedAt: units.Time(1_767_614_400_000 + submissions),
		}
		report(t, s.Submit(t.Context(), played))
		return played
	}
	page := func(t *testing.T, track string, modifiers ...string) []leaderboard.Entry {
		entries, err := s.Page(t.Context(), leaderboard.NewBoard(track, "expert", "guitar", modifiers), 0,
			leaderboard.Top)
		report(t, err)
		return entries
	}
	entry := func(rank int, player string, score int64) leaderboard.Entry {
		return leaderboard.Entry{Rank: rank, Player: player, Score: score}
	}

	t.Run("the example", func(t *testing.T) {
		submit(t, "dani-california", "kadoodle", 9999)
		submit(t, "dani-california", "tzach", 12000)
		submit(t, "dani-california", "danielhe4rt", 10000)
		submit(t, "dani-california", "tzach", 50000, "double-notes")
		want := []leaderboard.Entry{
			entry(1, "tzach", 12000), entry(2, "danielhe4rt", 10000), entry(3, "kadoodle", 9999),
		}
		equal(t, page(t, "dani-california"), want)
		board := leaderboard.NewBoard("dani-california", "expert", "guitar", nil)
		for player, around := range map[string][][]leaderboard.Entry{
			"tzach": {want[:1], want[:2]}, "kadoodle": {want[2:], want[1:]}, "nobody": {nil, nil},
		} {
			for reach := range around {
				got, err := s.Around(t.Context(), board, player, reach)
				report(t, err)
				equal(t, got, around[reach])
			}
		}
	})
	t.Run("ties and modifiers", func(t *testing.T) {
		submit(t, "ties", "bea", 500, "taps", "hopos")
		submit(t, "ties", "cal", 500, "hopos", "taps", "hopos")
		submit(t, "ties", "abe", 500, "hopos", "taps")
		submit(t, "ties", "dan", 500, "hopos/taps")
		equal(t, page(t, "ties", "taps", "hopos"), []leaderboard.Entry{
			entry(1, "abe", 500), entry(2, "bea", 500), entry(3, "cal", 500),
		})
	})
	t.Run("replays", func(t *testing.T) {
		var newestFirst []leaderboard.Submission
		for _, score := range []int64{5, 0, 7000, 7000, 300, 900000, 899999, 900001, 1, 2, 3, 900001} {
			newestFirst = slices.Insert(newestFirst, 0, submit(t, "replays", "rae", score))
			report(t, s.Submit(t.Context(), newestFirst[len(newestFirst)/2]))
		}
		equal(t, page(t, "replays"), []leaderboard.Entry{entry(1, "rae", 900001)})
		plays, err := s.Plays(t.Context(), "rae")
		report(t, err)
		equal(t, plays, newestFirst[:leaderboard.LastPlays])
	})
	t.Run("names", func(t *testing.T) {
		for _, name := range AwkwardNames() {
			played := submit(t, name, name, 1, name)
			equal(t, page(t, name, name), []leaderboard.Entry{entry(1, name, 1)})
			stored, _, err := s.Submission(t.Context(), played.ID)
			report(t, err)
			equal(t, stored, played)
			plays, err := s.Plays(t.Context(), name)
			report(t, err)
			equal(t, plays, []leaderboard.Submission{played})
		}
		_, found, err := s.Submission(t.Context(), uuid.Max)
		report(t, err)
		equal(t, found, false)
	})
}

// Stampede sends a few players' submissions all at once, each twice. It returns the board that the service then
// shows, the one that each player's own rank makes, and the true one.
func Stampede(t *testing.T, s leaderboard.Service) (shown, ranked, truth []leaderboard.Entry) {
	const players, each = 40, 6
	random := rand.New(rand.NewPCG(1, 2))
	board := leaderboard.NewBoard("stampede", "expert", "guitar", nil)
	var sending errgroup.Group
	sending.SetLimit(4 * each)
	for player := range players {
		best := leaderboard.Entry{Player: fmt.Sprint("racer", player)}
		for i := range each {
			played := leaderboard.Submission{
				ID: uuid.UUID{1, byte(player), byte(i)}, Track: board.Track, Player: best.Player, Difficulty: "expert",
				Instrument: "guitar",
				Score:      100_000 + 40*random.Int64N(150), // close enough to share bands, and to tie
			}
			best.Score = max(best.Score, played.Score)
			for range 2 {
				sending.Go(func() error { return s.Submit(t.Context(), played) })
			}
		}
		truth = append(truth, best)
	}
	report(t, sending.Wait())
	slices.SortFunc(truth, func(a, b leaderboard.Entry) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Player, b.Player))
	})
	for i := range truth {
		truth[i].Rank = i + 1
		own, err := s.Around(t.Context(), board, truth[i].Player, 0)
		report(t, err)
		ranked = append(ranked, own...)
	}
	shown, err := s.Page(t.Context(), board, 0, leaderboard.Everyone)
	report(t, err)
	return shown, ranked, truth
}
