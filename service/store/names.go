package store

// The stores inside grind.
const (
	Embedded = "embedded"
	Memory   = "memory"
)

// Names of stores that are started in containers, for Go programs and tests. grind's own code never compares an address
// with these, but asks its Driver.
const (
	Cassandra = "cassandra"
	Scylla    = "scylla"
	Mongo     = "mongo"
)

// Memcached is started in a container too, but only in front of a store.
const Memcached = "memcached"
