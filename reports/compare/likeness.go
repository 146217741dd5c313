package compare

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/tidwall/pretty"

	"grind/reports/result"
)

// played is what decides a run's events and their right answers. The variants are left out: a change to those is what a
// comparison is for. So is the path of an event file, whose events are compared instead.
type played struct {
	Traffic, Expect, XP, Leaderboards, Profiles, Faults json.RawMessage
}

// canonical is the same text however a file has been laid out, or its keys sorted, since it was saved.
func canonical(r *result.Result) string {
	var parts played
	_ = json.Unmarshal(r.Scenario, &parts) // one that is not an object then differs from any that is
	text, _ := json.Marshal(parts)
	return string(pretty.PrettyOptions(text, &pretty.Options{SortKeys: true}))
}

// OtherScenario says how two runs differ in what they played, or "" if they do not.
func OtherScenario(a, b *result.Result) string {
	ours, _ := a.Settings() // one that is damaged then differs
	theirs, _ := b.Settings()
	switch {
	case a.Name != b.Name:
		return fmt.Sprintf("the scenarios are %s and %s", a.Name, b.Name)
	case a.Seed != b.Seed:
		return fmt.Sprintf("the seeds are %d and %d", a.Seed, b.Seed)
	case a.Versions.Generator != b.Versions.Generator:
		return fmt.Sprintf("the traffic generators are versions %d and %d", a.Versions.Generator, b.Versions.Generator)
	case a.Traffic.Players != b.Traffic.Players || a.Traffic.Weeks != b.Traffic.Weeks:
		return fmt.Sprintf("one has %d players for %.3g weeks, and the other %d for %.3g", a.Traffic.Players,
			a.Traffic.Weeks, b.Traffic.Players, b.Traffic.Weeks)
	case !reflect.DeepEqual(a.Traffic.Comparable(), b.Traffic.Comparable()) || canonical(a) != canonical(b):
		return "their traffic, rules or events differ"
	case ours.Measure.ReadsPerWrite != theirs.Measure.ReadsPerWrite:
		return "they make different numbers of reads for each write"
	case a.Variants[0].IsOwnDesign() && ours.Measure != theirs.Measure:
		return "their rates or durations differ, and with them the moments at which your own designs' reads are counted"
	}
	return ""
}

// OtherPace says how two variants' timed load differs, or "".
func OtherPace(a, b *result.Variant) string {
	if a.Load != nil && b.Load != nil && a.Load.Offered != b.Load.Offered {
		return fmt.Sprintf("%s was timed at %g and at %g operations a second", b.Name, a.Load.Offered, b.Load.Offered)
	}
	if ours, theirs := a.Saturation, b.Saturation; ours != nil && theirs != nil &&
		(ours.Percentile != theirs.Percentile || ours.GoalMillis != theirs.GoalMillis) {
		return b.Name + " was saturated against different goals"
	}
	return ""
}

// OtherHardware says how two runs' machines differ, or "". Like machines report a little more or less memory.
func OtherHardware(a, b *result.Result) string {
	ours, theirs := a.Hardware, b.Hardware
	if gap := ours.MemoryBytes - theirs.MemoryBytes; max(gap, -gap) < ours.MemoryBytes/20 {
		theirs.MemoryBytes = ours.MemoryBytes
	}
	if ours == theirs {
		return ""
	}
	return fmt.Sprintf("the hardware differs: %s, against %s", a.Hardware, b.Hardware)
}

// Warnings lists whatever differs, beside the designs, that could move a figure.
func Warnings(a, b *result.Result, pairs []Pair) []string {
	warnings := []string{OtherHardware(a, b)}
	if other := OtherScenario(a, b); other != "" {
		warnings = append(warnings, "the runs did not play the same events: "+other)
	}
	differ := func(what, ours, theirs string) {
		if ours != theirs {
			warnings = append(warnings, fmt.Sprintf("%s differs: %q, against %q", what, ours, theirs))
		}
	}
	differ("the version of grind", a.Versions.Tool, b.Versions.Tool)
	differ("the version of Go", a.Versions.Go, b.Versions.Go)
	for _, p := range pairs {
		warnings = append(warnings, OtherPace(p.A, p.B))
		if p.A.Database == nil || p.B.Database == nil {
			differ("the store", p.A.Store, p.B.Store)
			continue
		}
		differ("the store's version", p.A.Database.Version, p.B.Database.Version)
		for _, key := range slices.Sorted(maps.Keys(p.A.Database.Settings)) {
			if theirs, has := p.B.Database.Settings[key]; has && key != "player_prefix" {
				differ("the setting "+key, p.A.Database.Settings[key], theirs)
			}
		}
	}
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(warnings, func(w string) bool {
		repeated := seen[w]
		seen[w] = true
		return repeated
	})
}
