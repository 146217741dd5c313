package sim

import (
	"context"
	"errors"
	"fmt"

	"grind/docker"
	"grind/service/store"
	"grind/service/store/memcached"
)

// cacheServer is a memcached, in a container of its own, that stands in front of a backend's store.
type cacheServer struct {
	name    string
	cluster *docker.Cluster
	client  *memcached.Cache
}

func (c *cacheServer) start(ctx context.Context, say func(string)) (err error) {
	spec := docker.Spec{
		Name: c.name, Store: store.Memcached, Image: docker.Image(store.Memcached, store.Options{}), Nodes: 1,
	}
	say(fmt.Sprintf("Starting memcached in Docker, from %s.", spec.Image))
	if c.cluster, err = docker.Start(ctx, spec, say); err != nil {
		return err
	}
	c.client, err = memcached.Connect(c.cluster.URL(), c.cluster)
	return err
}

// stop removes the container even when the rows are kept, since a cache holds nothing of its own.
func (c *cacheServer) stop() (err error) {
	if c.client != nil {
		err = c.client.Close()
	}
	if c.cluster != nil {
		err = errors.Join(err, c.cluster.Remove())
	}
	return err
}
