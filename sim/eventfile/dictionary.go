package eventfile

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// dictionary numbers names in the order that they are met.
type dictionary struct {
	names   []string
	numbers map[string]int // by every spelling met
}

func (d *dictionary) number(text string, limit int) (int, error) {
	if n, met := d.numbers[text]; met {
		return n, nil
	}
	text = strings.Clone(text) // or it would keep its whole line alive
	name, err := parseName(text)
	if err != nil {
		return 0, err
	}
	if d.numbers == nil {
		d.numbers = map[string]int{}
	}
	n, met := d.numbers[name]
	if !met {
		n = len(d.names)
		if n == limit {
			return 0, fmt.Errorf("the file has more than %d different values here", limit)
		}
		d.names, d.numbers[name] = append(d.names, name), n
	}
	d.numbers[text] = n
	return n, nil
}

// lookalikes finds two names that differ only in letter case, letter width, or a closing full stop or ".0", as pandas
// adds to a number.
func (d *dictionary) lookalikes() (one, other string, found bool) {
	folded := make(map[string]string, len(d.names))
	for _, name := range d.names {
		lower := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")
		lower = strings.TrimSuffix(lower, ".0")
		if twin, met := folded[lower]; met {
			return twin, name, true
		}
		folded[lower] = name
	}
	return "", "", false
}
