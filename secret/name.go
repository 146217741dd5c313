// Package secret keeps credentials out of grind's output. It knows which names suggest one, and finds a known value in
// a server's text however the server has encoded it.
package secret

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// These suggest a credential anywhere in a name.
	credentialPart = regexp.MustCompile(`password|passwd|passphrase|passcode|secret|token|credential|` +
		`signature|authorization|cookie|bearer|jwt|hmac|` +
		`(api|app|access|auth|private|license|session)key|sess(ion)?id|(auth|access)code|authmechanismproperties`)
	// These do so only as its last word: api_key is a credential, but keyspace, authSource and keyFile are not.
	credentialWords = []string{
		"key", "keys", "auth", "authentication", "pass", "pwd", "pw", "pin", "otp", "sig", "session", "sid", "ticket",
		"creds",
	}

	word        = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	notVariable = regexp.MustCompile(`\W+`)
	plainName   = regexp.MustCompile(`^[\w-]*`)
)

// IsName reports whether a value under this name is likely to be a credential.
func IsName(name string) bool {
	words := word.FindAllString(name, -1)
	if len(words) == 0 {
		return false
	}
	last := strings.ToLower(words[len(words)-1])
	return slices.Contains(credentialWords, last) ||
		credentialPart.MatchString(strings.ToLower(strings.Join(words, "")))
}

// IsParameter is IsName for a URL's query, where OAuth and Azure Functions call their credential a code.
func IsParameter(name string) bool { return IsName(name) || strings.EqualFold(name, "code") }

// Placeholder stands for a value that was typed under a name. A saved scenario runs again once that variable is set.
func Placeholder(name string) string {
	return "${GRIND_SECRET_" + strings.ToUpper(notVariable.ReplaceAllString(name, "_")) + "}"
}

// Key returns a mistyped YAML key that is safe to quote.
// Without a space after its colon, "password:hunter2" is all one key.
func Key(typed string) string {
	if name := plainName.FindString(typed); name != typed && IsName(name) {
		return name + "…"
	}
	return typed
}
