package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"
	"github.com/valyala/fasthttp"
	"github.com/zeebo/xxh3"

	"grind/input"
	"grind/secret"
	"grind/service/store"
	"grind/service/store/web"
	"grind/units"
)

// Request is one call of the service. It is a POST if it has a body.
type Request struct {
	Name string          `json:"name"` // the operation's
	Path string          `json:"path"`
	Body json.RawMessage `json:"body,omitempty"`
	Now  *units.Time     `json:"now,omitempty"`
}

// Client calls a service. It sends each request once, and is safe for concurrent use.
type Client struct {
	// Info is what the service said when the client connected.
	Info Info

	prefix string
	// send decodes the answer into a pointer, unless that is nil.
	send func(ctx context.Context, r Request, into any) error

	host  *web.Host
	token string
}

var errNotFound = errors.New("not found")

// Connect reaches a service, or says within seconds why it cannot. The prefix goes before the name of every player and
// track, which keeps them apart from any that the service has.
func Connect(ctx context.Context, u store.URL, token, prefix string) (*Client, error) {
	c := &Client{prefix: prefix, token: token, host: web.NewHost(u)}
	c.send = c.call
	ctx, cancel := context.WithTimeout(ctx, store.ConnectTimeout)
	defer cancel()
	err := c.get(ctx, getInfo, nil, &c.Info)
	switch refusal, answered := errors.AsType[*huma.ErrorModel](err); {
	case answered && refusal.Status == http.StatusUnauthorized:
		return nil, input.Errorf("%s needs its token: put that in the environment variable %s", c.host.Base,
			TokenVariable)
	case answered && refusal.Status != http.StatusNotFound:
		return nil, input.Errorf("%s refused to say what it is: %w", c.host.Base, err)
	case answered || errors.As(err, new(*json.SyntaxError)) || err == nil && c.Info.XP == "":
		return nil, input.Errorf("%s is not a grind service: it has no %s. Start one with: grind serve --simulation",
			c.host.Base, getInfo.path)
	case err != nil:
		return nil, fmt.Errorf("no answer from %s: %w\nCheck the host and the port, "+
			"and that grind serve is running there", c.host.Base, err)
	}
	return c, nil
}

// NewRecorder returns a client that passes its requests on in place of sending them. Its reads find nothing.
func NewRecorder(prefix string, record func(Request) error) *Client {
	return &Client{prefix: prefix, send: func(_ context.Context, r Request, _ any) error { return record(r) }}
}

// Close ends the connections.
func (c *Client) Close() error { return c.host.Close() }

// scrambled keeps one prefix's ids from another's, and is its own reverse. It leaves their order and version alone.
func (c *Client) scrambled(id uuid.UUID) uuid.UUID {
	if c.prefix != "" {
		for i, b := range xxh3.HashString128(c.prefix).Bytes() {
			if i > 8 {
				id[i] ^= b
			}
		}
	}
	return id
}

func (r route) with(query url.Values) string {
	return strings.TrimSuffix(r.path+"?"+query.Encode(), "?")
}

func (c *Client) get(ctx context.Context, r route, query url.Values, into any) error {
	return c.send(ctx, Request{Name: r.name, Path: r.with(query)}, into)
}

func (c *Client) post(ctx context.Context, r route, now *units.Time, content any) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return c.send(ctx, Request{Name: r.name, Path: r.path, Body: text, Now: now}, nil)
}

func (c *Client) call(ctx context.Context, r Request, into any) error {
	method := http.MethodGet
	if r.Body != nil {
		method = http.MethodPost
	}
	err := c.host.Do(ctx, method, r.Path, r.Body, func(header *fasthttp.RequestHeader) {
		if c.token != "" {
			header.Set("Authorization", "Bearer "+c.token)
		}
		if r.Now != nil && c.Info.Simulation {
			header.Set(ClockHeader, r.Now.String())
		}
	}, func(status int, body []byte) error {
		switch {
		case status == http.StatusNoContent && into == nil:
			return nil
		case status == http.StatusOK && into != nil:
			return json.Unmarshal(body, into)
		}
		return refusalOf(r, status, body)
	})
	if err == nil || c.token == "" {
		return err
	}
	return secret.Values{{Text: c.token, Shown: "${" + TokenVariable + "}"}}.Hide(err) // a proxy's error may echo it
}

func refusalOf(r Request, status int, body []byte) error {
	refusal := &huma.ErrorModel{}
	if json.Unmarshal(body, refusal) == nil && status == http.StatusNotFound && refusal.Status == status &&
		r.Name != getInfo.name {
		return errNotFound // the service's own word, and not a proxy's
	}
	for _, c := range conflicts() {
		if status == http.StatusConflict && refusal.Detail == c.err.Error() {
			return fmt.Errorf("%s: status %d: %w", r.Name, status, c.err)
		}
	}
	refusal.Status = status
	for _, detail := range refusal.Errors {
		refusal.Detail += fmt.Sprintf("; %s: %s", detail.Location, detail.Message)
	}
	return fmt.Errorf("%s: status %d: %w", r.Name, status, refusal)
}
