package docker

import (
	"context"
	"errors"
	"net/netip"
	"net/url"

	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
)

// Two datacenters are a node each. They talk over a network of their own, the link, and grind reaches them
// over the usual one. So the link can be cut with no firewall rule.

// Datacenters names the cluster's datacenters, or is empty if it has only one.
func (s Spec) Datacenters() []string {
	if s.TwoDatacenters {
		return []string{"dc1", "dc2"}
	}
	return nil
}

func (c *Cluster) linkName() string { return c.spec.Name + "_link" }

// makeLink makes the link, and returns its subnet. A node must come back at the same address, which Docker allows only
// in a subnet that was asked for. So the engine first picks a free one for a network that is removed again.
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

// linkAddress returns where a node, by its number from 0, is on the link.
func linkAddress(subnet netip.Prefix, node int) netip.Addr {
	address := subnet.Addr().Next().Next() // after the gateway's
	for range node {
		address = address.Next()
	}
	return address
}

// joinLink puts a node on the link, as well as on the usual network.
func (c *Cluster) joinLink(request *testcontainers.ContainerRequest, address netip.Addr) {
	request.Networks = []string{c.linkName(), c.spec.Name}
	request.EndpointSettingsModifier = func(settings map[string]*network.EndpointSettings) {
		settings[c.linkName()] = onLinkAt(address)
	}
}

// inDatacenter returns the parameters of a URL that choose a datacenter.
func (c *Cluster) inDatacenter(name string) url.Values {
	return url.Values{c.driver.Datacenters.Parameter: {name}}
}
