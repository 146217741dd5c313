package web

import (
	"time"

	"grind/service/custom"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

// Driver returns the driver of HTTP services: `grind serve` for the built-in domains, and any service for a user's own
// steps. It opens no Database, since a service keeps its own.
func Driver() store.Driver {
	builtIn := store.EntryCost{Time: 400 * time.Microsecond}
	return store.Driver{
		Name: "http", Title: "an HTTP service", Protocol: "http", ProtocolTitle: "HTTP",
		Schemes: []string{"http", "https"}, ExampleURL: "http://host:8080",
		Domains: []store.Domain{xp.Domain, leaderboard.Domain, profile.Domain, custom.Domain},
		Dialect: string(custom.HTTP),
		Costs: store.Costs{
			Load: map[store.Domain]store.EntryCost{
				xp.Domain: builtIn, leaderboard.Domain: builtIn, profile.Domain: builtIn,
				custom.Domain: {Time: 100 * time.Microsecond},
			},
			LogCopies: 2,
		},
	}
}
