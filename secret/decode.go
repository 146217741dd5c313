package secret

import (
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// A view is a text with some of its escapes undone.
type view struct {
	text string
	// origin has, for each byte and then for the end, where in the first text it came from.
	origin []int
}

// An escaping is one way to spell characters. decode returns what it cannot read as it is.
type escaping struct {
	pattern *regexp.Regexp
	decode  func(escape string) string
}

var escapings = []escaping{
	{
		regexp.MustCompile(
			`\\(u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|` +
				`x[[:xdigit:]]{2}|[0-3][0-7]{2}|[^uUx])`,
		), unbackslash,
	},
	{regexp.MustCompile(`%[[:xdigit:]]{2}`), unpercent},
	{regexp.MustCompile(`&#?\w+;`), html.UnescapeString},
}

// deepestEscaping allows for a URL in a JSON string in another, which grind then quotes.
const deepestEscaping = 4

// viewsOf returns the text itself, and what is left after undoing the escapings in every order.
func viewsOf(text string) []view {
	first := view{text: text, origin: make([]int, len(text)+1)}
	for i := range first.origin {
		first.origin[i] = i
	}
	views := []view{first}
	seen := map[string]bool{text: true}
	undecoded := 0
	for range deepestEscaping {
		layer := views[undecoded:]
		undecoded = len(views)
		for _, v := range layer {
			for _, e := range escapings {
				if next := e.undo(v); !seen[next.text] {
					seen[next.text] = true
					views = append(views, next)
				}
			}
		}
	}
	return views
}

func (e escaping) undo(v view) view {
	escapes := e.pattern.FindAllStringIndex(v.text, -1)
	if escapes == nil {
		return v
	}
	var text strings.Builder
	var origin []int
	copied := 0
	for _, escape := range escapes {
		text.WriteString(v.text[copied:escape[0]])
		origin = append(origin, v.origin[copied:escape[0]]...)
		decoded := e.decode(v.text[escape[0]:escape[1]])
		text.WriteString(decoded)
		for range len(decoded) {
			origin = append(origin, v.origin[escape[0]])
		}
		copied = escape[1]
	}
	text.WriteString(v.text[copied:])
	return view{text.String(), append(origin, v.origin[copied:]...)}
}

// unbackslash reads an escape of JSON, Go, Python or a shell.
func unbackslash(escape string) string {
	if len(escape) == len(`\ud83d\ude00`) {
		high, _ := strconv.ParseInt(escape[2:6], 16, 32) // the pattern has matched the digits
		low, _ := strconv.ParseInt(escape[8:], 16, 32)
		return string(utf16.DecodeRune(rune(high), rune(low)))
	}
	if decoded, err := strconv.Unquote(`"` + escape + `"`); err == nil {
		return decoded
	}
	return escape[1:]
}

func unpercent(escape string) string {
	decoded, _ := url.PathUnescape(escape) // the pattern has matched the digits
	return decoded
}
