package docker

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"grind/service/store"
	"grind/service/store/cql"
	"grind/service/store/mongo"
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
	if cluster != nil {
		u := cluster.URL()
		u.Dialer = route.Dialer
		if cluster.spec.TwoDatacenters {
			u.Query = url.Values{"dc": {cmp.Or(route.Datacenter, cluster.spec.Datacenters()[0])}}
			u.Hosts = u.Hosts[slices.Index(cluster.spec.Datacenters(), u.Query.Get("dc")):][:1]
		}
		return connectTo(ctx, address, u, cluster)
	}
	u, err := address.URL()
	u.Dialer = route.Dialer
	if err != nil {
		return nil, err
	}
	for _, key := range u.FileParameters() {
		u.Query.Set(key, cmp.Or(route.Files[u.Query.Get(key)], u.Query.Get(key)))
	}
	return connectTo(ctx, address, u, nil)
}

func connectTo(
	ctx context.Context, address store.Address, u store.URL, containers store.Containers,
) (server store.Server, err error) {
	if address.Protocol() == store.CQL {
		server, err = cql.Connect(ctx, u, containers)
	} else {
		server, err = mongo.Connect(ctx, u, containers)
	}
	if err != nil {
		return nil, err // and not a nil pointer in an interface
	}
	return server, nil
}
