package embedded

import (
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

// What the driver promises.
var (
	_ xp.Database          = (*Group)(nil)
	_ leaderboard.Database = (*Group)(nil)
	_ profile.Database     = (*Group)(nil)
)

// Driver returns the driver of the embedded store.
func Driver() store.Driver {
	return store.Driver{
		Name: store.Embedded, Title: "the embedded store",
		Domains: []store.Domain{xp.Domain, leaderboard.Domain, profile.Domain},
		Create: func(dir string, variants []store.Variant) (store.Database, error) {
			group, err := CreateGroup(dir, variants)
			if err != nil {
				return nil, err // and not a nil pointer in an interface
			}
			return group, nil
		},
		Costs: store.Costs{LogCopies: 2},
	}
}
