package store

import (
	"regexp"
	"strings"

	"grind/secret"
)

// hiddenPassword takes a password's place, so that a saved command or scenario works once the variable is set.
const hiddenPassword = "${GRIND_PASSWORD}"

var (
	// People paste passwords without escaping them, so one runs to the last @.
	loginOfURL = regexp.MustCompile(`(?s)(://[^:]*:)(.*)(@)`)
	// A token alone before the host is a credential on the web, and elsewhere a user's name.
	tokenOfURL     = regexp.MustCompile(`(?i)(https?://)([^\s:/@]+)(@)`)
	parameterOfURL = regexp.MustCompile(`[?&;]([^?&;=]+)=`)

	// In a message, what follows the colon is a password unless it is a port or the message's own next word.
	loginInMessage     = regexp.MustCompile(`://[^\s:/\[]*:(\d+([\s/?,:"')]|\.?$|\.\s)|\s)?`)
	loginWithoutScheme = regexp.MustCompile(`("[\w.-]+:)([^\s/"][^\s"]*)(@)`)
	nextURL            = regexp.MustCompile(`[\s"'][\w+]+://`)
)

// Redact hides the credentials in one address, or in the value of one flag.
func Redact(text string) string {
	text = hideSecondGroup(tokenOfURL, hideSecondGroup(loginOfURL, text))
	parameters := strings.Split(text, "&")
	for i, parameter := range parameters {
		if i > 0 {
			parameter = "&" + parameter
		}
		for _, found := range parameterOfURL.FindAllStringSubmatchIndex(parameter, -1) {
			name := parameter[found[2]:found[3]]
			value := parameter[found[1]:]
			if isCredential(name) && !variable.MatchString(value) {
				parameter = parameter[:found[1]] + hiddenPassword
				break
			}
		}
		parameters[i] = parameter
	}
	return strings.Join(parameters, "")
}

func isCredential(parameter string) bool {
	return secret.IsParameter(parameter) && !fileParameter.MatchString(parameter)
}

func hideSecondGroup(pattern *regexp.Regexp, text string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		parts := pattern.FindStringSubmatch(match)
		if variable.MatchString(parts[2]) {
			return match
		}
		return parts[1] + hiddenPassword + parts[3]
	})
}

// RedactLines hides the credentials of each URL in a message, and leaves the words between them alone.
func RedactLines(message string) string {
	var redacted strings.Builder
	for line := range strings.Lines(message) {
		from := 0
		for _, next := range nextURL.FindAllStringIndex(line, -1) {
			redacted.WriteString(hideLogin(line[from:next[0]]))
			from = next[0]
		}
		redacted.WriteString(hideLogin(line[from:]))
	}
	return secret.ReplaceParameters(hideSecondGroup(loginWithoutScheme, redacted.String()),
		func(name, value string) string {
			switch {
			case !isCredential(name):
				return value
			case strings.HasSuffix(value, ":"): // which leads on to the message's reason
				return hiddenPassword + ":"
			}
			return hiddenPassword
		})
}

// hideLogin takes a part of a line that has at most one URL.
func hideLogin(text string) string {
	login := loginInMessage.FindStringSubmatchIndex(text)
	if login == nil || strings.HasPrefix(text[login[0]:], "://user:password@host") { // as grind's own help writes it
		return hideSecondGroup(tokenOfURL, text)
	}
	end := len(text)
	if looksLikeHost := login[2] >= 0; looksLikeHost {
		if space := strings.IndexAny(text[login[0]:], " \t"); space >= 0 {
			end = login[0] + space
		}
	}
	return hideSecondGroup(tokenOfURL, hideSecondGroup(loginOfURL, text[:end])+text[end:])
}

// Hide takes the URL's credentials out of an error of a driver or a server. It must not be given grind's own words,
// since a password may be one of them.
func (u URL) Hide(err error) error { return u.secrets().Hide(err) }

func (u URL) secrets() secret.Values {
	values := secret.Values{{Text: u.Password, Shown: hiddenPassword}}
	for name, given := range u.Query {
		if isCredential(name) {
			values = append(values, secret.Value{Text: given[0], Shown: hiddenPassword})
		}
	}
	return append(values, u.FromEnvironment...)
}
