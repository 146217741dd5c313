// Package valkey is the store for Valkey and Redis. Each variant has a prefix on every key, and nothing here reads,
// writes or removes a key that lacks it.
package valkey

import (
	"context"
	"time"

	"grind/service/custom"
	"grind/service/leaderboard"
	"grind/service/store"
)

const port = 6379

// What the driver promises.
var (
	_ store.Server         = (*Server)(nil)
	_ leaderboard.Database = (*Server)(nil)
	_ leaderboard.Ranking  = boards{}
	_ custom.Database      = (*Server)(nil)
	_ custom.Expirer       = ownEngine{}
	_ custom.Sweeper       = ownEngine{}
)

// Valkey returns the driver of Valkey. It also takes every redis:// URL, since Connect finds out which server is there.
func Valkey() store.Driver {
	d := commonDriver()
	d.Name = store.Valkey
	d.Title = "Valkey"
	d.Schemes = []string{"redis", "rediss"}
	d.ExampleURL = "redis://user:password@host:6379"
	d.Container = &store.Recipe{
		Image: "valkey/valkey:9", Port: port, Settings: nodeSettings("valkey-server"), SingleNode: true,
	}
	return d
}

// Redis returns the driver of Redis.
func Redis() store.Driver {
	d := commonDriver()
	d.Name = store.Redis
	d.Title = "Redis"
	d.Container = &store.Recipe{Image: "redis:8", Port: port, Settings: nodeSettings("redis-server"), SingleNode: true}
	return d
}

func commonDriver() store.Driver {
	return store.Driver{
		Protocol: "redis", ProtocolTitle: "Valkey and Redis",
		Domains:   []store.Domain{leaderboard.Domain, custom.Domain},
		Abilities: []store.Ability{leaderboard.SortedSets},
		Dialect:   string(custom.KeyValue),
		Connect: func(ctx context.Context, u store.URL, containers store.Containers) (store.Server, error) {
			server, err := Connect(ctx, u, containers)
			if err != nil {
				return nil, err // and not a nil pointer in an interface
			}
			return server, nil
		},
		Options: []store.Option{{
			Key: "persistence", Help: "none, snapshots, everysec (the default) or always",
			Choices: []string{noPersistence, snapshots, everySecond, always},
		}},
		CheckOptions: checkOptions,
		Costs: store.Costs{
			Load: map[store.Domain]store.EntryCost{
				// the log is rewritten beside itself
				leaderboard.Domain: {Time: 40 * time.Microsecond, DiskBytes: 1000},
				custom.Domain:      {Time: 25 * time.Microsecond, DiskBytes: 300},
			},
			LogCopies: 2,
		},
		Sizing: &store.Sizing{
			// A snapshot may copy any page that changes meanwhile, and the allocator wastes some.
			InMemory:         &store.InMemory{Factor: 2, Cores: 1},
			RowsPerRoundTrip: 20, DiskFactor: 2, Sharding: &store.Sharding{},
			Measured: func(map[string]string) (nodes, copies float64) { return 1, 1 },
			Readers:  func(map[string]string, float64) float64 { return 1 }, // the primary
		},
		ExpiryCaveat: "the server knows only its own clock, so each command of this design ran inside a script that " +
			"plays expiry on the traffic's. Its latency and CPU are higher than those of the bare commands.",
	}
}

func checkOptions(o store.Options, nodes int, invalid func(key, reason string)) {
	if nodes == 0 && o.Persistence != "" {
		invalid("persistence", "is for a server that grind starts: it changes no setting of a running one, "+
			"and the result says what that has")
	}
	if nodes > 1 {
		invalid("nodes", "must be 1: grind starts this store without replicas")
	}
}
