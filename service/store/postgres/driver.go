package postgres

import (
	"context"
	"fmt"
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
	_ store.Rehearser      = (*Server)(nil)
	_ xp.Crediter          = account{}
	_ leaderboard.Ranking  = boards{}
)

// Driver returns the driver of PostgreSQL.
func Driver() store.Driver {
	return store.Driver{
		Name: store.Postgres, Title: "PostgreSQL", Protocol: "postgres", ProtocolTitle: "PostgreSQL",
		Schemes: []string{"postgres", "postgresql"}, ExampleURL: "postgres://user:password@host:5432/database",
		Domains:   []store.Domain{xp.Domain, leaderboard.Domain, profile.Domain, custom.Domain},
		Abilities: []store.Ability{xp.Transactions, leaderboard.SortedRows, leaderboard.CountingIndex},
		Dialect:   string(custom.SQL),
		Connect: func(ctx context.Context, u store.URL, containers store.Containers) (store.Server, error) {
			server, err := Connect(ctx, u, containers)
			if err != nil {
				return nil, err // and not a nil pointer in an interface
			}
			return server, nil
		},
		Container:    &store.Recipe{Image: "postgres:18", Port: 5432, Settings: nodeSettings, SingleNode: true},
		CheckOptions: checkOptions,
		Costs: store.Costs{
			Load: map[store.Domain]store.EntryCost{ // the disk has room for the WAL
				xp.Domain:          {Time: 6 * time.Microsecond, DiskBytes: 250},
				leaderboard.Domain: {Time: 60 * time.Microsecond, DiskBytes: 700},
				profile.Domain:     {Time: 30 * time.Microsecond, DiskBytes: 200},
				custom.Domain:      {Time: 70 * time.Microsecond, DiskBytes: 250},
			},
			LogCopies: 1, // an index takes the place of the second
		},
		Sizing: &store.Sizing{
			RowsPerRoundTrip: 100, DiskFactor: 1.3, Sharding: &store.Sharding{ByApplication: true},
			Measured: func(map[string]string) (nodes, copies float64) { return 1, 1 },
			Readers:  func(map[string]string, float64) float64 { return 1 }, // the primary
		},
		BuildsIndexes: true,
	}
}

func checkOptions(o store.Options, nodes int, invalid func(key, reason string)) {
	if nodes > 1 {
		invalid("nodes", "must be 1: grind starts a primary and no standbys. Give --store the URL of one that has them")
	}
	if o.Datacenters > 1 {
		invalid("datacenters", "must be 1: grind starts a primary and no standbys")
	}
}

func nodeSettings(node store.Node) store.NodeSettings {
	command := []string{"postgres"}
	for _, setting := range []string{
		fmt.Sprintf("shared_buffers=%dMB", node.MemoryMiB),
		"max_connections=400",
		// Docker gives /dev/shm only 64 MB, which a parallel vacuum can outgrow.
		"dynamic_shared_memory_type=sysv",
	} {
		command = append(command, "-c", setting)
	}
	// As with the other stores there is no login, and the port is published only on loopback.
	return store.NodeSettings{Env: map[string]string{"POSTGRES_HOST_AUTH_METHOD": "trust"}, Command: command}
}
