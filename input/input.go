// Package input marks the errors that the user can fix by changing a flag or a file, and helps to word them.
package input

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

type badInput struct{ error }

func (e badInput) Unwrap() error { return e.error }

// Errorf is fmt.Errorf for a mistake in the user's input.
func Errorf(format string, args ...any) error { return badInput{fmt.Errorf(format, args...)} }

// IsBad reports whether err came from Errorf.
func IsBad(err error) bool { return errors.As(err, new(badInput)) }

// Nearest returns the choice that word is most likely a slip for, or "" when none is within so many edits.
// A word that is part of a choice counts as two edits from it.
func Nearest(word string, choices []string, edits int) string {
	word = strings.ToLower(word)
	nearest, least := "", edits+1
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		distance := levenshtein.ComputeDistance(word, lower)
		if len(word) >= 3 && strings.Contains(lower, word) {
			distance = min(distance, 2)
		}
		if distance < least {
			nearest, least = choice, distance
		}
	}
	return nearest
}

// Suggest ends a message about an unknown word: it names the nearest choice, or else all of them.
func Suggest(word string, choices []string) string {
	if nearest := Nearest(word, choices, len(word)/3+1); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "choose from " + strings.Join(choices, ", ")
}
