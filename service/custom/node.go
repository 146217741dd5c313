// Package custom is the domain of a user's own design, which is data and not Go: a schema, and steps that write, read
// and roll up. It checks the steps, fills in their parameters and folds the rows that they return. Values are always
// bound, and never pasted into a statement.
package custom

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"grind/input"
	"grind/units"
)

// Shape is what kind of thing a Node is.
type Shape uint8

// The values of Shape.
const (
	Scalar Shape = iota
	List
	Map
)

// Node is a part of a scenario that has no fixed keys, kept in the order in which it was written.
type Node struct {
	Shape Shape
	Value Value    // of a Scalar
	Keys  []string // of a Map, one for each item
	Items []*Node
	File  string
	Line  int
}

const mostNodes, deepestNode = 20_000, 64

// UnmarshalYAML reads whatever is there.
func (n *Node) UnmarshalYAML(from *yaml.Node) error { return n.read(from, new(mostNodes), deepestNode) }

func (n *Node) read(from *yaml.Node, budget *int, depth int) error {
	*budget--
	if *budget < 0 || depth == 0 {
		return fmt.Errorf("has more than %d values or %d levels, or an alias that holds itself", mostNodes, deepestNode)
	}
	if from.Kind == yaml.AliasNode {
		from = from.Alias
	}
	*n = Node{Line: from.Line}
	if from.Kind == yaml.ScalarNode {
		return n.Value.read(from)
	}
	n.Shape = map[yaml.Kind]Shape{yaml.SequenceNode: List, yaml.MappingNode: Map}[from.Kind]
	for i := 0; i < len(from.Content); i++ {
		if n.Shape == Map {
			key := from.Content[i]
			if key.Kind != yaml.ScalarNode || key.ShortTag() == "!!merge" || slices.Contains(n.Keys, key.Value) {
				return fmt.Errorf("line %d has a key that is repeated, merged or not plain text; "+
					"put a {parameter} in quotes", key.Line)
			}
			n.Keys, i = append(n.Keys, key.Value), i+1
		}
		item := &Node{}
		if err := item.read(from.Content[i], budget, depth-1); err != nil {
			return err
		}
		n.Items = append(n.Items, item)
	}
	return nil
}

func (v *Value) read(from *yaml.Node) (err error) {
	switch from.ShortTag() {
	case "!!null":
		v.Kind = Null
	case "!!int":
		v.Kind, err = Int, from.Decode(&v.Int)
	case "!!float":
		v.Kind, err = Float, from.Decode(&v.Float)
		if !v.isFinite() {
			err = errors.New("a number must be finite")
		}
	case "!!bool":
		var truth bool
		err = from.Decode(&truth)
		*v = BoolOf(truth)
	case "!!timestamp":
		var at time.Time
		err = from.Decode(&at)
		*v = TimeOf(units.TimeOf(at))
	default:
		*v = TextOf(from.Value)
	}
	return err
}

// MarshalJSON keeps the order, so that the scenario in a result can be run again.
func (n *Node) MarshalJSON() ([]byte, error) {
	if n.Shape == Scalar {
		return n.Value.AppendJSON(nil), nil
	}
	var parts []string
	for i, item := range n.Items {
		text, _ := item.MarshalJSON() // which never fails
		if n.Shape == Map {
			key, _ := json.Marshal(n.Keys[i])
			text = slices.Concat(key, []byte(":"), text)
		}
		parts = append(parts, string(text))
	}
	if n.Shape == Map {
		return []byte("{" + strings.Join(parts, ",") + "}"), nil
	}
	return []byte("[" + strings.Join(parts, ",") + "]"), nil
}

// String is a text as it is, and anything else as JSON. It may be called on nil.
func (n *Node) String() string {
	if n == nil {
		return ""
	} else if n.IsText() {
		return n.Value.Text
	}
	text, _ := n.MarshalJSON()
	return string(text)
}

// IsText reports whether the node is there, and is one text.
func (n *Node) IsText() bool { return n != nil && n.Shape == Scalar && n.Value.Kind == Text }

// Get returns the item under a key, or nil. It may be called on nil.
func (n *Node) Get(key string) *Node {
	if n == nil || !slices.Contains(n.Keys, key) {
		return nil
	}
	return n.Items[slices.Index(n.Keys, key)]
}

// Each returns the items of a list, or else the node itself as the only one. It may be called on nil.
func (n *Node) Each() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Shape == List:
		return n.Items
	}
	return []*Node{n}
}

// From says which file the node and all its parts are in, unless they know. It may be called on nil.
func (n *Node) From(file string) {
	if n != nil && n.File == "" {
		n.File = file
		for _, item := range n.Items {
			item.From(file)
		}
	}
}

// Where is the file and the line.
func (n *Node) Where() string {
	if n.File == "" {
		return fmt.Sprint("line ", n.Line)
	}
	return fmt.Sprint(n.File, ":", n.Line)
}

// Errorf words a mistake that the user can fix there.
func (n *Node) Errorf(format string, args ...any) error {
	return input.Errorf("%s: %w", n.Where(), fmt.Errorf(format, args...))
}
