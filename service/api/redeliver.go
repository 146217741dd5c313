package api

import (
	"context"

	"grind/service/redelivery"
	"grind/service/store"
)

// Address is the service's URL, under which Redeliver counts.
func (c *Client) Address() string { return c.host.Base }

// DialThrough has every later request reach the service through a dialer, such as a proxy.
func (c *Client) DialThrough(dialer store.Dialer) { c.host.DialThrough(dialer) }

// Redeliver has the client send again a request that failed for a passing reason, when its context allows that.
func (c *Client) Redeliver() {
	once := c.send
	c.send = func(ctx context.Context, r Request, into any) error {
		return redelivery.Do(ctx, c.Address(), func(ctx context.Context) error { return once(ctx, r, into) })
	}
}
