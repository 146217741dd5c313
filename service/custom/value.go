package custom

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"

	"grind/units"
)

// Kind is a value's type.
type Kind uint8

// The values of Kind.
const (
	Absent Kind = iota // a column that a row does not have; or, to show in place of a value, the name in Text
	Null
	Int
	Float
	Text
	Bool     // in Int
	Time     // in Int
	Bytes    // in Text
	UUID     // its 16 bytes in Text
	ObjectID // MongoDB's, as hexadecimal digits in Text
	// A Player is text, and an EventID a UUID with its event's time in Int. Each can also be a number or a UUID.
	Player
	EventID
	// A bucket has its start in Int.
	Hour
	Day
	Week
	Month
)

func (k Kind) String() string {
	return [...]string{"absent", "null", "a whole number", "a number", "text", "true or false", "a time", "bytes",
		"a UUID", "an ObjectId",
		"a player", "an id", "an hour", "a day", "a week", "a month"}[k]
}

// IsBucket reports whether the kind is a stretch of time.
func (k Kind) IsBucket() bool { return k >= Hour }

// Value is a parameter or a cell.
type Value struct {
	Kind  Kind
	Int   int64
	Float float64
	Text  string
}

// IntOf makes a value.
func IntOf(n int64) Value { return Value{Kind: Int, Int: n} }

// FloatOf makes a value.
func FloatOf(x float64) Value { return Value{Kind: Float, Float: x} }

// ParseNumber reads a number in decimal. A whole one that fits in 64 bits is exact however it is written, as in 12.00
// or 9.007199254740993e15.
func ParseNumber(text string) (Value, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return IntOf(n), nil
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || x != math.Trunc(x) || math.Abs(x) >= math.MaxInt64 {
		return FloatOf(x), err
	}
	if math.Abs(x) < exactInFloat {
		return IntOf(int64(x)), nil
	}
	if exact, read := new(big.Rat).SetString(text); read && exact.IsInt() && exact.Num().IsInt64() {
		return IntOf(exact.Num().Int64()), nil
	}
	return FloatOf(x), nil
}

// exactInFloat is the size below which a float64 holds every whole number.
const exactInFloat = 1 << 53

// TextOf makes a value.
func TextOf(text string) Value { return Value{Kind: Text, Text: text} }

// TimeOf makes a value.
func TimeOf(t units.Time) Value { return Value{Kind: Time, Int: int64(t)} }

// BoolOf makes a value.
func BoolOf(truth bool) Value {
	if truth {
		return Value{Kind: Bool, Int: 1}
	}
	return Value{Kind: Bool}
}

// BucketOf returns the bucket of a kind that holds t. Weeks begin on Monday, and all are in UTC.
func BucketOf(kind Kind, t units.Time) Value {
	if kind == Month {
		year, month, _ := t.UTC().Date()
		return Value{Kind: kind, Int: time.Date(year, month, 1, 0, 0, 0, 0, time.UTC).UnixMilli()}
	}
	return Value{
		Kind: kind, Int: int64(t.Floor([...]units.Duration{Hour: units.Hour, Day: units.Day, Week: units.Week}[kind])),
	}
}

func (v Value) isFinite() bool { return !math.IsNaN(v.Float) && !math.IsInf(v.Float, 0) }

// String is the value as text. A bucket's sorts as its time does.
func (v Value) String() string {
	switch at := units.Time(v.Int); v.Kind {
	case Text, Player, ObjectID, Absent:
		return v.Text
	case Int:
		return strconv.FormatInt(v.Int, 10)
	case Float:
		return strconv.FormatFloat(v.Float, 'f', -1, 64)
	case Bool:
		return strconv.FormatBool(v.Int == 1)
	case Time:
		return at.UTC().Format("2006-01-02T15:04:05.000Z")
	case Bytes:
		return base64.StdEncoding.EncodeToString([]byte(v.Text))
	case UUID, EventID:
		return v.UUID().String()
	case Hour, Day, Month:
		return at.UTC().Format([...]string{Hour: "2006-01-02T15", Day: "2006-01-02", Month: "2006-01"}[v.Kind])
	case Week:
		year, week := at.UTC().ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	}
	return "null"
}

