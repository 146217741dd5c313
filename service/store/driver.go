package store

import (
	"context"
	"slices"
	"time"
)

// Driver is all that the rest of grind knows about one store. Each store's package has a function that returns its
// driver, and the package drivers lists them. The zero value holds nothing and can do nothing.
type Driver struct {
	// Name is what --store takes, such as "mongo". Title is the name in prose, such as "MongoDB".
	Name, Title string
	// Protocol is shared by stores that can take each other's place. It is saved with kept datasets and with the
	// service's data, so it must never change. The stores inside grind have none.
	Protocol Protocol
	// ProtocolTitle is the protocol's name in prose, such as "CQL".
	ProtocolTitle string
	// Schemes begin the URLs that lead to this driver, and ExampleURL shows one in messages.
	Schemes    []string
	ExampleURL string

	// Domains lists what the store can hold. Its Database implements the Database interface of each one's package.
	Domains []Domain
	// Dialect is the language of a user's own steps, as the package custom names it.
	Dialect string

	// Connect reaches a database server, or says within seconds why it cannot. It makes nothing there. containers is
	// nil for a server that grind did not start.
	Connect func(ctx context.Context, u URL, containers Containers) (Server, error)
	// Create makes a store inside grind, with its files under dir.
	Create func(dir string, variants []Variant) (Database, error)
	// Container is set if grind can start the server.
	Container *Recipe

	// Options lists those that the store takes, apart from the ones that every container does.
	Options []Option
	// CheckOptions, if it is set, reports what a list of choices cannot rule out. nodes is 0 for a server that grind
	// does not start.
	CheckOptions func(o Options, nodes int, invalid func(key, reason string))

	Costs Costs
	// Sizing is set if a run on the store can size a cluster.
	Sizing *Sizing

	// SizeLimits lists how large a partition or a document should be let grow.
	SizeLimits []SizeLimit
	// TimingCaveat is a warning that goes with every timing on a server whose version begins with Title.
	TimingCaveat string
	// ExpiryCaveat is a note that goes with a design whose rows expire, if grind cannot remove them from the store.
	ExpiryCaveat string

	// Elections says that a cluster of three has a primary, and that its Server is an Elector.
	Elections bool
	// Secondaries says that reads can be sent to the nodes that follow the primary.
	Secondaries bool
	// BuildsIndexes says that an index can be built while requests are timed.
	BuildsIndexes bool
	// Datacenters is set if grind can start the store in two datacenters.
	Datacenters *Datacenters
}

// Domain names a kind of data. Each domain's package has its name as the constant Domain.
type Domain string

// Holds reports whether the store can hold a domain's data.
func (d Driver) Holds(domain Domain) bool { return slices.Contains(d.Domains, domain) }

// IsDatabaseServer reports whether the store is a database in another process, whose rows can outlive a run.
func (d Driver) IsDatabaseServer() bool { return d.Connect != nil }

// CanBeSized reports whether a run on the store can size a cluster.
func (d Driver) CanBeSized() bool { return d.Sizing != nil }

// HasName reports whether --store takes the driver's name. A store that must already be running has only URLs.
func (d Driver) HasName() bool { return d.Container != nil || len(d.Schemes) == 0 }

// Address returns an address that leads to the driver: its name, or else an example of a URL.
func (d Driver) Address() Address {
	if d.HasName() {
		return Address(d.Name)
	}
	return Address(d.ExampleURL)
}

// Elector is a Server whose nodes elect a primary.
type Elector interface {
	// StepDown has the primary give way, and not stand again for so many seconds.
	StepDown(ctx context.Context, seconds int) error
}

// Datacenters is how to use a cluster that has more than one.
type Datacenters struct {
	// Parameter is the parameter of the URL that chooses a datacenter.
	Parameter string
	// AuditConsistency is the consistency at which a read hears from all of them.
	AuditConsistency string
}

// SizeLimit is a limit on either the rows or the bytes that are kept together.
type SizeLimit struct {
	// Name is the limit in prose, such as "MongoDB's 16 MiB".
	Name        string
	Rows, Bytes float64
}

// Share is how much of the limit so many rows of so many bytes take.
func (l SizeLimit) Share(rows, bytes float64) float64 {
	if l.Rows > 0 {
		return rows / l.Rows
	}
	return bytes / l.Bytes
}

// Costs is a rough guide to what a load costs. It chooses the size of a run, and is never reported as a measurement.
type Costs struct {
	// Load has the cost of one entry of each domain. For a user's own design, its Time is that of each write step.
	// The stores inside grind have none.
	Load map[Domain]EntryCost
	// IndexBytes is what each index of the option "indexes" adds to an entry.
	IndexBytes int64
	// LogCopies is how many rows the store makes of a leaderboard's submission.
	LogCopies int64
}

// EntryCost is what loading one entry of the traffic costs one copy, on a machine with two cores.
type EntryCost struct {
	Time      time.Duration
	DiskBytes int64
}

// Sizing is what a capacity plan assumes about a store's clusters.
type Sizing struct {
	// RowsPerRoundTrip is how many rows cost a busy server as much CPU as a round trip does.
	RowsPerRoundTrip float64
	// DiskFactor is the disk that a byte of data needs, with room to compact.
	DiskFactor float64
	// Sharding is set for a store that grows by whole replica sets, each sized by its primary. Without it a store grows
	// by single nodes, which share the work of every copy.
	Sharding *Sharding
	// HasPartitions says that a partition can grow too large.
	HasPartitions bool
	// Measured tells from the Settings of a Description how many nodes a server had, and how many copies it kept.
	Measured func(settings map[string]string) (nodes, copies float64)
	// Readers is how many of so many copies answer a read under those settings.
	Readers func(settings map[string]string, copies float64) float64
}

// Sharding is the servers that a cluster of several shards needs besides the shards themselves.
type Sharding struct{ ConfigServers, Routers int64 }

// Servers is how many servers so many shards need, each with so many copies. One shard is a plain replica set.
func (s Sharding) Servers(shards, copies int64) int64 {
	if shards == 1 {
		return copies
	}
	return shards*copies + s.ConfigServers + s.Routers
}
