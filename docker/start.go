package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"

	"grind/service/store"
)

// Start returns a cluster that answers queries. If it fails, it leaves nothing behind.
func Start(ctx context.Context, spec Spec, say func(string)) (*Cluster, error) {
	driver, err := spec.driver()
	if err != nil {
		return nil, err
	}
	provider, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := pull(ctx, provider.Client(), spec.Image, say); err != nil {
		return nil, err
	}
	c := &Cluster{spec: spec, driver: driver, provider: provider}
	if err := c.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("starting %s: %w", spec.Image, err), c.Remove())
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) error {
	engine := c.provider.Client()
	system, err := engine.Info(ctx, client.InfoOptions{})
	if err != nil {
		return err
	}
	// Making things is never cut short, or they could appear after the clean-up.
	unhurried := context.WithoutCancel(ctx)
	labelled := client.NetworkCreateOptions{Labels: map[string]string{Label: c.spec.Name}}
	if _, err := engine.NetworkCreate(unhurried, c.spec.Name, labelled); err != nil {
		return err
	}
	var link netip.Prefix
	if c.spec.TwoDatacenters {
		link, err = c.makeLink(unhurried)
		if err != nil {
			return err
		}
	}
	form := c.driver.Container.Form
	for range c.spec.Nodes {
		request := c.nextNodeRequest(system.Info.MemTotal, link)
		if err := cmp.Or(c.addNode(unhurried, request), ctx.Err()); err != nil {
			return err
		}
		if form == nil { // a ring takes one new node at a time
			if err := c.await(ctx, c.answers); err != nil {
				return err
			}
		}
	}
	if form != nil && c.spec.Nodes > 1 {
		if err := c.await(ctx, func(ctx context.Context) error { return form(ctx, c.URL(), c) }); err != nil {
			return err
		}
	}
	return c.await(ctx, c.answers)
}

// nextNodeRequest describes the container that comes after the nodes that have been started. link is the subnet between
// two datacenters, if there are two.
func (c *Cluster) nextNodeRequest(engineMemory int64, link netip.Prefix) testcontainers.ContainerRequest {
	i := len(c.nodes)
	port := fmt.Sprint(c.driver.Container.Port, "/tcp")
	request := testcontainers.ContainerRequest{
		Image: c.spec.Image, Name: c.nodeName(i), Labels: map[string]string{Label: c.spec.Name},
		Networks: []string{c.spec.Name}, ExposedPorts: []string{port},
		HostConfigModifier: func(host *container.HostConfig) {
			host.PortBindings = network.PortMap{
				network.MustParsePort(port): {{HostIP: netip.MustParseAddr("127.0.0.1")}},
			}
		},
	}
	node := store.Node{ClusterSize: c.spec.Nodes, MemoryMiB: c.spec.nodeMemoryMiB(engineMemory)}
	if i > 0 {
		node.Seed = c.nodes[0].advertised.Addr().String()
	}
	if c.spec.TwoDatacenters {
		address := linkAddress(link, i)
		node.Datacenter = c.spec.Datacenters()[i]
		node.IP = address.String()
		c.joinLink(&request, address)
	}
	settings := c.driver.Container.Settings(node)
	request.Env = settings.Env
	request.Cmd = settings.Command
	return request
}

func (c *Cluster) addNode(ctx context.Context, request testcontainers.ContainerRequest) error {
	customized := testcontainers.GenericContainerRequest{ContainerRequest: request}
	for _, change := range c.spec.Customize {
		if err := change.Customize(&customized); err != nil {
			return err
		}
	}
	if _, err := c.provider.RunContainer(ctx, customized.ContainerRequest); err != nil {
		return err
	}
	if err := c.findNodes(ctx); err != nil {
		return cmp.Or(c.Stopped(ctx), err)
	}
	return nil
}
