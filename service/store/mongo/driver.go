package mongo

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"grind/service/custom"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/receipt"
	"grind/service/store"
	"grind/service/xp"
)

// What the driver promises.
var (
	_ xp.Database          = (*Server)(nil)
	_ leaderboard.Database = (*Server)(nil)
	_ profile.Database     = (*Server)(nil)
	_ custom.Database      = (*Server)(nil)
	_ receipt.Database     = (*Server)(nil)
	_ store.Elector        = (*Server)(nil)
)

// Driver returns the driver of MongoDB.
func Driver() store.Driver {
	return store.Driver{
		Name: store.Mongo, Title: "MongoDB", Protocol: "mongodb", ProtocolTitle: "MongoDB",
		Schemes: []string{"mongodb", "mongodb+srv"}, ExampleURL: "mongodb://user:password@host:27017",
		Domains: []store.Domain{xp.Domain, leaderboard.Domain, profile.Domain, custom.Domain},
		Dialect: string(custom.MongoDB),
		Connect: func(ctx context.Context, u store.URL, containers store.Containers) (store.Server, error) {
			server, err := Connect(ctx, u, containers)
			if err != nil {
				return nil, err // and not a nil pointer in an interface
			}
			return server, nil
		},
		Container: &store.Recipe{Image: "mongo:8.0", Port: 27017, Settings: nodeSettings, Form: startReplicaSet},
		Options: []store.Option{
			{Key: "compression", Choices: []string{"snappy", "zstd", "zlib", "none"}},
			{
				Key: "read_concern", Help: "local, available, majority (the default) or linearizable",
				Choices: []string{"local", "available", "majority", "linearizable"},
			},
			{ // With no acknowledgement, a write could be neither timed nor audited.
				Key: "write_concern", Help: "1, 2, 3 or majority (the default)",
				Choices: []string{"majority", "1", "2", "3"},
			},
			{Key: "indexes"},
		},
		CheckOptions: checkOptions,
		Costs: store.Costs{
			Load: map[store.Domain]store.EntryCost{
				xp.Domain:          {Time: 10 * time.Microsecond, DiskBytes: 100},
				leaderboard.Domain: {Time: 120 * time.Microsecond, DiskBytes: 400},
				profile.Domain:     {Time: 35 * time.Microsecond, DiskBytes: 100},
				custom.Domain:      {Time: 130 * time.Microsecond, DiskBytes: 150},
			},
			IndexBytes: 55,
			LogCopies:  1, // an index takes the place of the second
		},
		Sizing: &store.Sizing{
			RowsPerRoundTrip: 400, DiskFactor: 1.2, Sharding: &store.Sharding{ConfigServers: 3, Routers: 2},
			Measured: measuredCluster,
			Readers:  func(map[string]string, float64) float64 { return 1 }, // the primary
		},
		SizeLimits: []store.SizeLimit{{Name: "MongoDB's 16 MiB", Bytes: profile.MaxDocumentBytes}},
		Elections:  true, Secondaries: true, BuildsIndexes: true,
	}
}

func checkOptions(o store.Options, nodes int, invalid func(key, reason string)) {
	acknowledgers, _ := strconv.Atoi(o.WriteConcern) // 0 for a majority
	store.RequireNodes("write_concern", acknowledgers, nodes, invalid)
	for i, index := range o.Indexes {
		if err := checkIndex(index); err != nil {
			invalid(fmt.Sprintf("indexes.%d", i), err.Error())
		}
	}
}

// measuredCluster reads the settings that Describe wrote. Every member of a replica set has a copy.
func measuredCluster(settings map[string]string) (nodes, copies float64) {
	_, _ = fmt.Sscanf(settings["topology"], "replica set of %g", &nodes) // any other topology counts as one
	nodes = max(nodes, 1)
	return nodes, nodes
}
