package valkey

import (
	_ "embed" // for the guard
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"grind/service/custom"
)

// No reading of a script's text can tell which keys it will use. So the server runs it behind a guard, which checks
// each call before it is made.
//
//go:embed guard.lua
var guardSource string

// forwardingScript sends one command through the guard, for the sake of its expiry. Its keys are among its words.
const forwardingScript = `return redis.call(unpack(ARGV))`

var (
	luaComment = regexp.MustCompile(`(?m)^\s*--.*$`)
	quotedWord = regexp.MustCompile(`['"]([A-Za-z_]+)['"]`)
	plainCall  = regexp.MustCompile(`\b(?:redis|server)\.p?call\s*\(\s*['"]([^'"]+)['"]\s*[,)]`)
)

// wordsIn returns, in capitals, each word that a script has in quotes.
func wordsIn(script string) (words []string) {
	for _, found := range quotedWord.FindAllStringSubmatch(script, -1) {
		words = append(words, strings.ToUpper(found[1]))
	}
	return words
}

// commandsIn returns the commands that a script may call. It refuses one that plainly calls any other, even on a branch
// that the traffic would never take.
func commandsIn(c *custom.KeyCommand) (map[string]commandSpec, error) {
	for _, call := range plainCall.FindAllStringSubmatch(luaComment.ReplaceAllString(c.Script, ""), -1) {
		if _, err := lookUp(strings.ToUpper(call[1]), c.ReadOnly); err != nil {
			return nil, err
		}
	}
	words := wordsIn(c.Script)
	named := allowedCommands()
	maps.DeleteFunc(named, func(name string, spec commandSpec) bool {
		return !slices.Contains(words, name) || spec.writes && c.ReadOnly
	})
	return named, nil
}

// guarded puts the guard before a script, on the same line, so that the server's errors name the script's own lines.
// isShared has an item for each of the script's keys.
func guarded(script string, commands map[string]commandSpec, isShared []bool, expires bool) string {
	var specs, shared []string
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		spec := commands[name]
		specs = append(specs,
			fmt.Sprintf("%s={%d,%d,%d,%d,%t}", name, spec.first, spec.last, spec.step, spec.count, spec.writes))
	}
	for _, is := range isShared {
		shared = append(shared, fmt.Sprint(is))
	}
	shift := "nil"
	if expires {
		shift = fmt.Sprint(int64(deadlineShift))
	}
	guard := strings.Join(strings.Fields(luaComment.ReplaceAllString(guardSource, "")), " ")
	return fmt.Sprintf("local commands, shared, shift = {%s}, {%s}, %s; %s %s",
		strings.Join(specs, ","), strings.Join(shared, ","), shift, guard, script)
}
