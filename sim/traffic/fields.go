package traffic

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"grind/input"
	"grind/service/custom"
	"grind/units"
)

const maxFields, maxZipfRange, maxPayload, maxNumber = 64, 1_000_000, 1 << 20, 1e12

// FieldSpec says what a field of a user's own events holds. It has one of OneOf, Int, Float, Text, Bytes and Type.
type FieldSpec struct {
	OneOf *custom.Node `yaml:"one_of" json:"one_of,omitempty"`
	Int   []int64      `yaml:"int" json:"int,omitempty"`     // the least and the most
	Float []float64    `yaml:"float" json:"float,omitempty"` // the same, in hundredths
	Text  Sizes        `yaml:"text" json:"text,omitempty"`
	Bytes Sizes        `yaml:"bytes" json:"bytes,omitempty"`
	// Type is all that a column of an event file needs.
	Type string `yaml:"type" json:"type,omitempty"`

	Weights []float64 `yaml:"weights" json:"weights,omitempty"` // one for each of OneOf
	// Zipf weighs the nth of OneOf, or of Int's range, by 1/n to this power.
	Zipf float64 `yaml:"zipf" json:"zipf,omitempty"`
	// Prefix makes Int's number into a name.
	Prefix string `yaml:"prefix" json:"prefix,omitempty"`
}

// Sizes is one in bytes, or the least and the most.
type Sizes []units.Count

// UnmarshalYAML takes a count, or a list of them.
func (s *Sizes) UnmarshalYAML(from *yaml.Node) error {
	var n custom.Node
	err := n.UnmarshalYAML(from)
	*s = make(Sizes, len(n.Each()))
	for i := 0; i < len(*s) && err == nil; i++ {
		err = (*s)[i].UnmarshalText([]byte(n.Each()[i].String()))
	}
	return err
}

func typeNames() map[string]custom.Kind {
	return map[string]custom.Kind{
		"text": custom.Text, "int": custom.Int, "float": custom.Float, "bool": custom.Bool, "time": custom.Time,
	}
}

func (f FieldSpec) field(name string) custom.Field {
	field := custom.Field{Name: name, Kind: typeNames()[f.Type]}
	switch {
	case f.OneOf != nil:
		for _, choice := range f.OneOf.Each() {
			switch kind := choice.Value.Kind; {
			case field.Kind == custom.Absent || field.Kind == custom.Int && kind == custom.Float:
				field.Kind = kind
			case field.Kind != kind && (field.Kind != custom.Float || kind != custom.Int):
				field.Kind = custom.Text
			}
		}
		for _, choice := range f.OneOf.Each() {
			value, _ := choice.Value.As(field.Kind) // which was chosen so that all can be
			field.Choices = append(field.Choices, value)
		}
	case f.Text != nil || f.Prefix != "":
		field.Kind = custom.Text
	case f.Int != nil:
		field.Kind = custom.Int
	case f.Float != nil:
		field.Kind = custom.Float
	case f.Bytes != nil:
		field.Kind = custom.Bytes
	}
	return field
}

// OwnFields returns those that a user's design sees, by name. If the config has none, they are XP's.
func (c Config) OwnFields() (fields []custom.Field) {
	if len(c.Fields) == 0 {
		return []custom.Field{{Name: "amount", Kind: custom.Int}, {Name: "mini", Kind: custom.Text}}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		fields = append(fields, c.Fields[name].field(name))
	}
	return fields
}

var fieldName = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)

// CheckFields calls invalid for each field that cannot be used. With fromFile, a field need only have a type.
func (c Config) CheckFields(fromFile bool, invalid func(key, reason string)) {
	if len(c.Fields) > maxFields {
		invalid("fields", fmt.Sprintf("may be at most %d", maxFields))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		if !fieldName.MatchString(name) || slices.Contains(custom.Reserved(), name) {
			invalid("fields."+name,
				"needs a name of letters, digits and _ that is not one of "+strings.Join(custom.Reserved(), ", "))
		} else if reason := c.Fields[name].whyInvalid(fromFile); reason != "" {
			invalid("fields."+name, reason)
		}
	}
}

func isRange[N int64 | float64](bounds []N) bool {
	return bounds == nil ||
		len(bounds) == 2 && bounds[0] <= bounds[1] && bounds[0] >= -maxNumber && bounds[1] <= maxNumber
}

// whyInvalid returns "" for a field that can be used.
func (f FieldSpec) whyInvalid(fromFile bool) string {
	kinds := 0
	for _, set := range []bool{
		f.OneOf != nil, f.Int != nil, f.Float != nil, f.Text != nil, f.Bytes != nil, f.Type != "",
	} {
		if set {
			kinds++
		}
	}
	switch {
	case kinds != 1:
		return "needs one of one_of, int, float, text and bytes, as in {int: [1, 1000], zipf: 1}; or, " +
			"for an event file, a type"
	case f.Type != "" && typeNames()[f.Type] == custom.Absent:
		return fmt.Sprintf("cannot have the type %q: %s", f.Type,
			input.Suggest(f.Type, slices.Sorted(maps.Keys(typeNames()))))
	case f.Type != "" && !fromFile:
		return "has only a type, which is for an event file: name one with events, or say how to make its values"
	}
	return cmp.Or(f.whyValuesInvalid(), f.whyChoiceInvalid())
}

// whyValuesInvalid checks what the field's values may be.
func (f FieldSpec) whyValuesInvalid() string {
	choices := f.OneOf.Each()
	sizes := slices.Concat(f.Text, f.Bytes)
	switch {
	case f.OneOf != nil && (len(choices) == 0 || slices.ContainsFunc(choices, func(n *custom.Node) bool {
		return n.Shape != custom.Scalar || n.Value.Kind == custom.Null || strings.Contains(n.Value.Text, "\x00")
	})):
		return "one_of must list one or more plain values"
	case !isRange(f.Int) || !isRange(f.Float):
		return "must have the least and the most, such as [1, 100], within ±10^12"
	case (f.Text != nil || f.Bytes != nil) &&
		(len(sizes) == 0 || len(sizes) > 2 || !slices.IsSorted(sizes) || slices.Max(sizes) > maxPayload):
		return "must have a size in bytes, or the least and the most, up to 1 MiB"
	}
	return ""
}

// whyChoiceInvalid checks the keys that say how a value is chosen and spelled.
func (f FieldSpec) whyChoiceInvalid() string {
	switch {
	case f.Weights != nil && (len(f.Weights) != len(f.OneOf.Each()) || f.Zipf != 0 || !areWeights(f.Weights)):
		return "weights must be one number for each of one_of, none below 0, and cannot go with zipf"
	case f.Zipf != 0 &&
		(!(f.Zipf > 0 && f.Zipf <= 10) || f.OneOf == nil && (f.Int == nil || f.Int[1]-f.Int[0] >= maxZipfRange)):
		return "zipf must be a power above 0 and up to 10, beside one_of or an int range of up to 1M values"
	case f.Prefix != "" && f.Int == nil:
		return "prefix goes with int"
	}
	return ""
}

func areWeights(weights []float64) bool {
	return len(weights) > 0 && slices.Min(weights) >= 0 && slices.Max(weights) > 0 &&
		slices.Max(weights) < math.MaxFloat32
}
