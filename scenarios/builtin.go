package scenarios

import (
	"embed"
	"strings"

	"grind/input"
)

// Default is the built-in that runs when none is named.
const Default = "xp-rollups"

//go:embed builtin/*.yaml
var builtins embed.FS

//go:embed starters/*.yaml
var starters embed.FS

// StarterText returns a built-in; xp, the usual start; or the start of a design of the user's own: cql, mongo or http.
func StarterText(name string) ([]byte, error) {
	if text, err := starters.ReadFile("starters/" + name + ".yaml"); err == nil {
		return text, nil
	} else if text, err := BuiltinText(name); err == nil {
		return text, nil
	}
	return nil, input.Errorf("there is no starter called %q: %s", name,
		input.Suggest(name, append([]string{"xp", "cql", "mongo", "http"}, BuiltinNames()...)))
}

// BuiltinNames lists the built-in scenarios.
func BuiltinNames() (names []string) {
	files, _ := builtins.ReadDir("builtin") // the compiler has checked that it is there
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".yaml"))
	}
	return names
}

// BuiltinText returns a built-in scenario's YAML.
func BuiltinText(name string) ([]byte, error) {
	text, err := builtins.ReadFile("builtin/" + name + ".yaml")
	if err != nil {
		return nil, input.Errorf("%q is neither a file nor a built-in scenario: %s", name,
			input.Suggest(name, BuiltinNames()))
	}
	return text, nil
}
