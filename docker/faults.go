package docker

import (
	"cmp"
	"context"
	"errors"

	"github.com/moby/moby/client"
)

// Each fault here is done to one of the cluster's own containers, by its number from 0, and returns what undoes it.

// Stop ends a node's process: in good order, or else as a crash would. Its files stay.
func (c *Cluster) Stop(ctx context.Context, node int, orderly bool) (start func(context.Context) error, _ error) {
	engine := c.provider.Client()
	id := c.nodes[node].ID
	grace := client.ContainerStopOptions{Timeout: new(60)}
	if !orderly {
		if _, err := engine.ContainerKill(ctx, id, client.ContainerKillOptions{}); err != nil {
			return c.Revive, err
		}
	}
	_, err := engine.ContainerStop(ctx, id, grace) // which returns once the process has ended
	return c.Revive, err
}

// revivals is how often a node is started again before it counts as broken.
const revivals = 3

// Revive starts every node that is down, as a supervisor would: a node may give up if it starts while its seed is away.
// It goes in order, so that each gets its old address back, and then finds the ports that they have been given.
func (c *Cluster) Revive(ctx context.Context) (err error) {
	found := &Cluster{spec: c.spec, driver: c.driver, provider: c.provider}
	for attempt := 0; attempt == 0 || errors.Is(err, ErrNotFound) && attempt < revivals; attempt++ {
		for _, n := range c.nodes {
			// one that is up stays as it is
			if _, err := c.provider.Client().ContainerStart(ctx, n.ID, client.ContainerStartOptions{}); err != nil {
				return err
			}
		}
		err = found.findNodes(ctx)
	}
	if err != nil {
		return cmp.Or(c.Stopped(ctx), err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range c.nodes {
		c.nodes[i].published = found.nodes[i].published
	}
	return nil
}

// Pause freezes a node. Its connections stay open, and what is sent to it waits.
func (c *Cluster) Pause(ctx context.Context, node int) (resume func(context.Context) error, _ error) {
	_, err := c.provider.Client().ContainerPause(ctx, c.nodes[node].ID, client.ContainerPauseOptions{})
	return func(ctx context.Context) error {
		_, err := c.provider.Client().ContainerUnpause(ctx, c.nodes[node].ID, client.ContainerUnpauseOptions{})
		return err
	}, err
}

// CutLink parts the two datacenters. grind still reaches both.
func (c *Cluster) CutLink(ctx context.Context) (mend func(context.Context) error, _ error) {
	engine, second := c.provider.Client(), &c.nodes[1]
	_, err := engine.NetworkDisconnect(ctx, c.linkName(), client.NetworkDisconnectOptions{Container: second.ID})
	return func(ctx context.Context) error {
		_, err := engine.NetworkConnect(ctx, c.linkName(), client.NetworkConnectOptions{
			Container: second.ID, EndpointConfig: onLinkAt(second.advertised.Addr()),
		})
		return err
	}, err
}

// AwaitWhole returns once every node answers, and knows the others.
func (c *Cluster) AwaitWhole(ctx context.Context) error {
	for attempt := 0; ; attempt++ {
		if err := c.await(ctx, c.answers); err == nil || attempt == revivals || c.Stopped(ctx) == nil {
			return err
		} else if err := c.Revive(ctx); err != nil {
			return err
		}
	}
}
