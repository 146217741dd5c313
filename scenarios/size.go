package scenarios

import (
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"grind/service/store"
	"grind/service/xp"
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
func (v Variant) EntryCost() (spent time.Duration, diskBytes int64) {
	switch v.Store.Protocol() {
	case store.CQL:
		spent, diskBytes = 4500*time.Nanosecond, 70 // compaction needs the room twice
	case store.MongoDB:
		spent, diskBytes = 10*time.Microsecond, 100+55*int64(len(v.Indexes))
	}
	copies := max(v.Nodes, 1)
	if kind, _ := xp.FindKind(v.Design); !kind.KeepsLedger {
		return spent * time.Duration(copies), 0 // fewer rows, but each is rewritten in every slice
	}
	return spent * time.Duration(copies), diskBytes * int64(copies)
}

// fitToServers chooses the size and the pace that the user has left open, if any variant is on a server.
func (s *Scenario) fitToServers(isSet func(key string) bool) {
	var entry time.Duration
	var turns units.Duration
	for _, v := range s.Variants {
		spent, _ := v.EntryCost()
		if entry += spent; v.Store != Memory {
			turns += units.Duration(s.timedAges())
		}
	}
	if entry == 0 {
		return
	}
	var chosen []string
	if s.Events == "" && !isSet("traffic.players") {
		players := loadingBudget.Seconds() / (entry.Seconds() * float64(s.Traffic.Weeks) * float64(s.Traffic.PerWeek))
		players = min(max(players, 10), 100_000)
		step := math.Pow(10, math.Floor(math.Log10(players))-1) // two digits
		s.Traffic.Players = units.Count(math.Round(players/step) * step)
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

func (s *Scenario) timedAges() int {
	ages := 1
	for _, weeks := range s.Measure.Ages {
		if weeks < s.Traffic.Weeks {
			ages++
		}
	}
	return ages
}
