package sim

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"grind/docker"
	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/store"
	"grind/service/store/embedded"
	"grind/service/store/memcached"
	"grind/service/store/web"
	"grind/sim/fault"
	"grind/sim/workload"
)

// place is one store of a run, and the variants on it. Variants share containers if they ask for the same.
type place struct {
	address  store.Address
	spec     docker.Spec // its Name also begins the variants' namespaces
	stored   []int       // the variants' numbers among all that are not on the memory store
	variants []store.Variant

	borrowed bool // its cluster is the caller's
	// For a worker: whether another has made its keyspaces, and where the files that its URL names are.
	joins bool
	files map[string]string

	// For a run with faults.
	proxies *fault.Proxies
	across  workload.DatacenterSessions
	others  []store.Server

	// What any of the variants asks for.
	readsSecondaries, cached bool

	// One of these two takes the place of all that follows: the reference service, or one of the user's own.
	service      *api.Client
	web          *web.Host
	database     store.Database
	server       store.Server    // the same, or nil for the embedded store
	cluster      *docker.Cluster // nil unless it is in containers
	cache        *memcached.Cache
	cacheCluster *docker.Cluster
	// stays is set once the rows are to outlive the run.
	stays bool
}

func placesOf(s *scenarios.Scenario, played workload.Workload, dataset string) (places []*place) {
	stored := 0
	for _, v := range s.Variants {
		if v.Store == scenarios.Memory {
			continue
		}
		spec := docker.Spec{Name: fmt.Sprintf("%s_%d", dataset, len(places)+1), Store: v.Store}
		if v.Store.IsContainer() {
			spec.Image = docker.Image(v.Store, v.Options)
			spec.Nodes = v.Containers()
			spec.TwoDatacenters = v.Datacenters == 2
		}
		i := slices.IndexFunc(places, func(p *place) bool {
			return p.address == v.Store && p.spec.Image == spec.Image && p.spec.Nodes == spec.Nodes
		})
		if i < 0 {
			i = len(places)
			places = append(places, &place{address: v.Store, spec: spec})
		}
		p := places[i]
		held := played.StoreSpec(stored)
		held.Namespace = fmt.Sprintf("%s_%d", p.spec.Name, len(p.variants)+1)
		held.Options = v.Options
		p.variants = append(p.variants, held)
		p.stored = append(p.stored, stored)
		p.readsSecondaries = p.readsSecondaries || v.ReadFrom == config.Secondary
		p.cached = p.cached || v.Cache == config.Memcached
		stored++
	}
	return places
}

// create makes the variants' empty databases, in containers that it starts if need be.
func (p *place) create(ctx context.Context, scratch string, say func(string)) (err error) {
	if p.cached {
		if err := p.startCache(ctx, say); err != nil {
			return err
		}
	}
	if p.address.IsService() {
		u, err := p.address.URL()
		if p.service == nil {
			p.web = web.NewHost(u)
		}
		return err
	}
	if !p.address.IsServer() {
		group, err := embedded.CreateGroup(filepath.Join(scratch, "store"), p.variants)
		if err == nil {
			p.database = group
		}
		return err
	}
	if p.address.IsContainer() && !p.borrowed {
		say(fmt.Sprintf("Starting %s in Docker, from %s.", p.address, p.spec.Image))
		if p.cluster, err = docker.Start(ctx, p.spec, say); err != nil {
			return err
		}
	}
	if err := p.connect(ctx); err != nil {
		return err
	}
	if p.joins {
		defer p.server.Adopt() // should the run fail, whoever is the last to write must also be the last to drop
		return p.server.Reopen(ctx, p.variants)
	}
	if err := p.server.Create(ctx, p.variants); err != nil || !p.spec.TwoDatacenters {
		return err
	}
	return p.reachBothDatacenters(ctx)
}

