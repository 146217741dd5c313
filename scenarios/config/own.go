package config

import (
	"cmp"
	"fmt"
	"slices"

	"grind/input"
	"grind/service/custom"
	"grind/service/store/drivers"
	"grind/units"
)

// OwnDesign is the design of every variant that has steps of its own.
const OwnDesign = "own"

// The longest window is also the longest TTL that CQL takes.
const shortestWindow, longestWindow = units.Minute, 20 * 365 * units.Day

// Expect says what a read of the user's own design must give. It has one of the first four.
type Expect struct {
	Sum    string   `yaml:"sum" json:"sum,omitempty"`
	Count  string   `yaml:"count" json:"count,omitempty"` // any value, such as true
	Max    string   `yaml:"max" json:"max,omitempty"`
	Latest string   `yaml:"latest" json:"latest,omitempty"`
	By     []string `yaml:"by" json:"by,omitempty"`
	// Within declares an expiry that is meant: only the events of so long before the read count.
	Within *units.Duration `yaml:"within" json:"within,omitempty"`
}

// Columns gives the heading of each column of an event file that does not have grind's name for it.
type Columns map[string]string

// CompileExpect reports whatever is wrong with expect, and returns it with its fields looked up.
func (s *Scenario) CompileExpect(invalid func(key, reason string)) *custom.Expect {
	fields := s.Traffic.OwnFields()
	expect := &custom.Expect{}
	ops := 0
	find := func(key, name string) custom.Field {
		var names []string
		for _, field := range fields {
			names = append(names, field.Name)
			if field.Name == name {
				return field
			}
		}
		invalid("expect."+key, fmt.Sprintf("the traffic has no field %q: %s", name, input.Suggest(name, names)))
		return custom.Field{Name: name, Kind: custom.Int}
	}
	given := cmp.Or(s.Expect, &Expect{})
	for op, name := range map[custom.Op]string{
		custom.Sum: given.Sum, custom.Count: given.Count, custom.Max: given.Max, custom.Latest: given.Latest,
	} {
		if name != "" {
			ops++
			expect.Op = op
			expect.Of = custom.CountColumn()
			if op != custom.Count {
				expect.Of = find(string(op), name)
			}
		}
	}
	if ops != 1 {
		invalid("expect", "must say what a read gives, with one of sum, count, max and latest, such as {sum: amount, "+
			"by: [currency]}")
	} else if kind := expect.Of.Kind; expect.Op == custom.Sum && kind != custom.Int && kind != custom.Float {
		invalid("expect.sum", fmt.Sprintf("needs a number, and %s is %s", expect.Of.Name, kind))
	}
	for i, name := range given.By {
		expect.By = append(expect.By, find(fmt.Sprint("by.", i), name))
		if name == expect.Of.Name || slices.Contains(given.By[:i], name) {
			invalid(fmt.Sprint("expect.by.", i), name+" is used twice")
		}
	}
	if given.Within != nil {
		expect.Within = *given.Within
		if expect.Within < shortestWindow || expect.Within > longestWindow {
			invalid("expect.within", "must be from 1m to 20 years, such as 7d")
		}
		for _, field := range fields {
			if slices.Contains(custom.WindowParams(), field.Name) {
				invalid("expect.within",
					fmt.Sprintf("gives a meaning to :%s, so the field of that name needs another", field.Name))
			}
		}
	}
	return expect
}

// OwnDesign compiles a variant's steps, once its store and its grace are known.
func (s *Scenario) OwnDesign(v Variant) (*custom.Design, error) {
	design, err := custom.Compile(v.Spec, custom.Language(drivers.Of(v.Store).Dialect), s.Traffic.OwnFields(),
		s.CompileExpect(func(string, string) {}))
	if err == nil {
		design.Grace = orZero(v.Grace)
	}
	return design, err
}
