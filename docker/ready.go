package docker

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"grind/service/store"
)

// patience is how long a node has to become ready.
const patience = 5 * time.Minute

// answers asks each node in turn, because a new one knows the whole ring before the others know of it.
func (c *Cluster) answers(ctx context.Context) error {
	u := c.URL()
	for _, host := range u.Hosts {
		u.Hosts = []string{host}
		if !c.spec.TwoDatacenters {
			if err := c.answersAt(ctx, u, len(c.nodes)); err != nil {
				return err
			}
			continue
		}
		for _, datacenter := range c.spec.Datacenters()[:len(c.nodes)] {
			u.Query = c.inDatacenter(datacenter)
			if err := c.answersAt(ctx, u, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// answersAt fails unless the node at a URL knows of so many nodes that are up.
func (c *Cluster) answersAt(ctx context.Context, u store.URL, nodes int) error {
	up, err := c.nodesUp(ctx, u)
	if err == nil && up < nodes {
		return fmt.Errorf("%d of %d nodes are up", up, nodes)
	}
	return err
}

// nodesUp makes a query from Go, and needs no shell in the image.
func (c *Cluster) nodesUp(ctx context.Context, u store.URL) (int, error) {
	if ask := c.driver.Container.NodesUp; ask != nil {
		return ask(ctx, u, c)
	}
	server, err := c.driver.Connect(ctx, u, c)
	if err != nil {
		return 0, err
	}
	up := server.Nodes()
	return up, server.Close()
}

// await tries something until it works, a container stops or patience runs out.
func (c *Cluster) await(ctx context.Context, try func(context.Context) error) error {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		notYet := try(waiting)
		if notYet == nil {
			return nil
		}
		if err := cmp.Or(ctx.Err(), c.Stopped(ctx)); err != nil {
			return err
		}
		if store.Pause(waiting, 250*time.Millisecond) != nil && ctx.Err() == nil {
			return fmt.Errorf("not ready after %s: %w", patience, notYet)
		}
	}
}
