package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"grind/input"
	"grind/reports/threshold"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/domains"
	"grind/units"
)

// Overrides are the command line's changes to a scenario. What is nil or empty changes nothing.
type Overrides struct {
	Players, Weeks, Rate *units.Count
	Duration             *units.Duration
	Seed                 *uint64
	// Saturate asks for a search, with this goal.
	Saturate *config.Goal
	Store    string
	// MoreStores each get a copy of every variant, beside those on Store.
	MoreStores []string
	// Options replace those of the scenario and of its variants, wherever a store takes them.
	Options           store.Options
	Events, DateOrder string
	// MoreEvents are played with Events. Together they replace all the scenario's files.
	MoreEvents []string
	// Designs picks the scenario's variants by name or by design, and adds any design that it lacks.
	Designs []string
	// Thresholds are added to those of the scenario.
	Thresholds []string
	// External is for traffic that something else sends to a service, and sizes it for that.
	External bool
}

func (o Overrides) apply(s *Scenario, from *origins) error {
	override(from, "--players", "traffic.players", &s.Traffic.Players, o.Players)
	override(from, "--weeks", "traffic.weeks", &s.Traffic.Weeks, o.Weeks)
	override(from, "--rate", "measure.rate", &s.Measure.Rate, o.Rate)
	override(from, "--duration", "measure.duration", &s.Measure.Duration, o.Duration)
	override(from, "--seed", "seed", &s.Seed, o.Seed)
	if o.Saturate != nil {
		s.Saturation = cmp.Or(s.Saturation, &config.Saturation{})
		s.Saturation.Goal = *o.Saturate
		from.flags["saturation.goal"] = "--saturate"
	}
	if o.Events != "" {
		override(from, "--events", "events", &s.Events, &o.Events)
		s.MoreEvents = o.MoreEvents
	}
	if s.Events != "" && (o.Players != nil || o.Weeks != nil) {
		return input.Errorf("--players and --weeks shape generated traffic; with an event file, the file decides both")
	}
	if o.DateOrder != "" {
		override(from, "--date-order", "date_order", &s.DateOrder, &o.DateOrder)
	}
	if len(o.Designs) > 0 {
		if err := pickVariants(s, o.Designs, from); err != nil {
			return err
		}
	}
	for _, text := range o.Thresholds {
		from.flags[fmt.Sprintf("thresholds.%d", len(s.Thresholds))] = "--threshold"
		s.Thresholds = append(s.Thresholds, text)
	}
	if o.Store != "" {
		if err := moveTo(s, append([]string{o.Store}, o.MoreStores...), from); err != nil {
			return err
		}
	}
	s.Options = o.Options.Or(s.Options)
	for i := range s.Variants {
		s.Variants[i].Options = s.Variants[i].Without(o.Options)
	}
	for _, key := range o.Options.Keys() {
		from.flags["options."+key] = flagOf(key)
	}
	return nil
}

func override[T ~int64 | ~uint64 | ~string](from *origins, flag, key string, setting, value *T) {
	if value != nil {
		*setting, from.flags[key] = *value, flag
	}
}

// pickVariants keeps the variants that are asked for.
func pickVariants(s *Scenario, wanted []string, from *origins) error {
	all := s.Variants
	for i := range all {
		all[i].FillNames()
	}
	var kept []int
	for _, word := range wanted {
		word = strings.TrimSpace(word)
		matches := selected(all, threshold.Threshold{Selector: word})
		if len(matches) == 0 || word == "" {
			if _, err := domains.OfDesign(word); err != nil {
				return input.Errorf("--designs: %w", err)
			}
			matches = []int{len(all)}
			all = append(all, Variant{Name: word, Design: word})
		}
		kept = append(kept, slices.DeleteFunc(matches, func(i int) bool { return slices.Contains(kept, i) })...)
	}
	keepOnly(s, all, kept, from)
	return nil
}

// keepOnly leaves the scenario with some of the variants, and drops the thresholds that were only about the others.
func keepOnly(s *Scenario, all []Variant, kept []int, from *origins) {
	var keptThresholds []int
	for i, text := range s.Thresholds {
		t, err := threshold.Parse(text)
		about := selected(all, t)
		if err != nil || len(about) == 0 || slices.ContainsFunc(about, func(v int) bool {
			return slices.Contains(kept, v)
		}) {
			keptThresholds = append(keptThresholds, i) // an invalid one stays, to be reported
		}
	}
	s.Variants = keep(from, "variants", all, kept)
	s.Thresholds = keep(from, "thresholds", s.Thresholds, keptThresholds)
}

// keep returns some items of a list, and renumbers their origins to match.
func keep[T Variant | string](from *origins, list string, items []T, indexes []int) []T {
	kept := []T{}
	for _, index := range indexes {
		kept = append(kept, items[index])
	}
	renumber(from.lines, list, indexes)
	renumber(from.flags, list, indexes)
	return kept
}

func renumber[Origin int | string](byKey map[string]Origin, list string, indexes []int) {
	moved := map[string]Origin{}
	for to, index := range indexes {
		for key, origin := range byKey {
			if rest, found := strings.CutPrefix(key+".", fmt.Sprintf("%s.%d.", list, index)); found {
				moved[strings.TrimSuffix(fmt.Sprintf("%s.%d.%s", list, to, rest), ".")] = origin
			}
		}
	}
	maps.DeleteFunc(byKey, func(key string, _ Origin) bool { return strings.HasPrefix(key, list+".") })
	maps.Copy(byKey, moved)
}
