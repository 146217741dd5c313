package cql

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"grind/service/custom"
	"grind/service/leaderboard"
	"grind/service/receipt"
	"grind/service/store"
	"grind/service/xp"
)

// What the driver promises.
var (
	_ xp.Database          = (*Server)(nil)
	_ leaderboard.Database = (*Server)(nil)
	_ custom.Database      = (*Server)(nil)
	_ receipt.Database     = (*Server)(nil)
)

// Cassandra returns the driver of Apache Cassandra. It also takes every cql:// URL, since Connect finds out which
// server is there.
func Cassandra() store.Driver {
	d := commonDriver()
	d.Name = store.Cassandra
	d.Title = "Cassandra"
	d.Schemes = []string{"cql"}
	d.ExampleURL = "cql://user:password@host:9042"
	d.Container = &store.Recipe{Image: "cassandra:5.0", Port: port, Settings: cassandraSettings}
	d.Datacenters = &store.Datacenters{Parameter: "dc", AuditConsistency: "EACH_QUORUM"}
	return d
}

// Scylla returns the driver of ScyllaDB.
func Scylla() store.Driver {
	d := commonDriver()
	d.Name = store.Scylla
	d.Title = "ScyllaDB"
	d.TimingCaveat = "grind's driver is not shard-aware, so ScyllaDB can be faster than this with its own."
	d.Container = &store.Recipe{Image: "scylladb/scylla:2026.1", Port: port, Settings: scyllaSettings}
	return d
}

func commonDriver() store.Driver {
	return store.Driver{
		Protocol: "cql", ProtocolTitle: "CQL",
		Domains: []store.Domain{xp.Domain, leaderboard.Domain, custom.Domain},
		Dialect: string(custom.CQL),
		Connect: func(ctx context.Context, u store.URL, containers store.Containers) (store.Server, error) {
			server, err := Connect(ctx, u, containers)
			if err != nil {
				return nil, err // and not a nil pointer in an interface
			}
			return server, nil
		},
		Options: []store.Option{
			{Key: "job_consistency", Choices: []string{"LOCAL_QUORUM", "QUORUM", "EACH_QUORUM", "ALL"}},
			{
				Key: "consistency", Help: "such as ONE or ALL (default LOCAL_QUORUM)",
				Choices: []string{"ONE", "TWO", "THREE", "QUORUM", "ALL", "LOCAL_ONE", "LOCAL_QUORUM"},
			},
			{Key: "replication", Help: "copies of each row (default: one on each node, up to 3)"},
			{Key: "compaction", Choices: []string{"size_tiered", "leveled", "time_window", "unified", "incremental"}},
			{Key: "compression", Choices: []string{"lz4", "snappy", "zstd", "deflate", "none"}},
		},
		CheckOptions: checkOptions,
		Costs: store.Costs{
			Load: map[store.Domain]store.EntryCost{
				xp.Domain:          {Time: 4500 * time.Nanosecond, DiskBytes: 70}, // compaction needs the room twice
				leaderboard.Domain: {Time: 120 * time.Microsecond, DiskBytes: 400},
				custom.Domain:      {Time: 40 * time.Microsecond, DiskBytes: 150},
			},
			LogCopies: 2,
		},
		SizeLimits: []store.SizeLimit{
			{Name: "Cassandra's advised 100,000 rows", Rows: 100_000},
			{Name: "Cassandra's advised 100 MB", Bytes: 100e6},
		},
		ExpiryCaveat: "Cassandra compacts by its own clock, so sizes include the rows that have expired, " +
			"and reads step over them. " +
			"A server that has run for this long would have dropped those older than gc_grace_seconds.",
		Sizing: &store.Sizing{
			RowsPerRoundTrip: 50, DiskFactor: 2, HasPartitions: true, Measured: measuredCluster, Readers: readers,
		},
	}
}

func checkOptions(o store.Options, nodes int, invalid func(key, reason string)) {
	if o.JobConsistency != "" && o.Datacenters < 2 {
		invalid("job_consistency", "is for datacenters: 2")
	}
	store.RequireNodes("replication", int(o.Replication), nodes, invalid)
}

// measuredCluster reads the settings that Describe wrote.
func measuredCluster(settings map[string]string) (nodes, copies float64) {
	count := func(name string) float64 {
		n, _ := strconv.ParseFloat(settings[name], 64) // one that is missing counts as 1
		return max(n, 1)
	}
	return count("nodes"), count("replication")
}

func readers(settings map[string]string, copies float64) float64 {
	switch strings.TrimPrefix(settings["consistency"], "LOCAL_") {
	case "ONE":
		return 1
	case "TWO":
		return min(2, copies)
	case "THREE":
		return min(3, copies)
	case "ALL":
		return copies
	}
	return math.Floor(copies/2) + 1 // a quorum
}
