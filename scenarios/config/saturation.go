package config

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"grind/units"
)

// Saturation asks for the highest rate that each variant holds within a goal.
type Saturation struct {
	Goal Goal `yaml:"goal" json:"goal"`
	// Step is how long each rate is tried.
	Step    units.Duration `yaml:"step" json:"step"`
	MaxRate units.Count    `yaml:"max_rate" json:"max_rate"`
}

// Goal is a percentile of latency and what it must stay under, written like p99=20ms, or 20ms for p99.
type Goal struct {
	Percentile float64
	Under      units.Duration
}

var goalSyntax = regexp.MustCompile(`^(?:p(\d\d(?:\.\d+)?|999)\s*(?:=|<=?|under)\s*)?(\d.*)$`)

func (g Goal) String() string { return fmt.Sprintf("p%g=%s", g.Percentile, g.Under) }

// MarshalText writes a goal.
func (g Goal) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText reads one.
func (g *Goal) UnmarshalText(text []byte) error {
	parts := goalSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(string(text))))
	if parts == nil || g.Under.UnmarshalText([]byte(parts[2])) != nil {
		return fmt.Errorf("%q is not a goal: write it like p99=20ms, in whole milliseconds", text)
	}
	// it has matched
	g.Percentile, _ = strconv.ParseFloat(strings.Replace(cmp.Or(parts[1], "99"), "999", "99.9", 1), 64)
	return nil
}
