package eventfile

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"grind/sim/traffic"
)

// maxNamesRemembered bounds the names of one column that are kept in memory, to be compared for a note.
const maxNamesRemembered = 50_000

// parsePacked returns a value in the one spelling that Values reads.
func (p *parser) parsePacked(c int, text string) (string, error) {
	column := &p.Columns[c]
	canBeWord := column.Kind == Name || column.Kind == Text
	if column.Need != Required && (text == "" || !canBeWord && mayMeanNull(text)) {
		p.part.defaulted[c]++
		return column.Default, nil
	}
	if text == "" {
		p.part.defaulted[c]++
	}
	switch column.Kind {
	case Name:
		return p.parseNameIn(c, text)
	case NameSet:
		return p.parseNameSet(c, text)
	case Whole:
		n, err := parseAmount(text)
		if err != nil {
			return "", err
		}
		return strconv.FormatInt(n, 10), column.checkRange(float64(n), text)
	case Fraction:
		x, err := parseFraction(text)
		if err == nil {
			err = p.marks.check(text)
		}
		if err != nil {
			return "", err
		}
		return strconv.FormatFloat(x, 'f', -1, 64), column.checkRange(x, text)
	case Time:
		at, err := p.times.parse(text)
		return at.String(), err
	case Bool:
		truth, err := strconv.ParseBool(strings.ToLower(text))
		if err != nil {
			return "", fmt.Errorf("%q is not true or false", text)
		}
		return strconv.FormatBool(truth), nil
	}
	return column.parseText(text)
}

func (c *Column) checkRange(x float64, text string) error {
	if c.Least != c.Most && (x < float64(c.Least) || x > float64(c.Most)) {
		return fmt.Errorf("%s is not from %d to %d", text, c.Least, c.Most)
	}
	return nil
}

func (c *Column) parseText(text string) (string, error) {
	switch {
	case strings.Contains(text, traffic.PackedSeparator):
		return "", fmt.Errorf("%.60q holds a NUL character", text)
	case !utf8.ValidString(text):
		return "", fmt.Errorf("%.60q is not UTF-8 text: save the file as CSV UTF-8", text)
	}
	text = oneSpelling(text)
	if c.Most > 0 && int64(utf8.RuneCountInString(text)) > c.Most {
		return "", fmt.Errorf("the text is longer than %d characters", c.Most)
	}
	return text, nil
}

func (p *parser) parseNameIn(c int, text string) (string, error) {
	met := &p.names[c]
	if len(met.names) == maxNamesRemembered {
		return parseName(text)
	}
	n, err := met.number(text, maxNamesRemembered)
	if err != nil {
		return "", err
	}
	return met.names[n], nil
}

// parseNameSet sorts the names, so that a redelivery may have them in another order.
func (p *parser) parseNameSet(c int, text string) (string, error) {
	names, err := splitList(text)
	for i := 0; i < len(names) && err == nil; i++ {
		names[i], err = p.parseNameIn(c, trim(names[i]))
	}
	if err != nil {
		return "", err
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if most := p.Columns[c].Most; most > 0 && int64(len(names)) > most {
		return "", fmt.Errorf("there are more than %d names", most)
	}
	return JoinNames(names), nil
}

// listMarks part the names of a list that has no brackets.
const listMarks = "+,;|"

// isBracketed is true of a list as JSON, Python, PostgreSQL and cqlsh write one.
func isBracketed(text string) bool {
	return strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") ||
		strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}")
}

func splitList(text string) (names []string, _ error) {
	if !isBracketed(text) {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(listMarks, r) }), nil
	}
	if json.Unmarshal([]byte(text), &names) == nil {
		return names, nil
	}
	inside := trim(text[1 : len(text)-1])
	if inside == "" {
		return nil, nil
	}
	names = strings.Split(inside, ",")
	for i, name := range names {
		name = trim(name)
		if len(name) >= 2 && name[0] == name[len(name)-1] && strings.ContainsRune(`'"`, rune(name[0])) {
			name = name[1 : len(name)-1]
		}
		if strings.ContainsAny(name, `'"\[]{}`) {
			return nil, fmt.Errorf(`%.60q is not a plain list of names: write it as a JSON array, like ["a", "b"]`,
				text)
		}
		names[i] = name
	}
	return names, nil
}
