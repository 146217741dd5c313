package xpsim_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/uuid"

	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/traffic"
	"grind/sim/workload/xpsim"
	"grind/units"
)

// ledgerAndRollupSafe is a scenario of those two designs, on the memory store.
func ledgerAndRollupSafe(t *testing.T) *config.Scenario {
	s, err := scenarios.Load("xp-rollups", scenarios.Overrides{
		Store: store.Memory, Designs: []string{"ledger", "rollup-safe"},
	})
	must(t, err)
	return s
}

// checkCostBound compares the two total costs, as a result reports them.
func checkCostBound(t *testing.T, s *config.Scenario, source traffic.Source) error {
	w, err := xpsim.New(s, source)
	must(t, err)
	must(t, w.Simulate(t.Context(), ignoreProgress))
	r := &result.Result{Variants: make([]result.Variant, 2)}
	for i := range r.Variants {
		r.Variants[i].Ages = make([]result.Age, len(w.AgeEnds))
	}
	must(t, w.Report(t.Context(), r))
	ledger, safe := r.Variants[0], r.Variants[1]
	if safe.Audit.PlayersWrong > 0 || safe.Cost.Total > 2*ledger.Cost.Total+10 {
		return fmt.Errorf("%d players are wrong, and it costs %+v against the ledger's %+v", safe.Audit.PlayersWrong,
			*safe.Cost, *ledger.Cost)
	}
	return nil
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func TestRollupSafeCostsAtMostTwiceTheLedgerUnderGeneratedLateness(t *testing.T) {
	t.Parallel()
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := ledgerAndRollupSafe(t)
		s.Seed, s.Measure.Ages = seed, []units.Count{520}
		s.Measure.ReadsPerWrite = oneOf[units.Count](random, 1, 3, 1000)
		s.Variants[1].Period = new(oneOf(random, units.Minute, units.Hour, units.Day, units.Week))
		s.Variants[1].Grace = new(oneOf(random, units.Minute, units.Hour, 3*units.Day))
		s.Traffic.Players = 12
		s.Traffic.Weeks = oneOf[units.Count](random, 4, 26)
		s.Traffic.PerWeek = oneOf[units.Count](random, 3, 10, 50)
		s.Traffic.Joining, s.Traffic.Leaving = 0.2, 0.2
		network := &s.Traffic.Delivery
		network.Late = oneOf[units.Share](random, 0.05, 0.5, 1)
		network.Duplicates = oneOf[units.Share](random, 0, 0.5, 1)
		network.Min = oneOf(random, units.Second, 2*units.Hour)
		network.Max = oneOf(random, units.Day, 2*units.Week, 52*units.Week)
		network.Outages = []traffic.Outage{
			{At: 2 * units.Week, Lasts: 13 * units.Day, Players: oneOf[units.Share](random, 0.01, 1)},
		}
		must(t, scenarios.Resolve(s))
		if err := checkCostBound(t, s, traffic.NewGenerator(s.Traffic, s.Seed)); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

// histories is a source of exactly these deliveries, which have a player each.
type histories struct {
	traffic.Source
	players [][]traffic.Delivery
}

func (h histories) Players() int           { return len(h.players) }
func (h histories) Name(player int) string { return fmt.Sprintf("%06d", player) }

func (h histories) Span() (start, end units.Time) {
	for _, history := range h.players {
		for _, d := range history {
			end = max(end, d.Time.Next(units.Day))
		}
	}
	return traffic.Start, end
}

func (h histories) History(player int, until units.Time, buffer []traffic.Delivery) ([]traffic.Delivery, error) {
	return append(buffer[:0], traffic.Before(h.players[player], until)...), nil
}

func TestRollupSafeCostsAtMostTwiceTheLedgerWithAStuckClock(t *testing.T) {
	t.Parallel()
	noon := func(day int) units.Time { return traffic.Start.Add(units.Duration(day)*units.Day + 12*units.Hour) }
	delivery := func(id, claimedDay, day int) traffic.Delivery {
		event := traffic.Event{ID: uuid.UUID{byte(id), byte(id >> 8)}, Mini: "a", Amount: 1, Time: noon(claimedDay)}
		return traffic.Delivery{Event: event, At: noon(day)}
	}
	var stuck, twoDevices, repeated []traffic.Delivery
	for day := range 730 {
		stuck = append(stuck, delivery(day, 0, day))
		twoDevices = append(twoDevices, delivery(day, 0, day), delivery(1000+day, day, day))
		again := delivery(0, 0, day)
		again.Repeat = day > 0
		repeated = append(repeated, again)
	}
	newcomer := []traffic.Delivery{delivery(0, 729, 729)}
	amongNewcomers := [][]traffic.Delivery{stuck}
	for range 300 {
		amongNewcomers = append(amongNewcomers, newcomer)
	}
	for name, players := range map[string][][]traffic.Delivery{
		"alone":                     {stuck},
		"beside a sound clock":      {twoDevices},
		"among many small accounts": amongNewcomers,
		"one grant, again each day": {repeated, newcomer},
	} {
		s := ledgerAndRollupSafe(t)
		must(t, scenarios.Resolve(s))
		if err := checkCostBound(t, s, histories{players: players}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
