package k6

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"grind/units"
)

// Delivery is one line of the data: the requests of a write, and those of the reads that follow it.
type Delivery struct {
	Write []Request `json:"write"`
	Reads []Request `json:"reads,omitempty"`
}

// Request is one call of a service.
type Request struct {
	// Name is what k6 files its measurements under.
	Name    string          `json:"name"`
	Method  string          `json:"method"`
	Path    Text            `json:"path"`
	Headers map[string]Text `json:"headers,omitempty"`
	// Body is JSON. It travels as text, since JavaScript would round a whole number of more than 53 bits.
	Body Text `json:"body,omitempty"`
	// Now is the traffic's time, for a `grind serve` that takes it.
	Now *units.Time `json:"now,omitempty"`
	// AlsoAccepts is the statuses that count as success, beside those from 200 to 299.
	AlsoAccepts []int `json:"also_accepts,omitempty"`
}

// Text is literal parts, with the name of a variable of k6's environment between each two.
type Text []string

// MarshalJSON writes a text that has no variable as a plain string.
func (t Text) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// Environment keeps secrets out of an export. A design is given a stand-in for each one, which is then found again in
// its requests. Stand-ins are random, so that no text in the traffic can pass for one.
type Environment struct {
	marker string
	// Names is the variables that have been asked for, in order.
	Names []string
}

// NewEnvironment returns one with no variables.
func NewEnvironment() *Environment { return &Environment{marker: rand.Text()} }

// StandIn returns what takes the place of a variable's value. No escaping changes it.
func (e *Environment) StandIn(name string) string {
	if at, isKnown := slices.BinarySearch(e.Names, name); !isKnown {
		e.Names = slices.Insert(e.Names, at, name)
	}
	return e.marker + name + e.marker
}

// Text finds the stand-ins in a part of a request. It returns nil for an empty part.
func (e *Environment) Text(withStandIns string) Text {
	if withStandIns == "" {
		return nil
	}
	return strings.Split(withStandIns, e.marker)
}
