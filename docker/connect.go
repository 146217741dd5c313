package docker

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"grind/service/store"
	"grind/service/store/drivers"
)

// Connect reaches a database server: in a cluster's containers, or with a nil cluster at the address's URL.
func Connect(ctx context.Context, address store.Address, cluster *Cluster) (store.Server, error) {
	return ConnectBy(ctx, address, cluster, Route{})
}

// Route is a way to a server other than the usual one.
type Route struct {
	Dialer store.Dialer
	// Datacenter is for a cluster that has two. The default is the first.
	Datacenter string
	// Files says where those that a URL names are, if they have been moved.
	Files map[string]string
}

// ConnectBy is Connect, by a route.
func ConnectBy(ctx context.Context, address store.Address, cluster *Cluster, route Route) (store.Server, error) {
	driver, err := drivers.Find(address)
	if err != nil {
		return nil, err
	}
	if !driver.IsDatabaseServer() {
		return nil, fmt.Errorf("%s is not a database server", driver.Title)
	}
	if cluster != nil {
		return driver.Connect(ctx, cluster.urlBy(route), cluster)
	}
	u, err := address.URL()
	if err != nil {
		return nil, err
	}
	u.Dialer = route.Dialer
	for _, key := range u.FileParameters() {
		u.Query.Set(key, cmp.Or(route.Files[u.Query.Get(key)], u.Query.Get(key)))
	}
	return driver.Connect(ctx, u, nil)
}

// urlBy returns the cluster's URL for a route. With two datacenters, it names only the node in the route's datacenter.
func (c *Cluster) urlBy(route Route) store.URL {
	u := c.URL()
	u.Dialer = route.Dialer
	if datacenters := c.spec.Datacenters(); datacenters != nil {
		chosen := cmp.Or(route.Datacenter, datacenters[0])
		u.Query = c.inDatacenter(chosen)
		u.Hosts = []string{u.Hosts[slices.Index(datacenters, chosen)]}
	}
	return u
}
