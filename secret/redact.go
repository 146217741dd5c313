package secret

import (
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// shortestValue keeps a value such as 1 from being taken out of every number.
	shortestValue = 4
	// ShortestPart is how many bytes in a row of a longer value are enough to hide them, wherever in it they come from.
	ShortestPart = 8
	// shortestWords takes its place for plain words, which a message may share with a value such as connection-secret.
	shortestWords = 12
)

// Value is a secret, and what is shown in its place.
type Value struct{ Text, Shown string }

// Values are the secrets that a server has been sent, and so may repeat.
type Values []Value

// Redact hides each value in a text: whole or in part, under any ordinary escaping, and in base64 or hexadecimal.
func (values Values) Redact(text string) string {
	if len(values) == 0 {
		return text
	}
	shown := make([]string, len(text)) // for each byte that is to go
	views := viewsOf(text)
	for _, value := range values {
		for _, form := range formsOf(value.Text) {
			for _, v := range views {
				for _, found := range find(v.text, form) {
					for i := v.origin[found.start]; i < v.origin[found.end]; i++ {
						shown[i] = value.Shown
					}
				}
			}
		}
	}
	// Text may be redacted twice, and a value may be a word of a variable's name.
	for _, value := range values {
		for _, found := range findWhole(text, value.Shown) {
			clear(shown[found.start:found.end])
		}
	}

	var redacted strings.Builder
	for i := range len(text) {
		if shown[i] == "" {
			redacted.WriteByte(text[i])
		} else if i == 0 || shown[i] != shown[i-1] {
			redacted.WriteString(shown[i])
		}
	}
	return redacted.String()
}

// Hide is Redact for an error, which may be nil. The work is done only if the error is printed.
func (values Values) Hide(err error) error {
	if err == nil || len(values) == 0 {
		return err
	}
	return hidden{err, values}
}

type hidden struct {
	cause  error
	values Values
}

func (h hidden) Error() string { return h.values.Redact(h.cause.Error()) }
func (h hidden) Unwrap() error { return h.cause }

// formsOf returns the spellings of a value that undoing escapes does not lead back from.
func formsOf(value string) []string {
	value = strings.TrimSpace(value)
	if len(value) < shortestValue {
		return nil
	}
	forms := []string{value, hex.EncodeToString([]byte(value))}
	// Inside a longer text, such as Basic's user:password, a value starts at any of three places in a group of base64.
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
		// The characters at either end share bits with the value's neighbours.
		first, end := (offset*8+5)/6, (offset+len(value))*8/6
		for _, form := range []string{encoded[first:end], encoded[first:]} {
			forms = append(forms, form, urlAlphabet.Replace(form))
		}
	}
	if login, password, isLogin := basicLogin(value); isLogin && len(password) >= shortestValue {
		forms = append(forms, login, password)
	}
	return slices.Compact(forms)
}

var urlAlphabet = strings.NewReplacer("+", "-", "/", "_")

// basicLogin decodes a value that is itself the base64 of user:password.
func basicLogin(value string) (login, password string, isLogin bool) {
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(value, "Basic "))
	login = string(decoded)
	_, password, isLogin = strings.Cut(login, ":")
	return login, password, isLogin && err == nil && utf8.ValidString(login) &&
		!strings.ContainsFunc(login, unicode.IsControl)
}

// fold ignores letter case, and whether a space is written + as in a query. It keeps every byte in its place.
func fold(text string) string {
	folded := []byte(text)
	for i, b := range folded {
		switch {
		case b >= 'A' && b <= 'Z':
			folded[i] += 'a' - 'A'
		case b == '+':
			folded[i] = ' '
		}
	}
	return string(folded)
}

type span struct{ start, end int }

// cutMark is where a text was cut short, perhaps in the middle of an escape.
var cutMark = regexp.MustCompile(`([\\%&][\\#\w]{0,5})?(…|\.\.\.|"?$)`)

// find returns the places of each long enough part of a value, and of a shorter start of it at which the text was cut.
func find(text, typed string) []span {
	text, value := fold(text), fold(typed)
	found := findWhole(text, value)
	for _, size := range []int{ShortestPart, shortestWords} {
		for i := 0; i+size <= len(value); i++ {
			if size == shortestWords || !isPlainWords(typed[i:i+size]) {
				found = append(found, findWhole(text, value[i:i+size])...)
			}
		}
	}
	if !strings.Contains(text, value[:shortestValue]) {
		return found
	}
	for _, cut := range cutMark.FindAllStringIndex(text, -1) {
		for n := shortestValue; n < min(len(value), shortestWords); n++ {
			if strings.HasSuffix(text[:cut[0]], value[:n]) {
				found = append(found, span{cut[0] - n, cut[0]})
			}
		}
	}
	return found
}

func isPlainWords(text string) bool { return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz ") == "" }

func findWhole(text, part string) (found []span) {
	for from := 0; from < len(text); from++ {
		at := strings.Index(text[from:], part)
		if at < 0 {
			break
		}
		from += at
		found = append(found, span{from, from + len(part)})
	}
	return found
}
