package custom

import (
	"fmt"
	"slices"
	"strings"

	"grind/units"
)

// Field is one that every event has.
type Field struct {
	Name string
	Kind Kind
	// Choices is all that it can be, if that is a short list.
	Choices []Value
}

// Op is a way to fold rows.
type Op string

// The values of Op.
const (
	Sum    Op = "sum"
	Count  Op = "count"
	Max    Op = "max"
	Latest Op = "latest"
)

// Expect is what a read must give: a fold of the player's events, each counted once.
type Expect struct {
	Op Op
	Of Field // for a count, the column that may say how many a row stands for
	By []Field
	// Within, unless it is 0, leaves out the events that happened longer ago than that.
	Within units.Duration
	// Float32 is set once a design is prepared, if it keeps the folded value in a column of 32 bits.
	Float32 bool
}

// CountColumn is the Of of a count.
func CountColumn() Field { return Field{Name: "count", Kind: Int} }

// Columns begins every row that a step returns: the groups, the value, and the time, which only Latest needs.
func (e *Expect) Columns() (names []string) {
	for _, field := range e.By {
		names = append(names, field.Name)
	}
	return append(names, e.Of.Name, "occurred_at")
}

// Fold is an answer that is being put together.
type Fold struct {
	*Expect
	groups []Group
	places map[string]int // of all but the first few
}

// fewGroups are quicker to search than to hash, and most answers have no more.
const fewGroups = 16

// Group is the rows that agree in every column of By.
type Group struct {
	key   string
	By    []Value
	Value Value
	At    Value // of the latest
	Rows  int
}

// NewFold returns an empty one.
func (e *Expect) NewFold() *Fold { return &Fold{Expect: e} }

// Group returns the one with a key, or nil. It is good until the next Add.
func (f *Fold) Group(key string) *Group {
	if i, known := f.places[key]; known {
		return &f.groups[i]
	}
	for i := range min(len(f.groups), fewGroups) {
		if f.groups[i].key == key {
			return &f.groups[i]
		}
	}
	return nil
}

// Keys returns those of its groups, in order.
func (f *Fold) Keys() (keys []string) {
	for i := range f.groups {
		keys = append(keys, f.groups[i].key)
	}
	slices.Sort(keys)
	return keys
}

func (f *Fold) addGroup(g Group) {
	switch n := len(f.groups); {
	case n == 1:
		f.groups = slices.Grow(f.groups, fewGroups-n)
	case n == fewGroups:
		f.places = map[string]int{g.key: n}
	case n > fewGroups:
		f.places[g.key] = n
	}
	f.groups = append(f.groups, g)
}

// Key names a row's group, after giving its columns the kinds of their fields.
func (e *Expect) Key(row []Value) (key string, err error) {
	for i := range e.By {
		if field := &e.By[i]; row[i].Kind != field.Kind {
			if row[i], err = row[i].asField(*field); err != nil || row[i].Kind == Absent {
				return "", columnError(field.Name, err)
			}
		}
		if i == 0 {
			key = row[i].Canonical().String()
		} else {
			key += "\x00" + row[i].Canonical().String()
		}
	}
	return key, nil
}

func columnError(name string, err error) error {
	if err == nil {
		return fmt.Errorf("a row has no %s, which expect needs: select it, name it under columns, "+
			"or mark the step as a lookup", name)
	}
	return fmt.Errorf("in a row's %s, %w", name, err)
}

// Add takes a row that begins with Columns. One whose value is null stands for nothing, as does a maximum of no rows.
func (f *Fold) Add(row []Value) (err error) {
	value, at := row[len(f.By)], row[len(f.By)+1]
	switch {
	case value.Kind == f.Of.Kind:
	case value.Kind == Null:
		return nil
	case value.Kind == Absent && f.Op == Count:
		value = IntOf(1)
	default:
		if converted, err := value.asField(f.Of); err == nil && value.Kind != Absent {
			value = converted
		} else if value.Kind != Float || f.Of.Kind != Int { // which is wrong, but for the audit to say so
			return columnError(f.Of.Name, err)
		}
	}
	if f.Op == Latest {
		if at, err = at.As(Time); err != nil {
			return columnError("occurred_at", err)
		}
	}
	key, err := f.Key(row)
	if err != nil {
		return err
	}
	g := f.Group(key)
	if g == nil {
		f.addGroup(Group{key: key, By: slices.Clone(row[:len(f.By)]), Value: value, At: at, Rows: 1})
		return nil
	}
	g.Rows++
	switch {
	case f.Op == Sum || f.Op == Count:
		g.Value = g.Value.Plus(value)
		// with no times, the first row is the latest
	case f.Op == Max && value.Canonical().Above(g.Value.Canonical()), f.Op == Latest && at.Int > g.At.Int:
		g.Value, g.At = value, at
	}
	return nil
}

// Number is a value of the kind Int, Float or Time. Any other is 0.
func (v Value) Number() float64 { return float64(v.Int) + v.Float }

// Plus is exact for whole numbers.
func (v Value) Plus(other Value) Value {
	if v.Kind != Float && other.Kind != Float {
		return IntOf(v.Int + other.Int)
	}
	return FloatOf(v.Number() + other.Number())
}

// Above compares numbers, times or texts.
func (v Value) Above(other Value) bool {
	if v.Kind == Float || other.Kind == Float {
		return v.Number() > other.Number()
	}
	return v.Int > other.Int || v.Text > other.Text
}

// Rows returns each group as a row that begins with Columns.
func (f *Fold) Rows() (rows [][]Value) {
	for _, key := range f.Keys() {
		g := f.Group(key)
		rows = append(rows, append(slices.Clone(g.By), g.Value, g.At))
	}
	return rows
}

// Describe words what a group's key stands for, such as "sum of amount for gold".
func (e *Expect) Describe(key string) string {
	text := map[Op]string{
		Sum: "sum of " + e.Of.Name, Count: "count", Max: "highest " + e.Of.Name, Latest: "latest " + e.Of.Name,
	}[e.Op]
	joiner := " for "
	for i, value := range strings.Split(key, "\x00")[:len(e.By)] {
		text += joiner + e.By[i].Name + " " + value
		joiner = " and "
	}
	if e.Within > 0 {
		text += " in the last " + e.Within.String()
	}
	return text
}
