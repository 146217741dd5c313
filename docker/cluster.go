package docker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	"golang.org/x/sync/errgroup"

	"grind/service/store"
)

// Label is on every container and network that grind makes. Its value is the cluster's name.
const Label = "grind.cluster"

// Cluster is a server's containers. It implements store.Containers.
type Cluster struct {
	spec     Spec
	driver   store.Driver
	provider *testcontainers.DockerProvider
	nodes    []node
	mu       sync.Mutex // guards each node's published address, which changes when it starts again
}

type node struct {
	*testcontainers.DockerContainer
	advertised netip.AddrPort
	published  string
}

// ErrNotFound is Find's answer when the containers are gone, or some of them are not running.
var ErrNotFound = errors.New("its containers are gone or stopped")

// Find returns a cluster that an earlier run left running.
func Find(ctx context.Context, spec Spec) (*Cluster, error) {
	driver, err := spec.driver()
	if err != nil {
		return nil, err
	}
	provider, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &Cluster{spec: spec, driver: driver, provider: provider}
	if err := c.findNodes(ctx); err != nil {
		return nil, err
	}
	if len(c.nodes) == 0 {
		return nil, ErrNotFound
	}
	return c, nil
}

func (c *Cluster) labelled() client.Filters {
	return client.Filters{}.Add("label", Label+"="+c.spec.Name)
}

// findNodes asks the engine where each node is.
func (c *Cluster) findNodes(ctx context.Context) error {
	found, err := c.provider.Client().ContainerList(ctx, client.ContainerListOptions{All: true, Filters: c.labelled()})
	if err != nil {
		return err
	}
	slices.SortFunc(found.Items, func(a, b container.Summary) int { return slices.Compare(a.Names, b.Names) })
	c.nodes = nil
	for _, summary := range found.Items {
		var n node
		for _, port := range summary.Ports {
			if port.PrivatePort == c.driver.Container.Port && port.PublicPort != 0 {
				n.published = fmt.Sprint("127.0.0.1:", port.PublicPort)
			}
		}
		if n.published == "" {
			return ErrNotFound
		}
		if network := cmp.Or(summary.NetworkSettings.Networks[c.linkName()],
			summary.NetworkSettings.Networks[c.spec.Name]); network != nil {
			n.advertised = netip.AddrPortFrom(network.IPAddress, c.driver.Container.Port)
		}
		n.DockerContainer, err = c.provider.ContainerFromType(ctx, summary)
		if err != nil {
			return err
		}
		c.nodes = append(c.nodes, n)
	}
	return nil
}

// URL names the nodes as they know each other. Connect to it through the cluster's DialContext.
func (c *Cluster) URL() store.URL {
	u := store.URL{Scheme: string(c.driver.Protocol)}
	for i := range c.nodes {
		u.Hosts = append(u.Hosts, c.nodes[i].advertised.String())
	}
	if c.spec.Login != nil {
		c.spec.Login(&u)
	}
	return u
}

// Image returns the image that the nodes run.
func (c *Cluster) Image() string { return c.nodes[0].Image }

// Published returns the loopback address of each node.
func (c *Cluster) Published() (addresses []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, n := range c.nodes {
		addresses = append(addresses, n.published)
	}
	return addresses
}

// Route returns the loopback address of the node that advertises an address. It refuses any other address.
func (c *Cluster) Route(address string) (string, error) {
	if i := slices.Index(c.URL().Hosts, address); i >= 0 {
		return c.Published()[i], nil
	}
	return "", fmt.Errorf("%s is not a node of %s", address, c.spec.Name)
}

// DialContext implements store.Containers.
func (c *Cluster) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	published, err := c.Route(address)
	if err != nil {
		return nil, err
	}
	return store.DialAs(ctx, network, published, address)
}

// Exec implements store.Containers.
func (c *Cluster) Exec(ctx context.Context, command ...string) ([]string, error) {
	printed := make([]string, len(c.nodes))
	var group errgroup.Group
	for i, n := range c.nodes {
		group.Go(func() error {
			var stdout, stderr bytes.Buffer
			code, output, err := n.Exec(ctx, command)
			if err == nil {
				_, err = stdcopy.StdCopy(&stdout, &stderr, output)
			}
			if err == nil && code != 0 {
				err = fmt.Errorf("exit code %d: %.500s", code, strings.TrimSpace(stderr.String()+stdout.String()))
			}
			printed[i] = stdout.String()
			if err != nil {
				return fmt.Errorf("running %q on node %d: %w", strings.Join(command, " "), i+1, err)
			}
			return nil
		})
	}
	return printed, group.Wait()
}

// Remove ends the containers, and deletes their data and their network. It goes by the label, and so also finds
// one whose making was interrupted.
func (c *Cluster) Remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	engine := c.provider.Client()
	containers, err := engine.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: c.labelled()})
	for _, found := range containers.Items {
		_, removeErr := engine.ContainerRemove(ctx, found.ID,
			client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		err = errors.Join(err, removeErr)
	}
	networks, listErr := engine.NetworkList(ctx, client.NetworkListOptions{Filters: c.labelled()})
	for _, found := range networks.Items {
		_, removeErr := engine.NetworkRemove(ctx, found.ID, client.NetworkRemoveOptions{})
		err = errors.Join(err, removeErr)
	}
	err = errors.Join(err, listErr, c.provider.Close())
	if err != nil {
		return fmt.Errorf("could not clean up (%w); run: %s", err, c.HowToRemove())
	}
	return nil
}

// HowToRemove is what a person would type in place of Remove.
func (c *Cluster) HowToRemove() string {
	command := "docker rm -fv"
	for i := range c.spec.Nodes {
		command += " " + c.nodeName(i)
	}
	command += " && docker network rm " + c.spec.Name
	if c.spec.TwoDatacenters {
		command += " " + c.linkName()
	}
	return command
}

func (c *Cluster) nodeName(i int) string { return fmt.Sprintf("%s-%d", c.spec.Name, i+1) }
