package memory

import (
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

// Driver returns the driver of the memory store. It opens no Database: a simulation makes each player's rows as it
// needs them, and nothing is timed.
func Driver() store.Driver {
	return store.Driver{
		Name: store.Memory, Title: "the memory store",
		Domains: []store.Domain{xp.Domain, leaderboard.Domain, profile.Domain},
		Costs:   store.Costs{LogCopies: 2},
	}
}
