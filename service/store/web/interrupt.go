package web

import (
	"context"
	"errors"
	"net"
	"os"
	"time"

	"github.com/valyala/fasthttp"
)

// lookEvery is the longest that a request goes on once its context is cancelled.
const lookEvery = 200 * time.Millisecond

// socket is a connection whose reads and writes end with the context of the request that has it. Waiting on that
// context would cost each request a timer or a lock. Instead the socket's own deadline wakes it a few times a second,
// to look.
type socket struct {
	net.Conn
	ctx      context.Context
	deadline time.Time // the request's
	wakesAt  time.Time
}

// lendTo readies the socket for a request.
func (s *socket) lendTo(ctx context.Context, deadline time.Time) {
	s.ctx, s.deadline = ctx, deadline
	if s.wakesAt.IsZero() || s.wakesAt.After(deadline) {
		s.setAlarm(time.Now())
	}
}

func (s *socket) setAlarm(now time.Time) {
	s.wakesAt = now.Add(min(lookEvery, s.deadline.Sub(now)))
	_ = s.SetDeadline(s.wakesAt) // it fails only once closed, as the request then will
}

// goOnAfter returns nil if an error was only the alarm, and the request still has time.
func (s *socket) goOnAfter(err error) error {
	now := time.Now()
	if !errors.Is(err, os.ErrDeadlineExceeded) || !now.Before(s.deadline) {
		return err
	}
	s.setAlarm(now)
	return s.ctx.Err()
}

func (s *socket) Read(into []byte) (int, error) {
	for {
		n, err := s.Conn.Read(into)
		if err == nil || n > 0 {
			return n, nil // any error comes again
		}
		if err := s.goOnAfter(err); err != nil {
			return 0, err
		}
	}
}

func (s *socket) Write(text []byte) (written int, _ error) {
	for {
		n, err := s.Conn.Write(text[written:])
		written += n
		if err == nil {
			return written, nil
		}
		if err := s.goOnAfter(err); err != nil {
			return written, err
		}
	}
}

// dialDirectly goes round a name's addresses, which are looked up once a minute.
// The dialler takes no context, so it is left to finish alone.
func dialDirectly(ctx context.Context, address string, deadline time.Time) (*socket, error) {
	type dialled struct {
		conn net.Conn
		err  error
	}
	handOver := make(chan dialled)
	go func() {
		conn, err := fasthttp.DialDualStackTimeout(address, time.Until(deadline))
		select {
		case handOver <- dialled{conn, err}:
		case <-ctx.Done():
			if err == nil {
				_ = conn.Close() // nobody wants it now
			}
		}
	}()
	select {
	case d := <-handOver:
		return &socket{Conn: d.conn}, d.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
