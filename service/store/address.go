package store

import "strings"

// Address names a store: the name of a driver, or the URL of something that is running. A URL prints without its
// password. The package drivers checks an address and finds its driver. The methods here go only by its form, and
// are for one that has been checked.
type Address string

// Protocol is how grind talks to a server, such as "mongodb".
type Protocol string

// Scheme is what comes before the :// of a URL, in lower case. A name has none.
func (a Address) Scheme() string {
	scheme, _, found := strings.Cut(string(a), "://")
	if !found {
		return ""
	}
	return strings.ToLower(scheme)
}

// IsURL reports whether the address is meant for something that is already running.
func (a Address) IsURL() bool { return strings.ContainsAny(string(a), ":@/") }

// IsServer reports whether the store is another process, as every store is but the two inside grind.
func (a Address) IsServer() bool { return a != "" && a != Embedded && a != Memory }

// IsService reports whether the store is an HTTP service, which keeps a database of its own.
func (a Address) IsService() bool { return a.Scheme() == "http" || a.Scheme() == "https" }

// IsContainer reports whether grind starts the server.
func (a Address) IsContainer() bool { return a.IsServer() && !a.IsURL() }

func (a Address) String() string { return Redact(string(a)) }

// MarshalText leaves the password out of results.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }
