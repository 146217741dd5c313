// Package storetest is the one conformance suite that every store must pass.
package storetest

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"

	"grind/service/xp"
	"grind/units"
)

// Open makes an empty store, and returns the way to its accounts.
type Open func(t *testing.T) func(player string) xp.Account

// Run checks what xp.Account promises of requests that come one at a time.
func Run(t *testing.T, open Open) {
	for name, check := range map[string]func(*testing.T, xp.Account){
		"an empty account": checkEmpty, "ledger": checkLedger, "ledger ranges": checkRanges, "rollup": checkRollup,
		"checkpoints": checkCheckpoints, "many checkpoints": checkCheckpointPages, "levels": checkLevels,
		"counters": checkCounters,
	} {
		t.Run(name, func(t *testing.T) {
			accounts := open(t)
			// Names that begin alike must not see each other's rows.
			for _, neighbour := range []string{"And", "Andy ", "Andy2", "Andyc", "andy"} {
				fill(t, accounts(neighbour))
			}
			check(t, accounts("Andy"))
		})
	}
}

// RunConcurrent checks what a real store promises of requests that overlap.
func RunConcurrent(t *testing.T, open Open) {
	const writers, each = 8, 50
	account := open(t)("Andy")
	var group sync.WaitGroup
	var undecided atomic.Int64 // Cassandra may time a contended swap out, which may have landed all the same
	for writer := range writers {
		group.Go(func() {
			for i := range each {
				report(t, account.Increment(t.Context(), "a", 1))
				report(t, account.AppendGrant(t.Context(), xp.Grant{
					ID: uuid.UUID{byte(writer), byte(i)}, Mini: "a", Time: 5,
				}))
				for swapped := false; !swapped && !t.Failed(); {
					seen, err := account.Level(t.Context(), "a")
					report(t, err)
					swapped, err = account.SwapLevel(t.Context(), seen,
						xp.LevelRow{Mini: "a", Level: 1, XP: seen.XP + 1})
					if err != nil && undecided.Add(1) > writers {
						report(t, err)
					}
				}
			}
		})
	}
	group.Wait()
	rows := Dump(t, account)
	equal(t, len(rows.Grants), writers*each)
	equal(t, rows.Counters, xp.Totals{{Mini: "a", XP: writers * each}})
	if len(rows.Levels) != 1 || rows.Levels[0].XP < writers*each || rows.Levels[0].XP > writers*each+undecided.Load() {
		t.Errorf("%d swaps and %d undecided ones left %+v", writers*each, undecided.Load(), rows.Levels)
	}
}

// Rows is all that an account holds.
type Rows struct {
	Grants      []xp.Grant
	Rollup      xp.Rollup
	Checkpoints []xp.Checkpoint
	Levels      []xp.LevelRow
	Counters    xp.Totals
}

// Dump reads a whole account.
func Dump(t *testing.T, a xp.Account) (rows Rows) {
	t.Helper()
	var err error
	rows.Grants = grants(t, a, units.Beginning, units.Forever)
	rows.Rollup, err = a.Rollup(t.Context())
	report(t, err)
	report(t, a.Checkpoints(t.Context(), func(c xp.Checkpoint) bool {
		rows.Checkpoints = append(rows.Checkpoints, c)
		return true
	}))
	rows.Levels, err = a.Levels(t.Context())
	report(t, err)
	rows.Counters, err = a.Counters(t.Context())
	report(t, err)
	return rows
}

// Diff is empty if two accounts hold the same rows.
func Diff(want, got Rows) string {
	if reflect.DeepEqual(want, got) { // far quicker, and nearly always enough
		return ""
	}
	return cmp.Diff(want, got, cmpopts.EquateEmpty())
}

