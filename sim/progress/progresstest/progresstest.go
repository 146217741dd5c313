// Package progresstest lets a test act at a chosen step of a run.
package progresstest

import (
	"strings"

	"grind/sim/progress"
)

// After returns a reporter that acts whenever a run's progress mentions some words.
func After(words string, act func()) progress.Reporter {
	return progress.Reporter{Out: tripwire{words, act}}
}

type tripwire struct {
	words string
	act   func()
}

func (w tripwire) Write(line []byte) (int, error) {
	if strings.Contains(string(line), w.words) {
		w.act()
	}
	return len(line), nil
}
