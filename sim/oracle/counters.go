package oracle

import (
	"maps"

	"grind/service/profile"
)

// Counters is the truth about a profile's counters. The zero value has had no change.
type Counters struct {
	battery, pictures, questLevel, changes int64
	steps                                  map[string]int64 // by area
}

// Add applies a change, which must not have been applied before.
func (c *Counters) Add(change profile.Change) {
	c.battery += change.Battery
	c.pictures += change.Pictures
	c.questLevel += change.QuestLevel
	c.changes++
	if c.steps == nil {
		c.steps = map[string]int64{}
	}
	c.steps[change.Area] += change.AreaSteps
}

// Clone returns a copy that can be added to.
func (c Counters) Clone() Counters {
	c.steps = maps.Clone(c.steps)
	return c
}

// Judge returns the counters that an answer has wrong. A mistake's Mini is the counter's name.
func (c Counters) Judge(answer profile.Profile) []Mistake {
	shown := Counters{answer.Battery, answer.Pictures, answer.QuestLevel, answer.Changes, answer.Areas}
	return c.ByName().Judge(maps.All(shown.ByName()))
}

// ByName returns every counter.
func (c Counters) ByName() XP {
	named := XP{"battery": c.battery, "pictures": c.pictures, "quest level": c.questLevel, "changes": c.changes}
	for area, steps := range c.steps {
		named["steps in "+area] = steps
	}
	return named
}
