package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"grind/docker"
	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/workload"
)

const (
	dropTimeout = 2 * time.Minute
	// dropAttempts is for a server whose connections a fault may only just have cut.
	dropAttempts = 16
)

// serverConnection is to a database server: one in containers, or one at a URL.
type serverConnection struct {
	backend *backend
	spec    docker.Spec
	cluster *docker.Cluster // nil for a URL
	// borrowed says that the cluster is the caller's, and is left running.
	borrowed         bool
	readsSecondaries bool
	// For a worker: whether another has made the namespaces, and where the files that the URL names are.
	joins bool
	files map[string]string

	server store.Server
	// With two datacenters there are more sessions, which extraServers lists so that they can be closed.
	sessions     workload.DatacenterSessions
	extraServers []store.Server
}

func newServerConnection(b *backend, spec docker.Spec, options Options) *serverConnection {
	spec.Name = b.name
	c := &serverConnection{backend: b, spec: spec, joins: !options.leads(), files: options.files}
	if b.address.IsContainer() && options.Cluster != nil {
		c.cluster = options.Cluster
		c.borrowed = true
	}
	return c
}

func (c *serverConnection) open(ctx context.Context, say func(string)) (err error) {
	if c.backend.address.IsContainer() && !c.borrowed {
		say(fmt.Sprintf("Starting %s in Docker, from %s.", c.backend.address, c.spec.Image))
		if c.cluster, err = docker.Start(ctx, c.spec, say); err != nil {
			return err
		}
	}
	if err := c.connect(ctx); err != nil {
		return err
	}
	if c.joins {
		defer c.server.Adopt() // should the run fail, whoever is the last to write must also be the last to drop
		return c.server.Reopen(ctx, c.backend.variants)
	}
	if err := c.server.Create(ctx, c.backend.variants); err != nil || !c.spec.TwoDatacenters {
		return err
	}
	return c.reachBothDatacenters(ctx)
}

func (c *serverConnection) connect(ctx context.Context) (err error) {
	if c.server, err = c.reach(ctx, ""); err != nil {
		return err
	}
	if c.readsSecondaries && c.server.Nodes() == 1 {
		return input.Errorf("read_from: %s has no secondary to read from", c.backend.address)
	}
	return nil
}

// reach opens a session with the server, in a datacenter if it has two.
func (c *serverConnection) reach(ctx context.Context, datacenter string) (store.Server, error) {
	route := docker.Route{Datacenter: datacenter, Files: c.files}
	if c.backend.proxies != nil {
		route.Dialer = c.backend.proxies
	}
	return docker.ConnectBy(ctx, c.backend.address, c.cluster, route)
}

// reachBothDatacenters opens the variants' namespaces for each of their other users. The audit hears from both
// datacenters, and so sees what players will once hints have been handed over.
func (c *serverConnection) reachBothDatacenters(ctx context.Context) (err error) {
	open := func(datacenter int, consistency func(store.Variant) string) store.Database {
		variants := slices.Clone(c.backend.variants)
		for i := range variants {
			variants[i].Consistency = consistency(variants[i])
		}
		server, failure := c.reach(ctx, c.spec.Datacenters()[datacenter])
		if failure == nil {
			c.extraServers = append(c.extraServers, server)
			failure = server.Reopen(ctx, variants)
		}
		err = cmp.Or(err, failure)
		return server
	}
	forAudit := drivers.Of(c.backend.address).Datacenters.AuditConsistency
	c.sessions.Remote = open(1, func(v store.Variant) string { return v.Consistency })
	c.sessions.ForJobs = open(0, func(v store.Variant) string { return cmp.Or(v.JobConsistency, v.Consistency) })
	c.sessions.ForAudit = open(0, func(store.Variant) string { return forAudit })
	return err
}

func (c *serverConnection) handle() workload.Backend {
	return workload.Backend{Database: c.server, DatacenterSessions: c.sessions}
}

func (c *serverConnection) describe(slot int, v scenarios.Variant) *result.Database {
	described := describeDatabase(c.server.Describe(slot))
	if c.cluster != nil {
		described.Settings["image"] = c.cluster.Image()
	}
	if v.JobConsistency != "" && v.Period != nil {
		described.Settings["job_consistency"] = v.JobConsistency
	}
	if v.ReadFrom == config.Secondary {
		described.Settings["read_preference"] = v.ReadFrom
	}
	return described
}

// howToRemove is what a person would type to be rid of the rows.
func (c *serverConnection) howToRemove() (commands []string) {
	if c.cluster != nil {
		return []string{c.cluster.HowToRemove()}
	}
	for _, v := range c.backend.variants {
		commands = append(commands, c.server.HowToDrop(v.Namespace))
	}
	return commands
}

func (c *serverConnection) close() (err error) {
	ownsCluster := c.cluster != nil && !c.borrowed
	if c.server != nil {
		if !ownsCluster && !c.backend.stays {
			err = c.drop()
		}
		err = errors.Join(err, c.server.Close())
	}
	for _, server := range c.extraServers {
		err = errors.Join(err, server.Close())
	}
	if ownsCluster && !c.backend.stays {
		err = errors.Join(err, c.cluster.Remove())
	}
	return err
}

// drop removes the variants' namespaces, even after an interrupt.
func (c *serverConnection) drop() error {
	ctx, cancel := context.WithTimeout(context.Background(), dropTimeout)
	defer cancel()
	mayBeCut := c.backend.proxies != nil || c.borrowed
	for attempt := 1; ; attempt++ {
		err := c.server.Drop(ctx)
		if err == nil || !mayBeCut || attempt == dropAttempts || store.Pause(ctx, time.Second) != nil {
			return err
		}
	}
}

// servers returns the connections of those backends that are database servers.
func (e *runEnv) servers() (all []*serverConnection) {
	for _, b := range e.backends {
		if server, is := b.connection.(*serverConnection); is {
			all = append(all, server)
		}
	}
	return all
}
