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

	"grind/secret"
)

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
	if parts == nil {
		return URL{}, ErrNotURL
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
