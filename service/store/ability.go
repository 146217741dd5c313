package store

import "slices"

// Ability is something that a built-in design needs of a store, beyond holding its domain. It is worded to follow
// "needs", as in "sorted sets". Each domain's package has its own as constants.
type Ability string

// Can reports whether the store has an ability. Every store has the empty one.
func (d Driver) Can(ability Ability) bool {
	return ability == "" || slices.Contains(d.Abilities, ability)
}
