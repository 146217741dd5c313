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

// StarterText returns a starter or a built-in scenario.
func StarterText(name string) ([]byte, error) {
	if text, err := starters.ReadFile("starters/" + name + ".yaml"); err == nil {
		return text, nil
	} else if text, err := BuiltinText(name); err == nil {
		return text, nil
	}
	return nil, input.Errorf("there is no starter called %q: %s", name,
		input.Suggest(name, append(StarterNames(), BuiltinNames()...)))
}

// BuiltinNames lists the built-in scenarios.
func BuiltinNames() []string { return namesIn(builtins, "builtin") }

// StarterNames lists the scenarios that are meant to be edited: one of XP, and a design of the user's own in each
// dialect.
func StarterNames() []string { return namesIn(starters, "starters") }

func namesIn(embedded embed.FS, folder string) (names []string) {
	files, _ := embedded.ReadDir(folder) // the compiler has checked that it is there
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
