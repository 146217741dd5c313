package web

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"grind/service/store"
)

// longestIdle is less than servers keep a connection for, or a request could meet one that is closed.
const longestIdle = time.Second

// connections is the pool of connections to one address, each with one request at a time.
type connections struct {
	address string
	secure  bool
	dialer  store.Dialer // nil to connect directly
	// reached is set once a connection has been made. Until then, a failure to connect is taken for a wrong address.
	reached atomic.Bool

	mu   sync.Mutex
	idle []*connection // the latest last
}

type connection struct {
	net.Conn
	socket       *socket // the same, or what lies under its TLS
	opened       time.Time
	ageAtLastUse time.Duration
}

// take returns a connection whose reads and writes end with the context.
func (cs *connections) take(ctx context.Context) (c *connection, err error) {
	deadline, limited := ctx.Deadline()
	if !limited {
		deadline = time.Now().Add(longestWait)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for c = cs.latest(); c != nil && time.Since(c.opened)-c.ageAtLastUse > longestIdle; c = cs.latest() {
		cs.putBack(c, false)
	}
	if c == nil {
		c, err = cs.open(ctx, deadline)
		if err != nil {
			return nil, err
		}
	}
	c.socket.lendTo(ctx, deadline)
	return c, nil
}

func (cs *connections) latest() (c *connection) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if n := len(cs.idle); n > 0 {
		c, cs.idle = cs.idle[n-1], cs.idle[:n-1]
	}
	return c
}

// DialThrough has every later request reach the service through a dialer, such as a proxy. The Host header and TLS
// still go by the service's own name. No request may be under way.
func (cs *connections) DialThrough(dialer store.Dialer) {
	cs.closeIdle()
	cs.dialer = dialer
}

func (cs *connections) dial(ctx context.Context, deadline time.Time) (*socket, error) {
	if cs.dialer == nil {
		return dialDirectly(ctx, cs.address, deadline)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	conn, err := cs.dialer.DialContext(ctx, "tcp", cs.address)
	return &socket{Conn: conn}, err
}

func (cs *connections) open(ctx context.Context, deadline time.Time) (*connection, error) {
	socket, err := cs.dial(ctx, deadline)
	if err != nil && cs.reached.Load() {
		return nil, markBroken(err)
	} else if err != nil {
		return nil, err
	}
	cs.reached.Store(true)
	c := &connection{Conn: socket, socket: socket, opened: time.Now()}
	if cs.secure {
		name, _, _ := net.SplitHostPort(cs.address) // as the dialler has
		c.Conn = tls.Client(socket, &tls.Config{ServerName: name})
	}
	return c, nil
}

func (cs *connections) putBack(c *connection, reusable bool) {
	if !reusable {
		_ = c.socket.Close() // nothing more is wanted of it
		return
	}
	c.ageAtLastUse = time.Since(c.opened)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.idle = append(cs.idle, c)
}

func (cs *connections) closeIdle() {
	for c := cs.latest(); c != nil; c = cs.latest() {
		cs.putBack(c, false)
	}
}

// Close ends the connections.
func (cs *connections) Close() error {
	cs.closeIdle()
	return nil
}
