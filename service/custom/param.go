package custom

import (
	"errors"
	"slices"
	"strings"

	"grind/input"
)

type source uint8

const (
	fromPlayer source = iota
	fromPlayerUUID
	fromPlayerNumber
	fromNow
	fromTimeUUID // in place of CQL's now()
	fromCut
	fromBucket
	fromEventID
	fromOccurredAt
	fromSince
	fromExpiresAt
	fromTTL
	fromField
	fromResult
	fromEnvironment
	fromText // a CQL string with parameters in it
)

// Param is where one of a step's arguments comes from.
type Param struct {
	Name   string
	source source
	bucket Kind
	index  int // of the field, or of the step whose result it is
	column int
	value  Value // from the environment; or, for a result with no rows, the step's else

	// A string is its text, whose arguments are the inner parameters. In JSON they are escaped.
	text   Parts
	inner  []Param
	isJSON bool
}

// is reports whether the parameter, or one inside its string, has a source in a range.
func (p Param) is(first, last source) bool {
	return p.source >= first && p.source <= last || slices.ContainsFunc(p.inner, func(inner Param) bool {
		return inner.is(first, last)
	})
}

// IsEventID reports whether it tells every event from every other.
func (p Param) IsEventID() bool { return p.is(fromEventID, fromEventID) }

// IsPlayer reports whether it tells players apart.
func (p Param) IsPlayer() bool { return p.is(fromPlayer, fromPlayerNumber) }

// IsEventTime reports whether it is when the event happened.
func (p Param) IsEventTime() bool { return p.is(fromOccurredAt, fromOccurredAt) }

// MovesOn reports whether it keeps taking new values as time passes.
func (p Param) MovesOn() bool { return p.is(fromNow, fromExpiresAt) }

// IsFresh reports whether it is different every time.
func (p Param) IsFresh() bool { return p.source == fromTimeUUID }

// IsResult reports whether it comes from an earlier step.
func (p Param) IsResult() bool { return p.is(fromResult, fromResult) }

// Bucket returns the kind of bucket that it names, if it names one.
func (p Param) Bucket() (Kind, bool) {
	for _, inner := range p.inner {
		if kind, is := inner.Bucket(); is {
			return kind, true
		}
	}
	return p.bucket, p.source == fromBucket
}

func bucketNamed(name string) (Kind, bool) {
	kind, found := map[string]Kind{"hour": Hour, "day": Day, "week": Week, "month": Month}[name]
	return kind, found
}

// Reserved returns the names that a field or a result may not have.
func Reserved() []string {
	return []string{
		"player", "player_uuid", "player_number", "now", "cut", "hour", "day", "week", "month", "event_id",
		"occurred_at", "delivered_at",
	}
}

// WindowParams returns the names that are parameters only beside expect.within.
func WindowParams() []string { return []string{"since", "expires_at", "ttl"} }

// errOutOfScope marks a parameter that exists, but not for this kind of step.
var errOutOfScope = errors.New("it has")

// scope is what a step may name.
type scope struct {
	*Design
	purpose Purpose
	earlier []*Step
	step    *Step
}

func (s *scope) known() []Param {
	known := []Param{
		{Name: "player"}, {Name: "player_uuid", source: fromPlayerUUID},
		{Name: "player_number", source: fromPlayerNumber}, {Name: "now", source: fromNow},
	}
	for _, name := range []string{"hour", "day", "week", "month"} {
		kind, _ := bucketNamed(name)
		known = append(known, Param{Name: name, source: fromBucket, bucket: kind})
	}
	switch s.purpose {
	case Write:
		known = append(known, Param{Name: "event_id", source: fromEventID},
			Param{Name: "occurred_at", source: fromOccurredAt}, Param{Name: "delivered_at", source: fromNow})
	case Job:
		known = append(known, Param{Name: "cut", source: fromCut})
	case Read:
	}
	if s.Expect.Within > 0 {
		known = append(known, Param{Name: "since", source: fromSince})
	}
	if s.Expect.Within > 0 && s.purpose == Write {
		known = append(known, Param{Name: "expires_at", source: fromExpiresAt}, Param{Name: "ttl", source: fromTTL})
	}
	for i, field := range s.Fields {
		if s.purpose == Write || s.step.each.source == fromField && s.step.each.index == i {
			known = append(known, Param{Name: field.Name, source: fromField, index: i})
		}
	}
	return known
}

// param adds one to the step's, and returns its place there.
func (s *scope) param(at *Node, name string) (int, error) {
	p, err := s.find(at, name)
	s.step.Params = append(s.step.Params, p)
	return len(s.step.Params) - 1, err
}

func (s *scope) find(at *Node, name string) (Param, error) {
	if key := variable.FindStringSubmatch(name); key != nil {
		value := s.environment(key[1])
		if value == "" {
			return Param{}, at.Errorf("this needs the environment variable %s, which is not set", key[1])
		}
		s.secrets = append(s.secrets, value, name)
		return Param{Name: name, source: fromEnvironment, value: TextOf(value)}, nil
	}
	if result, column, isResult := strings.Cut(name, "."); isResult {
		index, err := s.result(at, result)
		if err != nil {
			return Param{}, err
		}
		from := s.earlier[index]
		if !slices.Contains(from.names, column) {
			if from.folds != nil {
				return Param{}, at.Errorf("%s has no %s: %s", result, column, input.Suggest(column, from.names))
			}
			from.want(column)
		}
		p := Param{Name: name, source: fromResult, index: index, column: slices.Index(from.names, column)}
		from.Columns[p.column].Used, from.Columns[p.column].Required = true, true
		if from.otherwise.Get(column) != nil {
			p.value = from.otherwise.Get(column).Value
			if at, err := p.value.As(Time); err == nil && p.value.Kind == Text {
				p.value = at
			}
		}
		return p, nil
	}

	var names []string
	for _, p := range s.known() {
		names = append(names, p.Name)
		if p.Name == name {
			return p, nil
		}
	}
	if slices.Contains(Reserved(), name) ||
		slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Name == name }) {
		return Param{}, at.Errorf("a %s has no :%s; %w %s", s.purpose, name, errOutOfScope, strings.Join(names, ", "))
	}
	if slices.Contains(WindowParams(), name) {
		if s.Expect.Within == 0 {
			return Param{}, at.Errorf(":%s needs expect.within, which says how long an event counts", name)
		}
		return Param{}, at.Errorf("a %s has no :%s; %w %s", s.purpose, name, errOutOfScope, strings.Join(names, ", "))
	}
	return Param{}, at.Errorf("unknown parameter :%s: %s", name, input.Suggest(name, names))
}

// result finds the earlier step with a name, whose rows are then kept.
func (s *scope) result(at *Node, name string) (int, error) {
	var names []string
	for i, step := range s.earlier {
		if step.as == name && name != "" {
			step.kept = true
			return i, nil
		} else if step.as != "" {
			names = append(names, step.as)
		}
	}
	if names == nil {
		return 0, at.Errorf("no earlier step is called %s: give one `as: %[1]s`", name)
	}
	return 0, at.Errorf("no earlier step is called %s: %s", name, input.Suggest(name, names))
}
