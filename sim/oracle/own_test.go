package oracle_test

import (
	"math/rand/v2"
	"testing"

	"github.com/google/uuid"

	"grind/service/custom"
	"grind/sim/oracle"
	"grind/units"
)

// ownDelivery is of the event with some number, which has one value.
type ownDelivery struct {
	event             int
	value             custom.Value
	happened, arrived units.Duration
}

// accepts reports whether the oracle takes some rows for a right answer.
func accepts(
	t *testing.T, expect custom.Expect, now units.Duration, deliveries []ownDelivery, rows ...custom.Value,
) bool {
	expect.Of = custom.Field{Name: "value", Kind: deliveries[0].value.Kind}
	var events []*custom.Event
	var arrivals []units.Time
	for _, d := range deliveries {
		events = append(events, &custom.Event{
			ID: uuid.UUID{byte(d.event), byte(d.event >> 8)}, Time: units.Time(d.happened),
			Values: []custom.Value{d.value},
		})
		arrivals = append(arrivals, units.Time(d.arrived))
	}
	answer := expect.NewFold()
	for _, value := range rows {
		if err := answer.Add([]custom.Value{value, {}}); err != nil {
			t.Fatal(err)
		}
	}
	return len(oracle.OwnTruthAt(units.Time(now), &expect, []custom.Field{expect.Of}, events,
		arrivals).Judge(answer)) == 0
}

func TestAWindowAllowsEachSoundWayToCountALateEvent(t *testing.T) {
	const day = units.Day
	// The window is from day 7 to day 10.
	deliveries := []ownDelivery{
		{1, custom.IntOf(16), day, day},
		{2, custom.IntOf(8), 6 * day, 6 * day},
		{3, custom.IntOf(4), 5 * day, 8 * day},
		{4, custom.IntOf(1), 8 * day, 8 * day},
		{2, custom.IntOf(8), 6 * day, 8 * day},
		{4, custom.IntOf(1), 8 * day, 9 * day},
	}
	for op, right := range map[custom.Op]map[int64]bool{
		custom.Sum:    {1: true, 1 + 4: true, 1 + 4 + 8: true},
		custom.Max:    {1: true, 4: true, 8: true},
		custom.Latest: {1: true},
	} {
		for answer := range int64(32) {
			if got := accepts(t, custom.Expect{Op: op, Within: 3 * day}, 10*day, deliveries,
				custom.IntOf(answer)); got != right[answer] {
				t.Errorf("a %s of %d is accepted: %t", op, answer, got)
			}
		}
	}
}

func TestOnlyAnEventWithinASecondOfTheEdgeMayGoEitherWay(t *testing.T) {
	for offset, want := range map[units.Duration][2]bool{
		-1500: {false, true}, -500: {true, true}, 500: {true, true}, 1500: {true, false},
	} {
		at := units.Hour + offset
		expect := custom.Expect{Op: custom.Sum, Within: units.Hour}
		deliveries := []ownDelivery{{1, custom.IntOf(7), at, at}}
		with := accepts(t, expect, 2*units.Hour, deliveries, custom.IntOf(7))
		without := accepts(t, expect, 2*units.Hour, deliveries)
		if with != want[0] || without != want[1] {
			t.Errorf("%d ms from the edge: with it %t, without it %t", offset, with, without)
		}
	}
}

func TestASumMayDifferOnlyByTheRoundingOfItsType(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var deliveries []ownDelivery
		for i := range 2 + random.IntN(200) {
			deliveries = append(deliveries, ownDelivery{
				event: i, value: custom.FloatOf(float64(random.IntN(200_000_000)-100_000_000) / 100),
			})
		}
		in64, in32 := 0.0, float32(0)
		var rows []custom.Value
		for _, i := range random.Perm(len(deliveries)) {
			value := deliveries[i].value.Float
			in64 += value
			in32 += float32(value)
			rows = append(rows, custom.FloatOf(float64(float32(value))))
		}
		double := custom.Expect{Op: custom.Sum}
		single := custom.Expect{Op: custom.Sum, Float32: true}
		if !accepts(t, double, 0, deliveries, custom.FloatOf(in64)) ||
			!accepts(t, single, 0, deliveries, custom.FloatOf(float64(in32))) ||
			!accepts(t, single, 0, deliveries, rows...) {
			t.Errorf("seed %d: a sound sum is called wrong", seed)
		}
		if accepts(t, double, 0, deliveries, custom.FloatOf(in64+0.0001)) ||
			accepts(t, single, 0, deliveries, append(rows, custom.FloatOf(1.99))...) {
			t.Errorf("seed %d: an error is taken for rounding", seed)
		}
	}
}
