package docker

import (
	"context"
	"errors"
	"maps"
	"net/netip"

	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
)

// Two datacenters are a Cassandra node each. They talk over a network of their own, the link, and grind reaches them
// over the usual one. So the link can be cut with no firewall rule.

// Datacenters names them, or is empty for a cluster that has one.
func (s Spec) Datacenters() []string {
	if s.TwoDatacenters {
		return []string{"dc1", "dc2"}
	}
	return nil
}

func (c *Cluster) linkName() string { return c.spec.Name + "_link" }

// makeLink returns its subnet. A node must come back at the same address, which Docker allows only in a subnet that was
// asked for. So the engine first picks a free one for a network that is removed again.
func (c *Cluster) makeLink(ctx context.Context) (netip.Prefix, error) {
	engine := c.provider.Client()
	options := client.NetworkCreateOptions{Internal: true, Labels: map[string]string{Label: c.spec.Name}}
	if _, err := engine.NetworkCreate(ctx, c.linkName(), options); err != nil {
		return netip.Prefix{}, err
	}
	picked, err := engine.NetworkInspect(ctx, c.linkName(), client.NetworkInspectOptions{})
	if _, removeErr := engine.NetworkRemove(ctx, c.linkName(), client.NetworkRemoveOptions{}); errors.Join(err,
		removeErr) != nil {
		return netip.Prefix{}, errors.Join(err, removeErr)
	}
	subnet := picked.Network.IPAM.Config[0].Subnet
	options.IPAM = &network.IPAM{Config: []network.IPAMConfig{{Subnet: subnet}}}
	_, err = engine.NetworkCreate(ctx, c.linkName(), options)
	return subnet, err
}

func onLinkAt(address netip.Addr) *network.EndpointSettings {
	return &network.EndpointSettings{IPAMConfig: &network.EndpointIPAMConfig{IPv4Address: address}}
}

// joinLink makes a node the ith datacenter.
func (c *Cluster) joinLink(request *testcontainers.ContainerRequest, subnet netip.Prefix, i int) {
	first := subnet.Addr().Next().Next() // after the gateway's
	address := []netip.Addr{first, first.Next()}[i]
	maps.Copy(request.Env, map[string]string{
		"CASSANDRA_DC": c.spec.Datacenters()[i], "CASSANDRA_ENDPOINT_SNITCH": "GossipingPropertyFileSnitch",
		"CASSANDRA_LISTEN_ADDRESS": address.String(), "CASSANDRA_SEEDS": first.String(),
	})
	request.Networks = []string{c.linkName(), c.spec.Name}
	request.EndpointSettingsModifier = func(settings map[string]*network.EndpointSettings) {
		settings[c.linkName()] = onLinkAt(address)
	}
}
