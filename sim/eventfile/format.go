package eventfile

import (
	"strconv"
	"strings"

	"grind/sim/traffic"
)

// Format is what one domain's event files hold.
type Format struct {
	// Columns are in the order in which they are written. There is one each of the kinds EventID, Player, OccurredAt
	// and DeliveredAt. The others hold the event's own values: either a Label and an Amount, or any number of packed
	// ones.
	Columns []Column
	// Complete, if it is set, is given the packed values of each line. It refuses those that cannot go together, and
	// may fill in an empty one.
	Complete func(values []string) error
	// WithoutHeader names the columns of a CSV file that has no header. If it is nil, such a file is refused.
	WithoutHeader []string
	// TimeLayout is how times are written. The default is RFC 3339, with no more digits than are needed.
	TimeLayout string
}

// Column is one column of a CSV file, or one key of JSON Lines.
type Column struct {
	Name string
	// Aliases are other headings that mean the same.
	Aliases []string
	Kind    Kind
	Need    Need
	// Default stands in for a value that is absent or empty, unless the column is Required.
	Default string
	// Least and Most bound a number, or Most the characters of a Text or the names of a NameSet, unless both are 0.
	Least, Most int64
}

// Kind is how a column's values are read.
type Kind int

// The values of Kind.
const (
	EventID Kind = iota
	Player
	OccurredAt
	DeliveredAt
	// Label is a name that becomes the event's Mini, and Amount a whole number that becomes its Amount.
	Label
	Amount

	// The values of the other kinds are packed into the event's Mini, and Unpack takes them out.

	Name
	// NameSet is some names in any order, as in "a+b", "{a,b}" or a JSON array.
	NameSet
	Text
	Whole
	Fraction
	Time
	Bool
)

func (k Kind) isPacked() bool { return k >= Name }

func (k Kind) isTime() bool { return k == OccurredAt || k == DeliveredAt || k == Time }

// Need says what happens when a file lacks a column.
type Need int

// The values of Need.
const (
	Required Need = iota
	// An Optional column can change an answer. So its absence is noted, and a heading that looks like a slip for it
	// is refused.
	Optional
	// An Incidental column is only stored and read back.
	Incidental
)

// Names returns the columns' names.
func (f Format) Names() (names []string) {
	for _, c := range f.Columns {
		names = append(names, c.Name)
	}
	return names
}

// Around returns a format with the usual four columns round an event's own.
func Around(own ...Column) Format {
	columns := []Column{{Name: "event_id", Kind: EventID, Need: Optional}, {Name: "player", Kind: Player}}
	columns = append(columns, own...)
	return Format{Columns: append(columns,
		Column{Name: "occurred_at", Kind: OccurredAt},
		Column{Name: "delivered_at", Kind: DeliveredAt, Need: Optional},
	)}
}

// nameSeparator is between the names of a NameSet. No name holds a control character.
const nameSeparator = "\x1f"

// JoinNames makes the value of a NameSet, for writing.
func JoinNames(names []string) string { return strings.Join(names, nameSeparator) }

func splitNames(value string) []string {
	if value == "" {
		return nil
	}
	return strings.Split(value, nameSeparator)
}

// Values is the packed values of an event that was read from a file. Each method takes the next, in the order of the
// format's columns. None can fail, since every value was checked as it was read.
type Values struct{ rest string }

// Unpack returns an event's values.
func Unpack(event *traffic.Event) Values { return Values{event.Mini} }

// Text takes the next value as it was packed.
func (v *Values) Text() (text string) {
	text, v.rest, _ = strings.Cut(v.rest, traffic.PackedSeparator)
	return text
}

// Names takes the next value as a sorted set, which is nil if it is empty.
func (v *Values) Names() []string { return splitNames(v.Text()) }

// Whole takes the next value as a whole number.
func (v *Values) Whole() int64 {
	n, _ := strconv.ParseInt(v.Text(), 10, 64)
	return n
}

// Fraction takes the next value as a number.
func (v *Values) Fraction() float64 {
	x, _ := strconv.ParseFloat(v.Text(), 64)
	return x
}
