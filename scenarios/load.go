package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"grind/input"
	"grind/scenarios/config"
	"grind/sim/domains"
)

const maxFileBytes = 1 << 20

// Load reads a built-in scenario or a file, applies the overrides, and checks the outcome.
func Load(nameOrPath string, overrides Overrides) (*Scenario, error) {
	text, err := read(nameOrPath)
	if err != nil {
		return nil, err
	}
	s := config.Defaults()
	from := origins{file: nameOrPath, lines: map[string]int{}, flags: map[string]string{}}
	if err := decode(text, &s, &from); err != nil {
		return nil, err
	}
	s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(nameOrPath), filepath.Ext(nameOrPath)))
	s.Events = besideScenario(nameOrPath, s.Events)
	for i, path := range s.MoreEvents {
		s.MoreEvents[i] = besideScenario(nameOrPath, path)
	}
	if err := readSchemas(&s, nameOrPath); err != nil {
		return nil, err
	}
	if err := overrides.apply(&s, &from); err != nil {
		return nil, err
	}
	if err := dropMisplaced(&s, &from); err != nil {
		return nil, err
	}
	if err := resolveScenario(&s, from.locate); err != nil {
		return &s, err
	}
	if slices.Contains(BuiltinNames(), nameOrPath) { // whose sizes are for the stores inside grind
		for _, key := range []string{"traffic.players", "measure.rate", "measure.duration"} {
			delete(from.lines, key)
		}
		s.AnyDesign = len(overrides.Designs) == 0
	}
	if overrides.External {
		fitToExport(&s, from.isSet)
	} else {
		fitToServers(&s, from.isSet)
	}
	return &s, nil
}

// besideScenario finds a file whose path is relative to the scenario file.
func besideScenario(scenario, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(scenario), path)
}

// FromJSON reads a scenario as a result has it, and neither fits it to a server nor checks it.
func FromJSON(text []byte) (*Scenario, error) {
	s := config.Defaults()
	err := decode(text, &s, &origins{file: "the scenario", lines: map[string]int{}})
	s.Domain = domains.Of(&s).Name
	return &s, err
}

func read(nameOrPath string) ([]byte, error) {
	if slices.Contains(BuiltinNames(), nameOrPath) {
		return BuiltinText(nameOrPath)
	}
	file, err := os.Open(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(nameOrPath, `./\`) {
		return BuiltinText(nameOrPath)
	}
	if err != nil {
		return nil, input.Errorf("reading the scenario: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, input.Errorf("reading the scenario: %w", err)
	case len(text) > maxFileBytes:
		return nil, input.Errorf("%s: a scenario may be at most 1 MiB; pass an event file with --events", nameOrPath)
	}
	return text, nil
}

// origins remembers where each setting came from, by its key: traffic.delivery.late, variants.0.design.
type origins struct {
	file  string
	lines map[string]int
	flags map[string]string
}

func (o *origins) isSet(key string) bool { return o.lines[key] > 0 || o.flags[key] != "" }

// locate names the flag or the line that set a key, or else the nearest thing round it.
func (o *origins) locate(key string) string {
	for near := key; near != ""; near = near[:max(strings.LastIndexByte(near, '.'), 0)] {
		if flag, set := o.flags[near]; set {
			return flag
		}
		if line, set := o.lines[near]; set {
			return fmt.Sprintf("%s:%d: %s", o.file, line, key)
		}
	}
	return o.file + ": " + key
}
