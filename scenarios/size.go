package scenarios

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/domains"
	"grind/units"
)

// A run on servers is fitted to about three minutes on two cores: these two, and the rest for starting, flushing,
// warming up and auditing. The fit is by rule and not by trial, so that it is the same on any machine.
const (
	loadingBudget = 60 * time.Second
	timingBudget  = 45 * units.Second
	// serverRate leaves a small server time to spare for the longest ledgers.
	serverRate = 200
)

// EntryCost is roughly what loading one entry of the traffic costs a variant on a server, with every copy on one
// two-core machine. It is nothing for the stores inside grind.
func EntryCost(s *Scenario, v Variant) (spent time.Duration, diskBytes int64) {
	domain := domains.Of(s)
	cost, isKnown := drivers.Of(v.Store).Costs.Load[store.Domain(domain.Name)]
	if !isKnown {
		return 0, 0
	}
	if v.Store.IsService() && domain.Served != nil {
		// A service has one design, so only one of its variants will be left.
		first := slices.IndexFunc(s.Variants, func(other Variant) bool { return other.Store == v.Store })
		if v.Name != s.Variants[first].Name {
			return 0, 0
		}
	}
	if domain.EntryCost != nil {
		cost = domain.EntryCost(s, v, cost)
	}
	copies := int64(max(v.Nodes, 1))
	return cost.Time * time.Duration(copies), cost.DiskBytes * copies
}

// fitPlayers chooses as many as make so many entries, unless the user has chosen.
func fitPlayers(s *Scenario, entries float64, isSet func(key string) bool) (chose bool) {
	if s.Events != "" || isSet("traffic.players") {
		return false
	}
	players := min(max(entries/s.Traffic.EntriesEach(), 10), 100_000)
	step := math.Pow(10, math.Floor(math.Log10(players))-1) // two digits
	s.Traffic.Players = units.Count(math.Round(players/step) * step)
	return true
}

// fitToExport leaves about a minute's traffic. The size does not go by the rate, so that an audit need not know that.
func fitToExport(s *Scenario, isSet func(key string) bool) {
	const deliveries, rate = 15_000, 1000
	if fitPlayers(s, deliveries, isSet) {
		s.Chosen = fmt.Sprintf("grind chose %s players (--players), for about a minute of k6.",
			humanize.Comma(int64(s.Traffic.Players)))
	}
	if !isSet("measure.rate") {
		s.Measure.Rate = rate
	}
}

// fitToServers chooses the size and the pace that the user has left open, if any variant is on a server.
func fitToServers(s *Scenario, isSet func(key string) bool) {
	var entry time.Duration
	var turns units.Duration
	for _, v := range s.Variants {
		spent, _ := EntryCost(s, v)
		entry += spent
		if v.Store != Memory && (spent > 0 || !v.Store.IsService()) {
			turns += units.Duration(timedAges(s))
		}
	}
	if entry == 0 || len(s.Faults) > 0 { // with faults, the size and the rate together set the schedule
		return
	}
	var chosen []string
	if fitPlayers(s, loadingBudget.Seconds()/entry.Seconds(), isSet) {
		chosen = append(chosen, humanize.Comma(int64(s.Traffic.Players))+" players (--players)")
	}
	if !isSet("measure.rate") {
		s.Measure.Rate = serverRate
		chosen = append(chosen, fmt.Sprint(s.Measure.Rate, " operations a second (--rate)"))
	}
	if !isSet("measure.duration") {
		s.Measure.Duration = min(max(timingBudget/turns/units.Second, 1), 15) * units.Second
		chosen = append(chosen, fmt.Sprint(s.Measure.Duration, " of timing for each variant at each age (--duration)"))
	}
	if len(chosen) > 0 {
		s.Chosen = "grind chose " + english.WordSeries(chosen, "and") + ", to suit a small server."
	}
}

func timedAges(s *Scenario) int {
	ages := 1
	for _, weeks := range s.Measure.Ages {
		if weeks < s.Traffic.Weeks {
			ages++
		}
	}
	return ages
}
