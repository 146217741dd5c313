// Package scenarios reads and checks scenario files, and holds the built-in ones. A scenario says what traffic to
// play, through which variants, how to time them, and what must be true afterwards.
package scenarios

import (
	"grind/scenarios/config"
	"grind/service/store"
)

// The stores inside grind. The package store names the servers.
const (
	Embedded = store.Embedded
	Memory   = store.Memory
)

// Scenario is one file, or one built-in, with its defaults filled in.
type Scenario = config.Scenario

// Variant is one design on one store with one set of options.
type Variant = config.Variant
