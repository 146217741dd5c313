package custom

import (
	"regexp"
	"slices"
	"strings"
)

// Headers are those of HTTP, by name. A value may hold parameters.
type Headers map[string]string

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// IsHeaderName reports whether HTTP allows a name.
func IsHeaderName(name string) bool { return headerName.MatchString(name) }

// harmlessHeaders are those whose values may be shown. Any other could be a credential, whatever it is called.
var harmlessHeaders = []string{
	"accept", "accept-charset", "accept-encoding", "accept-language", "api-version", "cache-control", "connection",
	"content-encoding",
	"content-language", "content-type", "host", "idempotency-key", "origin", "pragma", "prefer", "user-agent",
	"x-api-version",
	"x-correlation-id", "x-request-id", "x-requested-with",
}

func isHarmlessHeader(name string) bool {
	return slices.Contains(harmlessHeaders, strings.ToLower(name))
}
