package eventfile

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxNameBytes = 256
	maxAmount    = 1e15
)

var (
	errEmpty = errors.New("the value is missing")

	// groupedDigits matches only marks that cannot be a decimal point.
	groupedDigits  = regexp.MustCompile(`^[+-]?\d{1,3}(([ \x{A0}\x{202F}']\d{3})+|(,\d{3}){2,}|(\.\d{3}){2,})$`)
	oneGroupOrMark = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	decimal        = regexp.MustCompile(`^[+-]?\d{1,20}([.,]\d{1,20})?([eE][+-]?\d{1,2})?$`)
)

// trim drops the spaces round a value, with those that cannot be seen, such as the byte-order mark of a joined file.
func trim(text string) string {
	text = strings.TrimSpace(text)
	if text == "" || text[0] < utf8.RuneSelf && text[len(text)-1] < utf8.RuneSelf {
		return text
	}
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' })
}

// oneSpelling gives the same bytes to texts that look the same: composed accents and plain spaces.
func oneSpelling(text string) string { return norm.NFC.String(strings.ReplaceAll(text, "\u00A0", " ")) }

func parseName(text string) (string, error) {
	switch {
	case text == "":
		return "", errEmpty
	case len(text) > maxNameBytes:
		return "", fmt.Errorf("the value is longer than %d bytes", maxNameBytes)
	case !utf8.ValidString(text):
		return "", fmt.Errorf("%q is not UTF-8: save the file as CSV UTF-8", text)
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", fmt.Errorf("%q holds a control character", text)
	}
	return oneSpelling(text), checkNotMangled(text)
}

// parseAmount reads a whole number, however a spreadsheet has dressed it.
func parseAmount(text string) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		n, err = parseDressedAmount(text)
	}
	if err == nil && (n > maxAmount || n < -maxAmount) {
		err = fmt.Errorf("%s is beyond the limit of 10^15", text)
	}
	return n, err
}

func parseDressedAmount(text string) (int64, error) {
	plain := strings.Replace(text, "\u2212", "-", 1)
	switch {
	case text == "":
		return 0, errEmpty
	case oneGroupOrMark.MatchString(plain):
		return 0, fmt.Errorf("%q could have a thousands separator or a decimal mark: write the number without either",
			text)
	case groupedDigits.MatchString(plain):
		plain = strings.Map(func(r rune) rune {
			if r == '-' || unicode.IsDigit(r) {
				return r
			}
			return -1
		}, plain)
	}
	if decimal.MatchString(plain) {
		if n, ok := new(big.Rat).SetString(strings.Replace(plain, ",", ".", 1)); ok && n.IsInt() {
			if !n.Num().IsInt64() {
				return maxAmount + 1, nil
			}
			return n.Num().Int64(), nil
		}
	}
	return 0, fmt.Errorf("%q is not a whole number", text)
}

// decimalMarks remembers how a file writes fractions. Beside 2,5 the point of 1.300 is likely to part thousands.
type decimalMarks struct{ withComma, inDoubt string }

func (d *decimalMarks) check(text string) error {
	switch {
	case d.withComma == "" && strings.Contains(text, ","):
		d.withComma = strings.Clone(text)
	case d.inDoubt == "" && len(text) > 4 && text[len(text)-4] == '.' && oneGroupOrMark.MatchString(text):
		d.inDoubt = strings.Clone(text)
	}
	if d.withComma != "" && d.inDoubt != "" {
		return fmt.Errorf("%q has a decimal comma, so the point in %q could be a thousands separator: "+
			"write numbers without those, and with one decimal mark",
			d.withComma, d.inDoubt)
	}
	return nil
}

// parseFraction takes a point or a comma for the decimal mark. A comma before exactly three digits could be either.
func parseFraction(text string) (float64, error) {
	plain := strings.Replace(text, "\u2212", "-", 1)
	switch {
	case text == "":
		return 0, errEmpty
	case strings.Contains(plain, ",") && oneGroupOrMark.MatchString(plain):
		return 0, fmt.Errorf("%q could have a thousands separator or a decimal mark: write it with a point, "+
			"or with neither", text)
	}
	x, err := strconv.ParseFloat(strings.Replace(plain, ",", ".", 1), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%q is not a number; write it without thousands separators", text)
	}
	return x, nil
}
