package store

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"grind/input"
	"grind/secret"
)

// Address names a store: one of the constants, or the URL of a running cluster. A URL prints without its password.
type Address string

// The stores that go by a name. The last three are started in containers.
const (
	Embedded  = "embedded"
	Memory    = "memory"
	Cassandra = "cassandra"
	Scylla    = "scylla"
	Mongo     = "mongo"
)

// Memcached is started in a container too, but only in front of a store.
const Memcached = "memcached"

// Protocol is how grind talks to a server.
type Protocol string

// The values of Protocol.
const (
	NoServer Protocol = ""
	CQL      Protocol = "cql"
	MongoDB  Protocol = "mongodb"
	HTTP     Protocol = "http" // to the reference service
)

// Protocol is NoServer for the stores inside grind, and for an address that is not valid.
func (a Address) Protocol() Protocol {
	switch scheme, _, isURL := strings.Cut(strings.ToLower(string(a)), "://"); {
	case isURL && scheme == "cql", !isURL && (scheme == Cassandra || scheme == Scylla):
		return CQL
	case isURL && (scheme == "mongodb" || scheme == "mongodb+srv"), !isURL && scheme == Mongo:
		return MongoDB
	case isURL && (scheme == "http" || scheme == "https"):
		return HTTP
	}
	return NoServer
}

// Scheme is what comes before the :// of a URL, in lower case. A name has none.
func (a Address) Scheme() string {
	scheme, _, found := strings.Cut(string(a), "://")
	if !found {
		return ""
	}
	return strings.ToLower(scheme)
}

// IsServer reports whether the store is another process.
func (a Address) IsServer() bool { return a.Protocol() != NoServer }

// IsService reports whether the store is `grind serve`, which has its own designs and its own database.
func (a Address) IsService() bool { return a.Protocol() == HTTP }

// LogCopies is how many rows the store makes of a submission. MongoDB has an index in place of the second.
func (a Address) LogCopies() int64 {
	if a.Protocol() == MongoDB {
		return 1
	}
	return 2
}

// IsURL reports whether the address is meant for something that is already running.
func (a Address) IsURL() bool { return strings.ContainsAny(string(a), ":@/") }

// IsContainer reports whether grind starts the server.
func (a Address) IsContainer() bool { return a.IsServer() && !a.IsURL() }

// Resolve tidies an address as typed, and checks it. Its errors hold no password.
func (a *Address) Resolve() error {
	*a = Address(strings.TrimSpace(string(*a)))
	if a.IsURL() {
		_, err := a.URL()
		return err
	}
	*a = Address(strings.ToLower(string(*a)))
	if !a.IsServer() && *a != Embedded && *a != Memory {
		return fmt.Errorf("unknown store %q: %s", a,
			input.Suggest(string(*a), []string{Embedded, Memory, Cassandra, Scylla, Mongo}))
	}
	return nil
}

func (a Address) String() string { return Redact(string(a)) }

// MarshalText leaves the password out of results.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// URL is the address of a running cluster, taken apart.
type URL struct {
	Scheme         string
	User, Password string
	Hosts          []string
	Path           string
	Query          url.Values
	// FromEnvironment has each value that was written ${NAME}.
	FromEnvironment secret.Values
	// Dialer, if it is set, makes every connection.
	Dialer Dialer
}

// Where is the cluster's hosts, for messages.
func (u URL) Where() string { return strings.Join(u.Hosts, ",") }

// FileParameters returns the URL's parameters that name a file.
func (u URL) FileParameters() (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(u.Query)) {
		if fileParameter.MatchString(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

var (
	fileParameter = regexp.MustCompile(`(?i)^(tls_(ca|cert|key)|(tls|ssl)\w+File)$`)
	// The credentials run to the last @, because people paste passwords without escaping them.
	urlParts = regexp.MustCompile(`(?s)^([\w+]+)://(?:([^:]*?)(?::(.*))?@)?([^/?@]*)/?([^?@]*)\??([^@]*)$`)
	hostPort = regexp.MustCompile(`^(\[[\da-fA-F:.]+]|[\w.-]+)(:\d{1,5})?$`)
	variable = regexp.MustCompile(`^\$\{(\w+)}$`)
)

// ErrNotURL is the failure of an address that cannot be taken apart.
var ErrNotURL = errors.New("a URL looks like scheme://user:password@host:port")

// URL takes the address apart. A user, a password or a parameter written ${NAME} comes from the environment.
func (a Address) URL() (URL, error) {
	parts := urlParts.FindStringSubmatch(string(a))
	if parts == nil || !a.IsServer() {
		return URL{}, errors.New("a running cluster's URL looks like cql://user:password@host:9042 or " +
			"mongodb://user:password@host:27017, and a service's like http://host:8080")
	}
	if a.IsService() && (parts[2]+parts[3]+parts[6] != "" || strings.Contains(parts[4], ",")) {
		return URL{}, errors.New("a service's URL has one host, and no user or parameters; " +
			"its token goes in the environment variable GRIND_TOKEN")
	}
	u := URL{Scheme: strings.ToLower(parts[1]), Hosts: strings.Split(parts[4], ","), Path: parts[5]}
	for _, host := range u.Hosts {
		if !hostPort.MatchString(host) {
			return u, errors.New("the URL's hosts must be written host or host:port, with commas between")
		}
	}
	user, userErr := url.PathUnescape(parts[2])
	password, passwordErr := url.PathUnescape(parts[3])
	query, queryErr := url.ParseQuery(parts[6])
	if errors.Join(userErr, passwordErr, queryErr) != nil { // these quote the text
		return u, errors.New("the URL has a % or a ; that is not escaped: write %25 or %3B, " +
			"or take the value from the environment with ${NAME}")
	}
	u.User, u.Password, u.Query = user, password, query
	err := errors.Join(u.expand(&u.User), u.expand(&u.Password))
	for _, values := range query {
		err = errors.Join(err, u.expand(&values[0]))
	}
	return u, err
}

func (u *URL) expand(value *string) error {
	name := variable.FindStringSubmatch(*value)
	if name == nil {
		return nil
	}
	*value = os.Getenv(name[1])
	if *value == "" {
		return fmt.Errorf("the URL needs the environment variable %s, which is not set", name[1])
	}
	u.FromEnvironment = append(u.FromEnvironment, secret.Value{Text: *value, Shown: name[0]})
	return nil
}

// IsLoopback takes a host without its port.
func IsLoopback(host string) bool {
	address, _ := netip.ParseAddr(host) // what is not an address is not loopback
	return strings.EqualFold(host, "localhost") || address.IsLoopback()
}
