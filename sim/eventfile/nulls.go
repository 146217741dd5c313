package eventfile

import (
	"fmt"
	"regexp"
	"strings"
)

// isNullMarker reports whether a text is what databases and data frames write in CSV for no value.
func isNullMarker(text string) bool {
	switch text {
	case `\N`, `\\N`, "NULL", "null", "(null)", "<null>", "[NULL]", "<nil>", "<NA>", "#N/A":
		return true
	}
	return false
}

// mayMeanNull is wider. It has the words that R, Python and JavaScript write, which could also be a player's name.
func mayMeanNull(text string) bool {
	switch text {
	case "NA", "N/A", "n/a", "NaN", "nan", "NaT", "None", "Null", "nil", "undefined", "-":
		return true
	}
	return isNullMarker(text)
}

var (
	spreadsheetError = regexp.MustCompile(`^#(REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!|SPILL!|ERROR!|#{3,})$`)
	roundedNumber    = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+\d+$`)
)

// checkNotMangled refuses what a spreadsheet has written over a name or an id, since that makes different ones equal.
func checkNotMangled(text string) error {
	switch {
	case strings.HasPrefix(text, "#") && spreadsheetError.MatchString(text):
		return fmt.Errorf("%q is a spreadsheet's error, and the value is lost: export the file again", text)
	case strings.Contains(text, "+") && roundedNumber.MatchString(text):
		return fmt.Errorf("%q is a long number that has been rounded, so it may stand for several: "+
			"export this column as text", text)
	}
	return nil
}
