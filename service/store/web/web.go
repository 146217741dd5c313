// Package web makes requests of a service over HTTP: a connection for any client, and the engine for a user's own
// steps.
package web

import (
	"bufio"
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"grind/service/store"
)

const (
	// longestWait is for a request whose context has no deadline.
	longestWait = 30 * time.Second
	// An answer with more is an error.
	mostHeaderBytes, mostBodyBytes = 32 << 10, 1 << 30
)

// Host is the connections to one service. It sends each request once, and follows no redirect.
// It takes only the protocol from fasthttp, whose client reads the clock six times a request and holds its buffers
// throughout.
type Host struct {
	// Base is the service's URL, without a closing slash.
	Base       string
	name, path string
	connections
}

// NewHost connects when it is first used.
func NewHost(u store.URL) *Host {
	secure := u.Scheme == "https"
	path := strings.TrimSuffix("/"+u.Path, "/")
	return &Host{
		Base: u.Scheme + "://" + u.Where() + path, name: u.Where(), path: path,
		connections: connections{address: fasthttp.AddMissingPort(u.Where(), secure), secure: secure},
	}
}

// Do sends one request. prepare may set its headers, and read is given the answer; neither may keep its arguments. A
// body is JSON. A failure that may pass is a redelivery.Transient.
func (h *Host) Do(
	ctx context.Context, method, path string, body []byte, prepare func(*fasthttp.RequestHeader),
	read func(status int, body []byte) error,
) error {
	c, err := h.take(ctx)
	if err != nil {
		return err
	}
	isLast, err := h.send(c, method, path, body, prepare)
	if err != nil {
		h.putBack(c, false)
		return markBroken(err)
	}
	// Any other requests go out first. Under load the answer is then there, which saves a read that finds nothing, and
	// a wait.
	runtime.Gosched()

	in := inboxes.Get().(*inbox)
	defer inboxes.Put(in)
	in.Reset(c)
	err = in.response.ReadLimitBody(in.Reader, mostBodyBytes)
	h.putBack(c, err == nil && !isLast && !in.response.ConnectionClose() && in.Buffered() == 0)
	if errors.Is(err, io.EOF) {
		return markBroken(errNoAnswer)
	} else if err != nil {
		return markBroken(err)
	}
	return markBusy(read(in.response.StatusCode(), in.response.Body()), &in.response)
}

type outbox struct {
	*bufio.Writer
	request fasthttp.Request
}

type inbox struct {
	*bufio.Reader
	response fasthttp.Response
}

// Each is held only while it is used, so that a few serve all the connections, and stay in the processor's cache.
var (
	outboxes = sync.Pool{New: func() any { return &outbox{Writer: bufio.NewWriter(nil)} }}
	inboxes  = sync.Pool{New: func() any { return &inbox{Reader: bufio.NewReaderSize(nil, mostHeaderBytes)} }}
)

// send reports whether the request asked for the connection to be closed.
func (h *Host) send(
	c *connection, method, path string, body []byte, prepare func(*fasthttp.RequestHeader),
) (isLast bool, _ error) {
	out := outboxes.Get().(*outbox)
	defer outboxes.Put(out)
	out.request.Reset()
	header := &out.request.Header
	header.SetMethod(method)
	header.SetRequestURI(h.path + path)
	header.SetHost(h.name)
	header.SetUserAgent("grind")
	if body != nil {
		header.SetContentType("application/json")
		out.request.SetBodyRaw(body)
	}
	prepare(header)
	out.Reset(c)
	if err := out.request.Write(out.Writer); err != nil {
		return false, err
	}
	return header.ConnectionClose(), out.Flush()
}

// IsTimeout reports whether a request failed because the client stopped waiting.
func IsTimeout(err error) bool {
	var timed interface{ Timeout() bool }
	return errors.As(err, &timed) && timed.Timeout() || errors.Is(err, fasthttp.ErrDialTimeout)
}
