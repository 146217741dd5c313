// Package drivers is the table of stores, and finds the driver for an address. A new store is a package of its own and
// a line in All.
package drivers

import (
	"grind/service/store"
	"grind/service/store/cql"
	"grind/service/store/embedded"
	"grind/service/store/memcached"
	"grind/service/store/memory"
	"grind/service/store/mongo"
	"grind/service/store/web"
)

// All lists the stores, in the order in which help and messages name them.
func All() []store.Driver {
	return []store.Driver{
		embedded.Driver(),
		memory.Driver(),
		cql.Cassandra(),
		cql.Scylla(),
		mongo.Driver(),
		web.Driver(),
	}
}

// caches lists the servers that are started only in front of a store.
func caches() []store.Driver { return []store.Driver{memcached.Driver()} }
