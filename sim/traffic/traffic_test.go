package traffic

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"grind/units"
)

func troubled(players, weeks units.Count) Config {
	c := Defaults()
	c.Players = players
	c.Weeks = weeks
	c.Races = 0.05
	c.Veterans.Players = 0.1
	c.Delivery.Late, c.Delivery.Duplicates = 0.2, 0.05
	c.Delivery.Outages = []Outage{{At: 47 * units.Hour, Lasts: 3 * units.Hour, Players: 0.5}}
	return c
}

func history(g *Generator, player int) []Delivery {
	deliveries, _ := g.History(player, units.Forever, nil)
	return deliveries
}

func everything(g *Generator) (all []Addressed) {
	for player := range g.Players() {
		for _, d := range history(g, player) {
			all = append(all, Addressed{Delivery: d, Player: player})
		}
	}
	return all
}

// fits fails unless the counts could plausibly come from the shares.
func fits(t *testing.T, what string, counts, shares []float64) {
	t.Helper()
	var total float64
	for _, n := range counts {
		total += n
	}
	expected := make([]float64, len(shares))
	for i, share := range shares {
		expected[i] = share * total
	}
	if p := (distuv.ChiSquared{K: float64(len(counts) - 1)}).Survival(stat.ChiSquare(counts, expected)); p < 0.001 {
		t.Errorf("%s: p = %g\n got %.0f\nwant %.0f", what, p, counts, expected)
	}
}

func TestASeedGivesTheSameEventsForAsLongAsTheVersionStands(t *testing.T) {
	digest := func(seed uint64) string {
		return fmt.Sprintf("%d:%x", Version,
			xxh3.HashString(fmt.Sprint(everything(NewGenerator(troubled(20, 2), seed)))))
	}
	if got, want := digest(1), "1:258788b7f76e9bdd"; got != want {
		t.Errorf("got %s, want %s: if the change is meant, raise Version", got, want)
	}
	if digest(1) == digest(2) {
		t.Error("two seeds gave the same events")
	}
}

func TestAPlayersHistoryDependsOnNobodyElseAndOnNoLaterDay(t *testing.T) {
	small := NewGenerator(troubled(10, 2), 7)
	large := NewGenerator(troubled(MaxPlayers, 13), 7)
	_, end := small.Span()
	for player := range small.Players() {
		cutShort, _ := large.History(player, end, nil)
		if !slices.Equal(Before(history(small, player), end), cutShort) ||
			!slices.Equal(Before(history(large, player), end), cutShort) {
			t.Fatalf("player %d differs", player)
		}
	}
}

func TestTheNetworkDoesNotChangeWhatWasPlayed(t *testing.T) {
	events := func(c Config) map[Event]bool {
		set := map[Event]bool{}
		for _, d := range everything(NewGenerator(c, 1)) {
			if set[d.Event] != d.Repeat {
				t.Fatalf("%+v is not marked as what it is", d)
			}
			set[d.Event] = true
		}
		return set
	}
	calm := troubled(50, 2)
	calm.Delivery = DeliveryConfig{}
	if !maps.Equal(events(calm), events(troubled(50, 2))) {
		t.Error("the events differ")
	}
}

