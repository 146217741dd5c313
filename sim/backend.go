package sim

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"grind/docker"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/service/store/memcached"
	"grind/sim/domains"
	"grind/sim/fault"
	"grind/sim/workload"
)

// backend is one store of a run, and the variants on it. Variants share containers if they ask for the same.
type backend struct {
	connection
	address store.Address
	// name begins the names of its containers and of its variants' namespaces.
	name     string
	stored   []int // the variants' numbers among all that are not on the memory store
	variants []store.Variant

	cache   *cacheServer   // if any of the variants reads through one
	proxies *fault.Proxies // if any fault hits connections
	// stays is set once the rows are to outlive the run.
	stays bool
}

// connection is the part of a backend that depends on where its store is: inside grind, on a database server, or
// behind a service.
type connection interface {
	// open readies the store, with an empty database for each variant. say is told of anything that takes a while.
	open(ctx context.Context, say func(string)) error
	// handle returns what a workload reaches the open store by.
	handle() workload.Backend
	describe(slot int, v scenarios.Variant) *result.Database
	// close removes whatever the run made, unless it is to stay. It works at any stage, and after an interrupt.
	close() error
}

// containerSpec is what a variant asks of Docker.
func containerSpec(v scenarios.Variant) docker.Spec {
	spec := docker.Spec{Store: v.Store}
	if v.Store.IsContainer() {
		spec.Image = docker.Image(v.Store, v.Options)
		spec.Nodes = v.Containers()
		spec.TwoDatacenters = v.Datacenters == 2
	}
	return spec
}

func canShare(a, b scenarios.Variant) bool {
	one, other := containerSpec(a), containerSpec(b)
	return one.Store == other.Store && one.Image == other.Image && one.Nodes == other.Nodes
}

// planBackends sorts the stored variants by their stores. It opens nothing.
func (e *runEnv) planBackends() {
	var firsts []scenarios.Variant // of each backend
	for stored, v := range storedVariants(e.scenario) {
		i := slices.IndexFunc(firsts, func(first scenarios.Variant) bool { return canShare(first, v) })
		if i < 0 {
			i = len(firsts)
			firsts = append(firsts, v)
			e.backends = append(e.backends, e.newBackend(fmt.Sprintf("%s_%d", e.dataset, i+1), v))
		}
		b := e.backends[i]
		held := e.workload.StoreSpec(stored)
		held.Namespace = fmt.Sprintf("%s_%d", b.name, len(b.variants)+1)
		held.Options = v.Options
		b.variants = append(b.variants, held)
		b.stored = append(b.stored, stored)
		if v.Cache == config.Memcached {
			b.cache = &cacheServer{name: b.name + "_cache"}
		}
		if server, is := b.connection.(*serverConnection); is && v.ReadFrom == config.Secondary {
			server.readsSecondaries = true
		}
	}
}

// storedVariants lists the variants that are not on the memory store.
func storedVariants(s *scenarios.Scenario) []scenarios.Variant {
	return slices.DeleteFunc(slices.Clone(s.Variants), func(v scenarios.Variant) bool {
		return v.Store == store.Memory
	})
}

func (e *runEnv) newBackend(name string, first scenarios.Variant) *backend {
	b := &backend{name: name, address: first.Store}
	switch {
	case drivers.Of(b.address).IsDatabaseServer():
		b.connection = newServerConnection(b, containerSpec(first), e.Options)
	case !b.address.IsService():
		b.connection = &embeddedConnection{backend: b, dir: filepath.Join(e.dir, "store")}
	case domains.Of(e.scenario).Served != nil:
		b.connection = &serviceConnection{backend: b, client: e.services.clients[b.address]}
	default:
		b.connection = &webConnection{backend: b}
	}
	b.expectFaults(e.scenario.Faults)
	return b
}

// create readies the store and any cache in front of it.
func (b *backend) create(ctx context.Context, say func(string)) error {
	if b.cache != nil {
		if err := b.cache.start(ctx, say); err != nil {
			return err
		}
	}
	return b.open(ctx, say)
}

// attachTo gives a workload this backend's store.
func (b *backend) attachTo(w workload.Workload) {
	handle := b.handle()
	handle.Stored = b.stored
	if b.cache != nil {
		handle.Cache = b.cache.client
	}
	w.Attach(handle)
}

// cluster returns the containers of the store itself, or nil if it is not in any.
func (b *backend) cluster() *docker.Cluster {
	if server, is := b.connection.(*serverConnection); is {
		return server.cluster
	}
	return nil
}

// clusters returns the containers of the store and of its cache.
func (b *backend) clusters() (all []*docker.Cluster) {
	if cluster := b.cluster(); cluster != nil {
		all = append(all, cluster)
	}
	if b.cache != nil && b.cache.cluster != nil {
		all = append(all, b.cache.cluster)
	}
	return all
}

// describeVariant says how the store holds one of its variants.
func (b *backend) describeVariant(slot int, v scenarios.Variant) *result.Database {
	described := b.describe(slot, v)
	if v.Cache == config.Memcached {
		described.Settings["cache"] = fmt.Sprintf("%s, for %d s", b.cache.cluster.Image(), memcached.Seconds)
	}
	return described
}

// release closes the connection, and then whatever stood in front of it.
func (b *backend) release() error {
	err := b.close()
	if b.proxies != nil {
		b.proxies.Close()
	}
	if b.cache != nil {
		err = errors.Join(err, b.cache.stop())
	}
	return err
}

func describeDatabase(d store.Description) *result.Database {
	described := &result.Database{Version: d.Version, Settings: d.Settings, Schema: d.Schema}
	for _, query := range d.Queries {
		described.Queries = append(described.Queries, result.Query(query))
	}
	return described
}