func report(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func grants(t *testing.T, a xp.Account, from, to units.Time) (all []xp.Grant) {
	t.Helper()
	report(t, a.Grants(t.Context(), from, to, func(page []xp.Grant) { all = append(all, page...) }))
	return all
}

func fill(t *testing.T, a xp.Account) {
	report(t, a.AppendGrant(t.Context(), xp.Grant{Mini: "other", Amount: 1, Time: 10}))
	report(t, a.PutRollup(t.Context(), xp.Rollup{Cut: 10}))
	report(t, a.PutCheckpoint(t.Context(), xp.Checkpoint{At: 10}))
	report(t, a.Increment(t.Context(), "other", 1))
	_, err := a.SwapLevel(t.Context(), xp.LevelRow{Mini: "other"}, xp.LevelRow{Mini: "other", Level: 1})
	report(t, err)
}

func checkEmpty(t *testing.T, a xp.Account) { equal(t, Dump(t, a), Rows{Rollup: xp.NoRollup()}) }

func checkLedger(t *testing.T, a xp.Account) {
	early := xp.Grant{ID: uuid.UUID{9}, Mini: "Żółć 辜 '\"", Amount: -1e15, Time: 5}
	first := xp.Grant{ID: uuid.UUID{1}, Mini: "a", Amount: 3, Time: 10}
	sameMillisecond := xp.Grant{ID: uuid.UUID{0xff}, Mini: "a", Amount: 3, Time: 10}
	for _, grant := range []xp.Grant{sameMillisecond, first, early, first} {
		report(t, a.AppendGrant(t.Context(), grant))
	}
	equal(t, Dump(t, a).Grants, []xp.Grant{early, first, sameMillisecond})
}

func checkRanges(t *testing.T, a xp.Account) {
	random := rand.New(rand.NewPCG(1, 2))
	var all []xp.Grant
	for i := range 1200 { // several pages
		grant := xp.Grant{
			ID: uuid.UUID{byte(i >> 8), byte(i)}, Mini: fmt.Sprint("m", i%7), Amount: int64(i),
			Time: units.Time(random.IntN(400)),
		}
		all = append(all, grant)
		report(t, a.AppendGrant(t.Context(), grant))
	}
	slices.SortFunc(all, xp.CompareGrants)
	for range 60 {
		from := units.Time(random.IntN(420) - 10)
		to := units.Time(random.IntN(420) - 10)
		want := slices.DeleteFunc(slices.Clone(all), func(g xp.Grant) bool { return g.Time < from || g.Time >= to })
		if got := grants(t, a, from, to); !slices.Equal(got, want) {
			t.Fatalf("from %d to %d: got %d grants, want %d", from, to, len(got), len(want))
		}
	}
}

func checkRollup(t *testing.T, a xp.Account) {
	report(t, a.PutRollup(t.Context(), xp.Rollup{
		Cut: 20, Totals: xp.Totals{{Mini: "a", XP: 1}, {Mini: "gone", XP: 2}},
	}))
	last := xp.Rollup{Cut: 10, Totals: xp.Totals{{Mini: "a", XP: 0}, {Mini: "b", XP: -7}}}
	report(t, a.PutRollup(t.Context(), last))
	equal(t, Dump(t, a).Rollup, last)
}

func checkCheckpoints(t *testing.T, a xp.Account) {
	totals := xp.Totals{{Mini: "a", XP: 4}}
	newestFirst := []xp.Checkpoint{
		{At: 30, IsMarker: true, Event: uuid.UUID{2}, Names: 7},
		{At: 30, IsMarker: true, Event: uuid.UUID{1}, Names: 9},
		{At: 30, Rollup: xp.Rollup{Cut: 30, Totals: totals}},
		{At: 30, Rollup: xp.Rollup{Cut: 10}},
		{At: 25, IsMarker: true, Event: uuid.UUID{1}, Names: 9},
		{At: 20, Rollup: xp.Rollup{Cut: 20, Totals: totals}},
	}
	// overwritten below
	report(t, a.PutCheckpoint(t.Context(), xp.Checkpoint{At: 30, Rollup: xp.Rollup{Cut: 10, Totals: totals}}))
	for _, i := range []int{3, 0, 5, 1, 4, 2, 0} {
		report(t, a.PutCheckpoint(t.Context(), newestFirst[i]))
	}
	equal(t, Dump(t, a).Checkpoints, newestFirst)

	visited := 0
	report(t, a.Checkpoints(t.Context(), func(xp.Checkpoint) bool { visited++; return visited < 2 }))
	equal(t, visited, 2)
}

// checkCheckpointPages has more checkpoints than several pages hold, and more at one time than the first two do.
func checkCheckpointPages(t *testing.T, a xp.Account) {
	var newestFirst []xp.Checkpoint
	for i := 300; i > 0; i-- {
		c := xp.Checkpoint{At: units.Time(i / 60), IsMarker: true, Event: uuid.UUID{byte(i >> 8), byte(i)}, Names: 1}
		if i%60 < 20 {
			c = xp.Checkpoint{
				At: c.At, Rollup: xp.Rollup{Cut: units.Time(i), Totals: xp.Totals{{Mini: "a.$b", XP: int64(i)}}},
			}
		}
		newestFirst = append(newestFirst, c)
		report(t, a.PutCheckpoint(t.Context(), c))
	}
	equal(t, Dump(t, a).Checkpoints, newestFirst)
}

func checkLevels(t *testing.T, a xp.Account) {
	swap := func(seen, next xp.LevelRow, want bool) {
		t.Helper()
		swapped, err := a.SwapLevel(t.Context(), seen, next)
		report(t, err)
		equal(t, swapped, want)
	}
	none, err := a.Level(t.Context(), "b")
	report(t, err)
	equal(t, none, xp.LevelRow{Mini: "b"})

	one := xp.LevelRow{Mini: "b", Level: 1, XP: -3}
	two := xp.LevelRow{Mini: "b", Level: 30, Percent: 99.99999}
	other := xp.LevelRow{Mini: "a", Level: 2}
	swap(one, two, false)
	swap(none, one, true)
	swap(none, two, false)
	swap(one, two, true)
	swap(one, one, false)
	swap(xp.LevelRow{Mini: "a"}, other, true)
	equal(t, Dump(t, a).Levels, []xp.LevelRow{other, two})
}

func checkCounters(t *testing.T, a xp.Account) {
	for _, add := range []xp.Total{{Mini: "b", XP: 3}, {Mini: "a", XP: 5}, {Mini: "b", XP: 3}, {Mini: "a", XP: -5}} {
		report(t, a.Increment(t.Context(), add.Mini, add.XP))
	}
	equal(t, Dump(t, a).Counters, xp.Totals{{Mini: "a", XP: 0}, {Mini: "b", XP: 6}})
}