func TestStreamIsEveryHistoryInDeliveryOrder(t *testing.T) {
	g := NewGenerator(troubled(40, 2), 3)
	want := everything(g)
	slices.SortFunc(want, CompareAddressed)
	for _, windowsADay := range []units.Duration{1, 7} {
		var got []Addressed
		err := g.stream(t.Context(), windowsADay, nil, func(d Addressed, _ string) error {
			got = append(got, d)
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("with %d windows a day: %d deliveries, want %d (%v)", windowsADay, len(got), len(want), err)
		}
	}
	for player := range g.Players() {
		if !slices.IsSortedFunc(history(g, player), CompareDeliveries) {
			t.Errorf("player %d is out of order", player)
		}
	}
}

func TestEventIDsAreUniqueUUIDsAndNamesSortAsNumbersDo(t *testing.T) {
	g := NewGenerator(troubled(MaxPlayers, MaxWeeks), 1)
	seen := map[uuid.UUID]bool{}
	players := []int{0, 1, 9, 10, 99_999, MaxPlayers - 1}
	for i, player := range players {
		for _, day := range []int{0, 1, 7*MaxWeeks - 1} {
			for _, index := range []int{0, 1, 4096, 1<<21 - 1} {
				id := g.eventID(player, day, index)
				if seen[id] || id.Version() != 8 || id.Variant() != uuid.RFC4122 {
					t.Errorf("bad id %s", id)
				}
				seen[id] = true
			}
		}
		if i > 0 && g.Name(players[i-1]) >= g.Name(player) {
			t.Errorf("%s does not sort before %s", g.Name(players[i-1]), g.Name(player))
		}
	}
}

func TestPlayersEarnWhatWasAskedOnAverageAndDifferWidely(t *testing.T) {
	c := Defaults()
	c.Players, c.Weeks = 20_000, 1
	g := NewGenerator(c, 5)
	var entries []float64
	for player := range g.Players() {
		entries = append(entries, float64(len(history(g, player))))
	}
	mean, deviation := stat.MeanStdDev(entries, nil)
	if math.Abs(mean-100) > 4*stat.StdErr(deviation, float64(len(entries))) || deviation < 50 {
		t.Errorf("%.1f ± %.1f entries a week", mean, deviation)
	}
}

func TestZipfFollowsZipf(t *testing.T) {
	for _, n := range []int{2, 12, 1000} {
		picker, d := newZipf(n), newDice(1, forPlay, 0, 0)
		counts := make([]float64, n)
		shares := make([]float64, n)
		harmonic := 0.0
		for range 500_000 {
			counts[picker.pick(&d)]++
		}
		for rank := 1; rank <= n; rank++ {
			harmonic += 1 / float64(rank)
		}
		for i := range shares {
			shares[i] = 1 / float64(i+1) / harmonic
		}
		fits(t, fmt.Sprint(n, " ranks"), counts, shares)
	}
}

func TestLatenessAndDuplicatesFollowTheirSettings(t *testing.T) {
	c := Defaults()
	c.Players, c.Weeks = 2000, 1
	c.Delivery = DeliveryConfig{Late: 0.2, Min: units.Second, Max: 100_000 * units.Second, Duplicates: 0.05}
	decades := make([]float64, 6)
	repeats := 0.0
	entries := 0.0
	for _, d := range everything(NewGenerator(c, 9)) {
		switch delay := d.At.Sub(d.Time); {
		case delay > c.Delivery.Max || delay < 0:
			t.Fatalf("a delay of %s", delay)
		case d.Repeat:
			repeats++
			continue
		case delay == 0:
			decades[0]++
		default:
			decades[1+int(math.Log10(float64(delay)/1000))]++
		}
		entries++
	}
	fits(t, "delays", decades, []float64{0.8, 0.04, 0.04, 0.04, 0.04, 0.04})
	fits(t, "duplicates", []float64{repeats, entries - repeats}, []float64{0.05, 0.95})
}

func TestAnOutageReleasesItsBacklogAtOnce(t *testing.T) {
	c := Defaults()
	c.Players, c.Weeks = 1000, 1
	c.Delivery.Outages = []Outage{{At: units.Day, Lasts: 2 * units.Day, Players: 0.3}}
	begins := Start.Add(units.Day)
	ends := Start.Add(3 * units.Day)
	cutOff, spared := map[int]bool{}, map[int]bool{}
	for _, d := range everything(NewGenerator(c, 1)) {
		switch during := d.Time >= begins && d.Time < ends; {
		case during && d.At == ends:
			cutOff[d.Player] = true
		case d.At != d.Time:
			t.Fatalf("%+v was delayed", d)
		case during:
			spared[d.Player] = true
		}
	}
	fits(t, "players cut off", []float64{float64(len(cutOff)), float64(len(spared))}, []float64{0.3, 0.7})
}

func TestPlayersJoinAndLeave(t *testing.T) {
	c := Defaults()
	c.Players = 3000
	c.Weeks = 10
	c.Joining = 0.4
	c.Leaving = 0.6
	g := NewGenerator(c, 1)
	if got, want := float64(len(everything(g))), float64(g.Size()); math.Abs(got/want-1) > 0.06 ||
		want > 0.6*3000*1000 {
		t.Errorf("%.0f deliveries, expected %.0f", got, want)
	}
}
