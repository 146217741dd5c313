package serve

import (
	"grind/service/leaderboard"
	"grind/service/store"
	"grind/service/xp"
)

// CanUse reports whether the service can keep its data in a store. Profiles are optional: on a store that cannot hold
// them, the service does without.
func CanUse(d store.Driver) bool {
	return d.Holds(xp.Domain) && d.Holds(leaderboard.Domain) && !d.Address().IsService()
}
