package secret

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	queryParameter = regexp.MustCompile(`([?&;])([^?&;=\s"]+)=([^&\s"]*)`)
	jsonMember     = regexp.MustCompile(`"([\w.-]+)":\s*("(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*)`)
	variable       = regexp.MustCompile(`^"?(\$\{\w+}|\$%7B\w+%7D|%24%7B\w+%7D)"?$`)
)

// ReplaceParameters passes replace each query parameter of a text whose name suggests a credential, and puts what it
// returns in place of the value.
func ReplaceParameters(text string, replace func(name, value string) string) string {
	return queryParameter.ReplaceAllStringFunc(text, func(match string) string {
		parts := queryParameter.FindStringSubmatch(match)
		mark, written, value := parts[1], parts[2], parts[3]
		name, err := url.QueryUnescape(written)
		if err != nil {
			name = written
		}
		if !IsParameter(name) {
			return mark + written + "=" + ReplaceParameters(value, replace) // a semicolon may part one from the next
		}
		if value == "" || variable.MatchString(value) {
			return match
		}
		return mark + written + "=" + replace(name, value)
	})
}

// HideNamed hides the values in a text's queries and JSON whose names suggest a credential.
func HideNamed(text string) string {
	text = ReplaceParameters(text, func(name, _ string) string { return Placeholder(name) })
	return jsonMember.ReplaceAllStringFunc(text, func(match string) string {
		parts := jsonMember.FindStringSubmatch(match)
		name, value := parts[1], parts[2]
		if !IsName(name) || variable.MatchString(value) {
			return match
		}
		return strings.TrimSuffix(match, value) + `"` + Placeholder(name) + `"`
	})
}