func (p *place) connect(ctx context.Context) (err error) {
	if p.server, err = p.reach(ctx, ""); err != nil {
		return err
	}
	p.database = p.server
	if p.readsSecondaries && p.server.Nodes() == 1 {
		return input.Errorf("read_from: %s has no secondary to read from", p.address)
	}
	return nil
}

func (p *place) startCache(ctx context.Context, say func(string)) (err error) {
	spec := docker.Spec{
		Name: p.spec.Name + "_cache", Store: store.Memcached, Image: docker.Image(store.Memcached, store.Options{}),
		Nodes: 1,
	}
	say(fmt.Sprintf("Starting memcached in Docker, from %s.", spec.Image))
	if p.cacheCluster, err = docker.Start(ctx, spec, say); err == nil {
		p.cache, err = memcached.Connect(p.cacheCluster.URL(), p.cacheCluster)
	}
	return err
}

// clusters returns the containers that the place has started.
func (p *place) clusters() []*docker.Cluster {
	return slices.DeleteFunc([]*docker.Cluster{p.cluster, p.cacheCluster},
		func(c *docker.Cluster) bool { return c == nil })
}

func (p *place) describe(slot int, v scenarios.Variant) *result.Database {
	if p.service != nil {
		return describeService(p.service)
	} else if p.web != nil {
		return &result.Database{Version: p.web.Base, Settings: webSettings()}
	}
	d := p.database.Describe(slot)
	described := &result.Database{Version: d.Version, Settings: d.Settings, Schema: d.Schema}
	if p.cluster != nil {
		described.Settings["image"] = p.cluster.Image()
	}
	if v.JobConsistency != "" && v.Period != nil {
		described.Settings["job_consistency"] = v.JobConsistency
	}
	if v.ReadFrom == config.Secondary {
		described.Settings["read_preference"] = v.ReadFrom
	}
	if v.Cache == config.Memcached {
		described.Settings["cache"] = fmt.Sprintf("%s, for %d s", p.cacheCluster.Image(), memcached.Seconds)
	}
	for _, query := range d.Queries {
		described.Queries = append(described.Queries, result.Query(query))
	}
	return described
}

// howToRemove is what a person would type to be rid of the rows.
func (p *place) howToRemove() (commands []string) {
	if p.cluster != nil {
		return []string{p.cluster.HowToRemove()}
	}
	for _, v := range p.variants {
		commands = append(commands, p.server.HowToDrop(v.Namespace))
	}
	return commands
}

// close removes whatever the run made, unless it is to stay. It works at any stage, and after an interrupt.
func (p *place) close() (err error) {
	if p.server != nil && (p.cluster == nil || p.borrowed) && !p.stays {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
		defer cancel()
		err = p.server.Drop(ctx)
		// A fault may only just have cut every connection.
		for attempt := 0; err != nil && (p.proxies != nil || p.borrowed) && attempt < 15 &&
			store.Pause(ctx, time.Second) == nil; attempt++ {
			err = p.server.Drop(ctx)
		}
	}
	if p.database != nil {
		err = errors.Join(err, p.database.Close())
	}
	for _, other := range p.others {
		err = errors.Join(err, other.Close())
	}
	if p.proxies != nil {
		p.proxies.Close()
	}
	if p.service != nil {
		err = errors.Join(err, p.service.Close())
	}
	if p.web != nil {
		err = errors.Join(err, p.web.Close())
	}
	if p.cache != nil {
		err = errors.Join(err, p.cache.Close())
	}
	for _, cluster := range p.clusters() {
		if !p.stays && (!p.borrowed || cluster != p.cluster) {
			err = errors.Join(err, cluster.Remove())
		}
	}
	return err
}

// reach connects to the place's server, in a datacenter if it has two.
func (p *place) reach(ctx context.Context, datacenter string) (store.Server, error) {
	route := docker.Route{Datacenter: datacenter, Files: p.files}
	if p.proxies != nil {
		route.Dialer = p.proxies
	}
	return docker.ConnectBy(ctx, p.address, p.cluster, route)
}
