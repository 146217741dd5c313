package store

import "context"

// Recipe is how to run a server in containers. The package docker follows it, and knows no server itself.
type Recipe struct {
	// Image is the official one, with its tag.
	Image string
	Port  uint16
	// Settings returns what one node is started with.
	Settings func(Node) NodeSettings
	// Form joins several nodes into a cluster, once all have been started. It is tried until it succeeds. Without it,
	// the nodes are started one at a time, and each joins by itself before the next.
	Form func(ctx context.Context, u URL, containers Containers) error
	// NodesUp asks the node at a URL how many nodes it knows to be up. Without it, the driver's Server is asked.
	NodesUp func(ctx context.Context, u URL, containers Containers) (int, error)
}

// Node is one container's place in its cluster.
type Node struct {
	ClusterSize int
	// MemoryMiB is how much the server should take for its heap or cache.
	MemoryMiB int64
	// Seed is the IP address of the first node, or "" if this is the first.
	Seed string
	// Datacenter is set in a cluster that has two, and IP is then where the other reaches this node.
	Datacenter, IP string
}

// NodeSettings is a container's environment and command. An empty command leaves the image's own.
type NodeSettings struct {
	Env     map[string]string
	Command []string
}
