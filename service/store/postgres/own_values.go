package postgres

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/tidwall/gjson"

	"grind/service/custom"
	"grind/units"
)

// sqlType is how the values of a user's own design are written and read, as text, for one of the server's types.
type sqlType struct {
	name string
	kind custom.Kind
	// bytes is the size of a type that has a fixed one.
	bytes int64
}

// typeOf takes any type that it does not know, such as an enum, for text. The server then converts it.
func typeOf(oid uint32) sqlType {
	switch oid {
	case pgtype.Int2OID:
		return sqlType{"smallint", custom.Int, 2}
	case pgtype.Int4OID:
		return sqlType{"integer", custom.Int, 4}
	case pgtype.Int8OID:
		return sqlType{"bigint", custom.Int, 8}
	case pgtype.Float4OID:
		return sqlType{"real", custom.Float, 4}
	case pgtype.Float8OID:
		return sqlType{"double precision", custom.Float, 8}
	case pgtype.NumericOID:
		return sqlType{"numeric", custom.Float, 0}
	case pgtype.BoolOID:
		return sqlType{"boolean", custom.Bool, 1}
	case pgtype.TimestamptzOID, pgtype.TimestampOID:
		return sqlType{"timestamp", custom.Time, 8}
	case pgtype.DateOID:
		return sqlType{"date", custom.Time, 4}
	case pgtype.UUIDOID:
		return sqlType{"uuid", custom.UUID, 16}
	case pgtype.ByteaOID:
		return sqlType{"bytea", custom.Bytes, 0}
	case pgtype.JSONOID, pgtype.JSONBOID:
		return sqlType{"json", custom.Text, 0}
	case pgtype.BPCharOID:
		return sqlType{"char", custom.Text, 0}
	}
	return sqlType{"text", custom.Text, 0}
}

func (t sqlType) sizeOf(text []byte) int64 {
	switch {
	case text != nil && t.bytes > 0:
		return t.bytes
	case text != nil && t.kind == custom.Bytes:
		return int64(len(text)-len(`\x`)) / 2
	}
	return int64(len(text))
}

func timestamp(t units.Time) string { return custom.TimeOf(t).String() }

// encode returns nil for a null.
func (t sqlType) encode(v custom.Value) ([]byte, error) {
	switch {
	case v.Kind <= custom.Null:
		return nil, nil
	case t.name == "json":
		return v.AppendJSON(nil), nil
	}
	to, err := v.As(t.kind)
	switch shift := 64 - 8*t.bytes; {
	case err != nil:
		return nil, err
	case t.kind == custom.Int && to.Int<<shift>>shift != to.Int:
		return nil, fmt.Errorf("%d is too large", to.Int)
	case t.kind == custom.Bytes:
		return hex.AppendEncode([]byte(`\x`), []byte(to.Text)), nil
	case t.kind == custom.Float: // by its own digits, which may be more than a float has
		to = v
	}
	return append([]byte{}, to.String()...), nil
}

func (t sqlType) decode(data []byte) (custom.Value, error) {
	text := string(data)
	switch {
	case data == nil:
		return custom.Value{Kind: custom.Null}, nil
	case t.kind == custom.Int || t.name == "numeric":
		return custom.ParseNumber(text)
	case t.kind == custom.Float:
		x, err := strconv.ParseFloat(text, 64)
		return custom.FloatOf(x), err
	case t.kind == custom.Bool:
		return custom.BoolOf(text == "t"), nil
	case t.kind == custom.Time:
		return decodeTime(text)
	case t.kind == custom.Bytes:
		decoded, err := hex.DecodeString(strings.TrimPrefix(text, `\x`))
		return custom.Value{Kind: custom.Bytes, Text: string(decoded)}, err
	case t.name == "json":
		return decodeJSON(text)
	case t.name == "char": // which is padded
		return custom.TextOf(strings.TrimRight(text, " ")), nil
	}
	return custom.TextOf(text).As(t.kind)
}

// decodeTime reads a date or a timestamp, which the session has in UTC.
func decodeTime(text string) (custom.Value, error) {
	layout := time.DateTime
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	at, err := time.Parse(layout, strings.TrimSuffix(text, "+00"))
	if err != nil {
		return custom.Value{}, fmt.Errorf("%s is not a time in the years 1 to 9999", text)
	}
	return custom.TimeOf(units.TimeOf(at)), nil
}

// decodeJSON leaves an object or a list as text.
func decodeJSON(text string) (custom.Value, error) {
	switch parsed := gjson.Parse(text); parsed.Type {
	case gjson.Null:
		return custom.Value{Kind: custom.Null}, nil
	case gjson.Number:
		return custom.ParseNumber(parsed.Raw)
	case gjson.True, gjson.False:
		return custom.BoolOf(parsed.Bool()), nil
	default:
		return custom.TextOf(parsed.String()), nil
	}
}

// literal returns a value as a statement would have it.
func (t sqlType) literal(v custom.Value) string {
	text, _ := t.encode(v) // Prepare has tried the extremes
	if text == nil {
		return "NULL"
	}
	return "'" + strings.ReplaceAll(string(text), "'", "''") + "'"
}

// show returns a value for a person to read.
func (t sqlType) show(v custom.Value) string {
	const longest = 60
	literal := t.literal(v)
	switch {
	case v.Kind == custom.Absent:
		return v.Text
	case len(literal) > longest:
		return fmt.Sprintf("%.40s…' (%d bytes)", literal, len(v.Text))
	case t.kind == custom.Int || t.kind == custom.Float || t.kind == custom.Bool:
		return strings.Trim(literal, "'")
	}
	return literal
}
