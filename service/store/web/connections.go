package web

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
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
		if c, err = cs.open(deadline); err != nil {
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

// open goes round a name's addresses, which are looked up once a minute.
func (cs *connections) open(deadline time.Time) (*connection, error) {
	conn, err := fasthttp.DialDualStackTimeout(cs.address, time.Until(deadline))
	if err == nil && cs.secure {
		name, _, _ := net.SplitHostPort(cs.address) // as the dialler has
		conn = tls.Client(conn, &tls.Config{ServerName: name})
	}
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
