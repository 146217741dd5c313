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

// turnover is how a run's players came and went. A plan's players are there throughout, so a run's figures are
// followed by the weeks that their players had really played. Without turnover, those are the run's own weeks.
type turnover struct {
	weeks float64 // of the whole run
	// For generated traffic: the shares who join on a random day and who leave on one, and the entries that were asked
	// for.
	joining, leaving, perWeek float64
	// For an event file: the share of the run that lies between the average player's first event and their last.
	present float64
	isFile  bool
}

func turnoverOf(r *result.Result, settings result.Settings) turnover {
	t := turnover{weeks: r.Traffic.Weeks, present: 1, isFile: len(settings.Events) > 0}
	if t.isFile {
		if played := float64(r.Traffic.PlayerWeeks); played > 0 { // which a result of an earlier release lacks
			t.present = min(played/float64(r.Traffic.Players)/t.weeks, 1)
		}
		return t
	}
	var scenario struct {
		Traffic struct{ Joining, Leaving units.Share }
	}
	_ = json.Unmarshal(r.Scenario, &scenario) // its settings have been read
	t.joining = float64(scenario.Traffic.Joining)
	t.leaving = float64(scenario.Traffic.Leaving)
	t.perWeek = settings.Traffic.PerWeek
	return t
}

// typical returns the entries that a player makes in a week, given how many the run's made while they were playing.
func (t turnover) typical(playing float64) (entries float64, source string) {
	switch {
	case t.isFile && t.present < 1:
		return playing, "the event file, from each player's first week to their last"
	case t.isFile:
		return playing, "the event file, over all its players and weeks"
	// By luck, a small run's players may be a little more or less active than was asked for. Many would not be.
	case math.Abs(playing/t.perWeek-1) < 0.15:
		return t.perWeek, "the scenario's traffic.per_week"
	}
	return playing, "the run's traffic, while its players were playing"
}

// cohorts is what the players have done by some week. Each figure is divided by the number of all the players.
type cohorts struct {
	joined, playing             float64
	weeksPlayed, weeksOfPlaying float64 // by all, and by those who are still playing
}

func (t turnover) at(week float64) (c cohorts) {
	add := func(share, firstWeek float64) {
		age := week - firstWeek
		left := t.leaving * age / (t.weeks - firstWeek)
		c.joined += share
		c.playing += share * (1 - left)
		c.weeksPlayed += share * age * (1 - left/2)
		c.weeksOfPlaying += share * age * (1 - left)
	}
	add(1-t.joining, 0)
	const steps = 100
	for step := range steps {
		add(t.joining*week/t.weeks/steps, week*(float64(step)+0.5)/steps)
	}
	return c
}

// ofEveryone is the weeks that the average player has played by some week, counting those who have not joined yet.
func (t turnover) ofEveryone(week float64) float64 { return t.present * t.at(week).weeksPlayed }

// ofAccounts leaves out those who have not joined yet.
func (t turnover) ofAccounts(week float64) float64 { return t.ofEveryone(week) / t.at(week).joined }

// ofPlaying also leaves out those who have left, as a sample of recent deliveries does.
func (t turnover) ofPlaying(week float64) float64 {
	const nearlyNone = 1e-6 // if all leave, nobody is playing at the very end
	c := t.at(week * (1 - t.leaving*nearlyNone))
	return c.weeksOfPlaying / c.playing
}

// ofOldest is for a figure of the players who were there throughout.
func ofOldest(week float64) float64 { return week }
