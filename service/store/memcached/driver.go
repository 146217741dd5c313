package memcached

import (
	"context"

	"grind/service/store"
)

// Driver returns what is needed to start the cache in a container. It holds no domain, and is not a choice of --store.
func Driver() store.Driver {
	return store.Driver{
		Name: store.Memcached, Title: "memcached",
		Container: &store.Recipe{
			Image: "memcached:1.6", Port: 11211,
			Settings: func(store.Node) store.NodeSettings {
				return store.NodeSettings{Command: []string{"memcached", "--memory-limit=256"}}
			},
			NodesUp: func(_ context.Context, u store.URL, containers store.Containers) (int, error) {
				cache, err := Connect(u, containers)
				if err != nil {
					return 0, err
				}
				return 1, cache.Close()
			},
		},
	}
}
