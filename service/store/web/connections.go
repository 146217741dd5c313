package web

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"time"
)

const (
	// longestIdle is less than servers keep a connection for, or a request could meet one that is closed.
	longestIdle = time.Second
	// deadlineSlack is how much later than its deadline a request may end, so that a busy connection seldom needs a new timer.
	deadlineSlack = 10 * time.Millisecond
)

// connections is those to one address, each with one request at a time.
type connections struct {
	address string
	secure  bool

	mu   sync.Mutex
	idle []*connection // the latest last
}

type connection struct {
	net.Conn
	opened, deadline time.Time
	ageAtLastUse     time.Duration
}

// take returns one that has the context's deadline.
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
		if c, err = cs.open(ctx, deadline); err != nil {
			return nil, err
		}
	}
	if extra := c.deadline.Sub(deadline); extra < 0 || extra > deadlineSlack {
		c.deadline = deadline.Add(deadlineSlack)
		_ = c.SetDeadline(c.deadline) // it fails only once closed, as the request then will
	}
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

func (cs *connections) open(ctx context.Context, deadline time.Time) (*connection, error) {
	dialer := &net.Dialer{Deadline: deadline}
	dial := dialer.DialContext
	if cs.secure {
		dial = (&tls.Dialer{NetDialer: dialer}).DialContext
	}
	conn, err := dial(ctx, "tcp", cs.address)
	return &connection{Conn: conn, opened: time.Now()}, err
}

func (cs *connections) putBack(c *connection, reusable bool) {
	if !reusable {
		_ = c.Close() // nothing more is wanted of it
		return
	}
	c.ageAtLastUse = time.Since(c.opened)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.idle = append(cs.idle, c)
}

// Close ends the connections.
func (cs *connections) Close() error {
	for c := cs.latest(); c != nil; c = cs.latest() {
		cs.putBack(c, false)
	}
	return nil
}
