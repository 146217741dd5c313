package store

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"

	"grind/input"
)

// ConnectTimeout is how long a server has to answer before it counts as dead.
const ConnectTimeout = 5 * time.Second

// Unreachable explains a failure to connect.
func (u URL) Unreachable(err error) error {
	return fmt.Errorf("no answer from %s: %w\nCheck the host and the port, that the server is up, "+
		"and whether it needs tls=true in the URL", u.Where(), u.Hide(err))
}

// Refused explains a failure to log in.
func (u URL) Refused(err error) error {
	return input.Errorf("%s refused the login: %w\nCheck the user and the password in the URL, "+
		"as in %s://user:${NAME}@host with the password in that variable",
		u.Where(), u.Hide(err), u.Scheme)
}

// Untrusted explains a problem with a certificate, given the parameters of the URL that could mend it.
func (u URL) Untrusted(err error, parameters string) error {
	return input.Errorf("TLS with %s failed: %w\nCheck %s in the URL", u.Where(), u.Hide(err), parameters)
}

// Pause waits between two looks at a server, unless the run is stopped.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Dialer reaches a node by the address that it advertises.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// DialAs connects to something that forwards to a node. The connection gives the node's own address as its far end,
// since the CQL driver takes the port from that.
func DialAs(ctx context.Context, network, forwarder, node string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, forwarder)
	if address, isName := netip.ParseAddrPort(node); err == nil && isName == nil {
		return forwarded{conn, net.TCPAddrFromAddrPort(address)}, nil
	}
	return conn, err
}

type forwarded struct {
	net.Conn
	node net.Addr
}

func (f forwarded) RemoteAddr() net.Addr { return f.node }
