package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"

	"grind/service/store"
	"grind/service/store/memcached"
	"grind/service/store/mongo"
)

// patience is how long a node has to become ready.
const patience = 5 * time.Minute

// Start returns a cluster that answers queries. If it fails, it leaves nothing behind.
func Start(ctx context.Context, spec Spec, say func(string)) (_ *Cluster, err error) {
	provider, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := pull(ctx, provider.Client(), spec.Image, say); err != nil {
		return nil, err
	}
	system, err := provider.Client().Info(ctx, client.InfoOptions{})
	if err != nil {
		return nil, err
	}
	c := &Cluster{spec: spec, provider: provider}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("starting %s: %w", spec.Image, err), c.Remove())
		}
	}()
	// Making things is never cut short, or they could appear after the clean-up.
	unhurried := context.WithoutCancel(ctx)
	if _, err := provider.Client().NetworkCreate(unhurried, spec.Name,
		client.NetworkCreateOptions{Labels: map[string]string{Label: spec.Name}}); err != nil {
		return nil, err
	}
	var link netip.Prefix
	if spec.TwoDatacenters {
		if link, err = c.makeLink(unhurried); err != nil {
			return nil, err
		}
	}
	for i := range spec.Nodes {
		if err := cmp.Or(c.addNode(unhurried, i, system.Info.MemTotal, link), ctx.Err()); err != nil {
			return nil, err
		}
		if spec.Store != store.Mongo { // a ring takes one new node at a time
			if err := c.await(ctx, c.answers); err != nil {
				return nil, err
			}
		}
	}
	if spec.Store == store.Mongo && spec.Nodes > 1 {
		if err := c.await(ctx, func(ctx context.Context) error {
			return mongo.StartReplicaSet(ctx, replicaSet, c.URL().Hosts, c)
		}); err != nil {
			return nil, err
		}
	}
	if err := c.await(ctx, c.answers); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Cluster) addNode(ctx context.Context, i int, engineMemory int64, link netip.Prefix) error {
	var seed string
	if i > 0 {
		seed = c.nodes[0].advertised.Addr().String()
	}
	env, command := c.spec.settings(seed, engineMemory)
	port := fmt.Sprint(c.spec.port(), "/tcp")
	request := testcontainers.GenericContainerRequest{ContainerRequest: testcontainers.ContainerRequest{
		Image: c.spec.Image, Name: c.nodeName(i), Env: env, Cmd: command, Labels: map[string]string{Label: c.spec.Name},
		Networks: []string{c.spec.Name}, ExposedPorts: []string{port},
		HostConfigModifier: func(host *container.HostConfig) {
			host.PortBindings = network.PortMap{
				network.MustParsePort(port): {{HostIP: netip.MustParseAddr("127.0.0.1")}},
			}
		},
	}}
	if c.spec.TwoDatacenters {
		c.joinLink(&request.ContainerRequest, link, i)
	}
	for _, change := range c.spec.Customize {
		if err := change.Customize(&request); err != nil {
			return err
		}
	}
	if _, err := c.provider.RunContainer(ctx, request.ContainerRequest); err != nil {
		return err
	}
	if err := c.findNodes(ctx); err != nil {
		return cmp.Or(c.Stopped(ctx), err)
	}
	return nil
}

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
			u.Query = url.Values{"dc": {datacenter}}
			if err := c.answersAt(ctx, u, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// answersAt makes a query from Go, and needs no shell in the image.
func (c *Cluster) answersAt(ctx context.Context, u store.URL, nodes int) (err error) {
	var server interface {
		Nodes() int
		Close() error
	}
	if c.spec.Store == store.Memcached {
		server, err = memcached.Connect(u, c)
	} else {
		server, err = connectTo(ctx, c.spec.Store, u, c)
	}
	if err != nil {
		return err
	}
	if up := server.Nodes(); up < nodes {
		err = fmt.Errorf("%d of %d nodes are up", up, nodes)
	}
	return errors.Join(err, server.Close())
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
