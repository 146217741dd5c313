package traffic

import (
	"fmt"
	"slices"

	"grind/units"
)

// Limits of the generator. The first two come from the bits that an event id has for the player and the day.
const (
	MaxPlayers = 100_000_000
	MaxWeeks   = 520
	MaxMinis   = 1_000
	MaxAmount  = 1_000_000_000

	maxPerWeek       = 1_000_000
	maxMeanHistory   = 1_000_000 // the heaviest players earn five times the mean
	maxDelay         = 52 * units.Week
	maxAmountOverall = 1e18 // keeps every sum in an int64
)

// Config describes the traffic.
type Config struct {
	Players units.Count `yaml:"players" json:"players"`
	Weeks   units.Count `yaml:"weeks" json:"weeks"`
	PerWeek units.Count `yaml:"per_week" json:"per_week"` // entries a player earns, on average
	Minis   units.Count `yaml:"minis" json:"minis"`
	Amounts []int64     `yaml:"amounts" json:"amounts"` // each equally likely

	Joining units.Share `yaml:"joining" json:"joining"` // players who start on a random later day
	Leaving units.Share `yaml:"leaving" json:"leaving"` // players who stop on a random day
	// Races is the share of events that happen in the same millisecond as the one before. Any value above zero
	// also makes a player's deliveries of one millisecond overlap.
	Races units.Share `yaml:"races" json:"races"`

	// Hours weighs each hour of the UTC day, in place of players' own evenings in many time zones.
	Hours []float64 `yaml:"hours" json:"hours,omitempty"`
	Shape `yaml:",inline"`
	// Fields is for a design of the user's own.
	Fields map[string]FieldSpec `yaml:"fields" json:"fields,omitempty"`

	Veterans Veterans       `yaml:"veterans" json:"veterans"`
	Delivery DeliveryConfig `yaml:"delivery" json:"delivery"`
}

// Veterans are players who begin with one large grant for each mini, which the network does not touch.
type Veterans struct {
	Players units.Share `yaml:"players" json:"players"`
	XP      units.Count `yaml:"xp" json:"xp"`
}

// DeliveryConfig describes the network. A message that is not late arrives in the millisecond that it was sent.
type DeliveryConfig struct {
	Late       units.Share    `yaml:"late" json:"late"`
	Min        units.Duration `yaml:"min" json:"min"` // delays are log-uniform from Min to Max
	Max        units.Duration `yaml:"max" json:"max"`
	Duplicates units.Share    `yaml:"duplicates" json:"duplicates"`
	Outages    []Outage       `yaml:"outages" json:"outages,omitempty"`
}

// Outage cuts off the players in the other datacenter, and releases their backlog at once when it ends.
type Outage struct {
	At      units.Duration `yaml:"at" json:"at"` // from the start
	Lasts   units.Duration `yaml:"lasts" json:"lasts"`
	Players units.Share    `yaml:"players" json:"players"`
}

// Defaults is a punctual network; a scenario adds the trouble that it wants.
func Defaults() Config {
	return Config{
		Players: 10_000, Weeks: 13, PerWeek: 100, Minis: 12, Amounts: []int64{3, 3, 3, 5, 10},
		Veterans: Veterans{XP: 3_500_000},
		Delivery: DeliveryConfig{Min: units.Second, Max: 3 * units.Day},
	}
}

// Check calls invalid with the key and the reason for each setting that cannot be used.
func (c Config) Check(invalid func(key, reason string)) {
	checkCount(invalid, "players", c.Players, MaxPlayers)
	checkCount(invalid, "weeks", c.Weeks, MaxWeeks)
	checkCount(invalid, "per_week", c.PerWeek, maxPerWeek)
	checkCount(invalid, "minis", c.Minis, MaxMinis)
	checkCount(invalid, "veterans.xp", c.Veterans.XP, MaxAmount)
	c.Shape.Check(c.span(), invalid)
	if c.EntriesEach() > maxMeanHistory || float64(c.PerWeek)*c.peak() > maxPerWeek {
		invalid("per_week",
			fmt.Sprintf("times weeks must be at most %d entries a player, with any ramp and spikes", maxMeanHistory))
	}
	if c.Hours != nil && (len(c.Hours) != 24 || !areWeights(c.Hours)) {
		invalid("hours", "must be 24 weights, from midnight UTC, none below 0")
	}
	if len(c.Amounts) == 0 || slices.Min(c.Amounts) < -MaxAmount || slices.Max(c.Amounts) > MaxAmount {
		invalid("amounts", fmt.Sprintf("must list one or more amounts from -%d to %[1]d", MaxAmount))
	} else if c.mostXP() > maxAmountOverall {
		invalid("amounts", "would add up to more than 10^18 XP: use smaller amounts or fewer players")
	}

	d := c.Delivery
	if d.Late > 0 || d.Duplicates > 0 {
		if d.Min < units.Millisecond {
			invalid("delivery.min", "must be at least 1ms")
		}
		if d.Max < d.Min || d.Max > maxDelay {
			invalid("delivery.max", fmt.Sprintf("must be from min (%s) to %s", d.Min, maxDelay))
		}
	}
	for i, outage := range d.Outages {
		key := fmt.Sprintf("delivery.outages.%d", i)
		if outage.Lasts == 0 || outage.Lasts > maxDelay || outage.Players == 0 {
			invalid(key, "needs at, lasts (up to 52w) and players, such as {at: 6d23h, lasts: 2h, players: 50%}")
		}
		if outage.At >= units.Duration(c.Weeks)*units.Week {
			invalid(key+".at", fmt.Sprintf("is after the last of the %d weeks", c.Weeks))
		}
	}
}

func (c Config) span() units.Duration { return units.Duration(c.Weeks) * units.Week }

// EntriesEach is how many events the average player has by the end, if they play throughout.
func (c Config) EntriesEach() float64 {
	return float64(c.Weeks*c.PerWeek) * c.Mean(0, c.span(), c.span())
}

func checkCount(invalid func(key, reason string), key string, value, most units.Count) {
	if value < 1 || value > most {
		invalid(key, fmt.Sprintf("must be from 1 to %d, not %d", most, value))
	}
}

// mostXP is about the most that all grants could add up to.
func (c Config) mostXP() float64 {
	largest := max(slices.Max(c.Amounts), -slices.Min(c.Amounts))
	opening := float64(c.Veterans.Players) * float64(c.Minis) * float64(c.Veterans.XP)
	return float64(c.Players) * (c.EntriesEach()*float64(largest) + opening)
}
