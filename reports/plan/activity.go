package plan

import (
	"encoding/json"
	"math"

	"grind/reports/result"
	"grind/units"
)

// Sources names the flag that gave an input, or says how it was taken from the run.
type Sources struct {
	Entries string `json:"entries_a_player_a_week"`
	Reads   string `json:"reads_a_player_a_day"`
}

// activityOf returns the entries that a player makes in a week while they are playing, since a plan's players never
// leave. ran is the average over all of the run's players and weeks.
func activityOf(r *result.Result, ran float64) (entries float64, source string) {
	var scenario struct {
		Events  json.RawMessage
		Traffic struct {
			PerWeek          float64 `json:"per_week"`
			Joining, Leaving units.Share
		}
	}
	_ = json.Unmarshal(r.Scenario, &scenario) // its settings have been read
	if scenario.Events != nil {
		if r.Traffic.PlayerWeeks == 0 { // as in a result of an earlier release
			return ran, "the event file, over all its players and weeks"
		}
		return max(ran, float64(r.Traffic.Entries)/float64(r.Traffic.PlayerWeeks)), "the event file, from each player's first week to their last"
	}

	// On average, whoever joins late misses half of the run, and whoever leaves misses half of the rest.
	t := scenario.Traffic
	playing := ran / ((1 - float64(t.Joining)/2) * (1 - float64(t.Leaving)/2))
	// A few players earn more or less than their scenario's average, by luck, and many would not.
	if math.Abs(playing/t.PerWeek-1) < 0.15 {
		return t.PerWeek, "the scenario's traffic.per_week"
	}
	return playing, "the run's traffic, while its players were playing"
}
