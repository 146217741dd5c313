package xp_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/uuid"

	"grind/service/meter"
	"grind/service/store/memory"
	"grind/service/xp"
	"grind/units"
)

func TestCurve(t *testing.T) {
	steps := xp.DefaultSteps()
	if !slices.Equal(steps[:5], []int64{1, 3, 6, 10, 20}) || steps[9] != 250 {
		t.Errorf("the default steps are not the game's: %v", steps)
	}
	curve := xp.NewCurve([]int64{1, 3, 6})
	for _, want := range []xp.Progress{
		{Total: -2, Level: 1, XP: -2, ToNext: 3},
		{Total: 0, Level: 1, XP: 0, ToNext: 1},
		{Total: 1, Level: 2, XP: 0, ToNext: 3},
		{Total: 9, Level: 3, XP: 5, ToNext: 1},
		{Total: 10, Level: 4, XP: 0, ToNext: 6},
		{Total: 23, Level: 6, XP: 1, ToNext: 5},
	} {
		if got := curve.At(want.Total); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestTallyAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var tally xp.Tally
	want := map[string]int64{}
	for range 20_000 { // far more minis than guesses, so that they collide
		mini := fmt.Sprint("mini ", random.IntN(500))
		amount := random.Int64N(21) - 10
		tally.Add(mini, amount)
		want[mini] += amount
	}
	totals := tally.Totals()
	for mini, total := range want {
		if totals.Of(mini) != total || len(totals) != len(want) {
			t.Fatalf("%s: got %d among %d minis, want %d among %d", mini, totals.Of(mini), len(totals), total,
				len(want))
		}
	}
}

// play writes grants at their own times, and returns the account.
func play(t *testing.T, name string, grants ...xp.Grant) (xp.Design, *memory.Account) {
	kind, err := xp.FindKind(name)
	if err != nil {
		t.Fatal(err)
	}
	kind.Settings.Curve = xp.NewCurve(xp.DefaultSteps())
	design := kind.New(kind.Settings)
	account := new(memory.Account)
	for _, grant := range grants {
		if err := design.Write(t.Context(), account, grant, func() units.Time { return grant.Time }); err != nil {
			t.Fatal(err)
		}
	}
	return design, account
}

func total(t *testing.T, name string, grants ...xp.Grant) int64 {
	design, account := play(t, name, grants...)
	totals, err := design.Read(t.Context(), account)
	if err != nil {
		t.Fatal(err)
	}
	return totals.Of("a")
}

func grant(id int, amount int64, at units.Time) xp.Grant {
	return xp.Grant{ID: uuid.UUID{byte(id), byte(id >> 8)}, Mini: "a", Amount: amount, Time: at}
}

func TestEveryDesignCountsTwoGrantsInOneMillisecondAndNegativeOnes(t *testing.T) {
	for _, kind := range xp.Kinds() {
		if got := total(t, kind.Name, grant(1, 30, 5), grant(2, 30, 5), grant(3, -65, 6), grant(4, 1, 4)); got != -4 {
			t.Errorf("%s: got %d, want -4", kind.Name, got)
		}
	}
}

func TestOnlyALedgerSurvivesARedelivery(t *testing.T) {
	for _, kind := range xp.Kinds() {
		want := int64(3)
		if slices.Contains([]string{"in-place", "percent", "counter"}, kind.Name) {
			want = 6
		}
		if got := total(t, kind.Name, grant(1, 3, 5), grant(1, 3, 5)); got != want {
			t.Errorf("%s: got %d, want %d", kind.Name, got, want)
		}
	}
}

func TestPercentDriftsOnlyAtHighLevels(t *testing.T) {
	for opening, drifts := range map[int64]bool{0: false, 3_500_000: true} {
		grants := []xp.Grant{grant(0, opening, 0)}
		for i := 1; i <= 1000; i++ {
			grants = append(grants, grant(i, 10, units.Time(i)))
		}
		if got := total(t, "in-place", grants...); got != opening+10_000 {
			t.Errorf("in-place from %d: got %d", opening, got)
		}
		if got := total(t, "percent", grants...); (got != opening+10_000) != drifts {
			t.Errorf("percent from %d: got %d", opening, got)
		}
	}
}

func TestMeterCountsWhatARollupReadTouches(t *testing.T) {
	day := units.Time(units.Day)
	design, account := play(t, "rollup", grant(1, 3, 1), grant(2, 3, 2), grant(3, 3, day), grant(4, 3, day+1))
	var job, read meter.Usage
	if err := design.(xp.Roller).Roll(t.Context(), &xp.Meter{Account: account, Usage: &job}, day); err != nil {
		t.Fatal(err)
	}
	if _, err := design.Read(t.Context(), &xp.Meter{Account: account, Usage: &read}); err != nil {
		t.Fatal(err)
	}
	const grantBytes, rollupBytes = 8 + 16 + 1 + 8, 8 + 1 + 8
	if want := (meter.Usage{
		RoundTrips: 3, RowsRead: 2, BytesRead: 2 * grantBytes, RowsWritten: 1, BytesWritten: rollupBytes,
	}); job != want {
		t.Errorf("the job cost %+v, want %+v", job, want)
	}
	if want := (meter.Usage{RoundTrips: 2, RowsRead: 3, BytesRead: rollupBytes + 2*grantBytes}); read != want {
		t.Errorf("the read cost %+v, want %+v", read, want)
	}
}