// Canonical gives one spelling to what stores spell in several ways. A UUID column gives back 0a1b… for the text 0A1B….
func (v Value) Canonical() Value {
	const shortestUUID, longestUUID = 32, 45
	switch {
	case v.Kind == Float && v.Float == 0:
		return FloatOf(0) // without its sign
	case v.Kind != Text || len(v.Text) < shortestUUID || len(v.Text) > longestUUID:
		return v
	}
	if id, err := uuid.Parse(v.Text); err == nil {
		return TextOf(id.String())
	}
	return v
}

// AppendJSON writes numbers, truth and null as they are, and all else as text.
func (v Value) AppendJSON(b []byte) []byte {
	switch v.Kind {
	case Null, Int, Float, Bool:
		return append(b, v.String()...)
	}
	quoted, _ := json.Marshal(v.String()) // text always can be
	return append(b, quoted...)
}

// UUID is an id itself, or one that stands for a player.
func (v Value) UUID() (id uuid.UUID) {
	if v.Kind != Player {
		copy(id[:], v.Text)
		return id
	}
	if parsed, _ := uuid.Parse(v.Text); parsed != uuid.Nil {
		return parsed
	}
	id = xxh3.HashString128(v.Text).Bytes()
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return id
}

// TimeUUID is a version 1 UUID with an event's time, and so sorts as events happened.
func (v Value) TimeUUID() (id uuid.UUID) {
	const gregorianToUnix = 0x01b21dd213814000 // in tenths of a microsecond
	ticks := uint64(v.Int*10_000 + gregorianToUnix)
	binary.BigEndian.PutUint64(id[:], ticks<<32|ticks>>32&0xffff<<16|0x1000|ticks>>48)
	binary.BigEndian.PutUint64(id[8:], xxh3.HashString(v.Text)>>2|1<<63)
	return id
}

// whole returns the value as a whole number, if it can be one.
func (v Value) whole() (int64, bool) {
	switch v.Kind {
	case Int, Time:
		return v.Int, true
	case Float:
		return int64(v.Float), v.Float == math.Trunc(v.Float) && math.Abs(v.Float) < math.MaxInt64
	case Text:
		n, err := ParseNumber(v.Text)
		return n.Int, err == nil && n.Kind == Int
	case Player:
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return n, true
		}
		return int64(xxh3.HashString(v.Text) >> 11), true // few enough bits for JavaScript
	case EventID: // like a Snowflake id: the time, and then 20 bits of the event's own
		return v.Int<<20 | int64(xxh3.HashString(v.Text)>>44), true
	case Hour, Day, Week, Month: // the digits of its text, such as 202601
		n := int64(0)
		for _, r := range v.String() {
			if r >= '0' && r <= '9' {
				n = 10*n + int64(r-'0')
			}
		}
		return n, true
	}
	return 0, false
}

// asField is As for what a store gives back. One that has no type for bytes was sent them in base64.
func (v Value) asField(f Field) (Value, error) {
	if v.Kind == Text && f.Kind == Bytes {
		if decoded, err := base64.StdEncoding.DecodeString(v.Text); err == nil {
			v.Text = string(decoded)
		}
	}
	return v.As(f.Kind)
}

// As converts a value to Int, Float, Text, Bool, Time, Bytes or UUID. Null stays null.
func (v Value) As(kind Kind) (Value, error) {
	if v.Kind == kind || v.Kind <= Null {
		return v, nil
	}
	var err error
	to, can := Value{Kind: kind}, false
	switch isText := v.Kind == Text; kind {
	case Int:
		to.Int, can = v.whole()
	case Float:
		to.Float, can = float64(v.Int), v.Kind == Int
		if isText {
			to.Float, err = strconv.ParseFloat(v.Text, 64)
			can = to.isFinite()
		}
	case Text:
		to.Text, can = v.String(), true
	case Bool:
		to = BoolOf(v.Text == "true")
		can = isText && (v.Text == "true" || v.Text == "false")
	case Time:
		to.Int, can = v.Int, v.Kind == Int || v.Kind.IsBucket()
		if isText {
			can = true
			err = (*units.Time)(&to.Int).UnmarshalText([]byte(v.Text))
		}
	case Bytes:
		to.Text = v.Text
		can = slices.Contains([]Kind{Text, UUID, Player, EventID}, v.Kind)
	case UUID:
		id := v.UUID()
		can = v.Kind == Player || v.Kind == EventID
		if isText {
			id, err = uuid.Parse(v.Text)
			can = true
		}
		to.Text = string(id[:])
	}
	if !can || err != nil {
		return v, fmt.Errorf("%.60q is %s, and cannot be %s", v, v.Kind, kind)
	}
	return to, nil
}
