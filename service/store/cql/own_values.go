package cql

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"gopkg.in/inf.v0"

	"grind/service/custom"
	"grind/units"
)

// timestampMarker is the server's name for the value of USING TIMESTAMP, which is in microseconds.
const timestampMarker = "[timestamp]"

// nativeType is a CQL type that a value can be converted to, by way of a kind.
type nativeType struct {
	name  string
	kind  custom.Kind
	bytes int // of a whole number
}

func nativeOf(t gocql.Type) nativeType {
	switch t {
	case gocql.TypeVarchar, gocql.TypeText:
		return nativeType{"text", custom.Text, 0}
	case gocql.TypeAscii:
		return nativeType{"ascii", custom.Text, 0}
	case gocql.TypeBigInt:
		return nativeType{"bigint", custom.Int, 8}
	case gocql.TypeCounter:
		return nativeType{"counter", custom.Int, 8}
	case gocql.TypeInt:
		return nativeType{"int", custom.Int, 4}
	case gocql.TypeSmallInt:
		return nativeType{"smallint", custom.Int, 2}
	case gocql.TypeTinyInt:
		return nativeType{"tinyint", custom.Int, 1}
	case gocql.TypeVarint:
		return nativeType{"varint", custom.Int, 0}
	case gocql.TypeFloat:
		return nativeType{"float", custom.Float, 0}
	case gocql.TypeDouble:
		return nativeType{"double", custom.Float, 0}
	case gocql.TypeDecimal:
		return nativeType{"decimal", custom.Float, 0}
	case gocql.TypeBoolean:
		return nativeType{"boolean", custom.Bool, 1}
	case gocql.TypeTimestamp:
		return nativeType{"timestamp", custom.Time, 8}
	case gocql.TypeDate:
		return nativeType{"date", custom.Time, 0}
	case gocql.TypeUUID:
		return nativeType{"uuid", custom.UUID, 0}
	case gocql.TypeTimeUUID:
		return nativeType{"timeuuid", custom.UUID, 0}
	case gocql.TypeBlob:
		return nativeType{"blob", custom.Bytes, 0}
	}
	return nativeType{}
}

func typeName(info gocql.TypeInfo) string {
	if collection, is := info.(gocql.CollectionType); is && collection.Key == nil {
		return "a collection of " + typeName(collection.Elem)
	}
	return cmp.Or(nativeOf(info.Type()).name, "a type that grind cannot convert to")
}

// encode converts a value to a column's type, as the protocol writes it.
func encode(column gocql.ColumnInfo, v custom.Value) ([]byte, error) {
	if v.Kind == custom.Time && column.Name == timestampMarker {
		v = custom.IntOf(stamp(units.Time(v.Int)))
	}
	return encodeAs(column.TypeInfo, v)
}

func encodeAs(info gocql.TypeInfo, v custom.Value) ([]byte, error) {
	if v.Kind <= custom.Null {
		return nil, nil
	}
	// a list or a set, of this one value
	if collection, is := info.(gocql.CollectionType); is && collection.Key == nil {
		element, err := encodeAs(collection.Elem, v)
		return append(binary.BigEndian.AppendUint32([]byte{0, 0, 0, 1}, uint32(len(element))), element...), err
	}
	native := nativeOf(info.Type())
	if native.name == "" {
		return nil, errors.New("bind its parts one by one, as in {:key : :value} or (:a, :b)")
	}
	to, err := v.As(native.kind)
	switch t := info.Type(); {
	case err != nil:
		return nil, err
	case t == gocql.TypeTimeUUID && v.Kind == custom.EventID:
		return new(v.TimeUUID())[:], nil
	case t == gocql.TypeTimeUUID && to.UUID().Version() != 1:
		return nil, fmt.Errorf("%s has no time in it", v.Kind)
	case native.bytes > 0:
		if shift := 64 - 8*native.bytes; to.Int<<shift>>shift != to.Int {
			return nil, fmt.Errorf("%d is too large for it", to.Int)
		}
		return binary.BigEndian.AppendUint64(nil, uint64(to.Int))[8-native.bytes:], nil
	case t == gocql.TypeDecimal:
		exact, _ := new(inf.Dec).SetString(v.String()) // it has just been read as a number
		return gocql.Marshal(info, exact)
	case t == gocql.TypeFloat:
		return gocql.Marshal(info, float32(to.Float))
	case t == gocql.TypeDouble:
		return gocql.Marshal(info, to.Float)
	case t == gocql.TypeVarint || t == gocql.TypeDate:
		return gocql.Marshal(info, to.Int)
	}
	return append([]byte{}, to.Text...), nil
}

// cell takes one column of a row. It counts the bytes of all, and decodes those that are wanted.
type cell struct {
	into  *custom.Value
	bytes *int64
}

func (c *cell) UnmarshalCQL(info gocql.TypeInfo, data []byte) (err error) {
	*c.bytes += int64(len(data))
	if c.into != nil {
		*c.into, err = decodeCell(info, data)
	}
	return err
}

func decodeCell(info gocql.TypeInfo, data []byte) (v custom.Value, err error) {
	native := nativeOf(info.Type())
	v.Kind = native.kind
	switch {
	case data == nil || len(data) == 0 && v.Kind != custom.Text && v.Kind != custom.Bytes:
		v.Kind = custom.Null
	case native.name == "":
		err = errors.New("a column that is needed is a collection, or of a type that grind cannot read: " +
			"keep a row for each value")
	case native.bytes > 0 || native.name == "varint":
		v.Int = int64(int8(data[0]))
		if len(data) > 8 {
			err = fmt.Errorf("%s is beyond 64 bits", new(big.Int).SetBytes(data))
		}
		for _, b := range data[1:] {
			v.Int = v.Int<<8 | int64(b)
		}
	case native.name == "date":
		v.Int = (int64(binary.BigEndian.Uint32(data)) - 1<<31) * int64(units.Day)
	case native.name == "double":
		v.Float = math.Float64frombits(binary.BigEndian.Uint64(data))
	case native.name == "float": // by its digits, so that 0.1 comes back as 0.1
		v.Float, _ = strconv.ParseFloat(
			strconv.FormatFloat(float64(math.Float32frombits(binary.BigEndian.Uint32(data))), 'g', -1, 32), 64,
		)
	case native.name == "decimal":
		var exact inf.Dec
		err = gocql.Unmarshal(info, data, &exact)
		if err == nil {
			v, err = custom.ParseNumber(exact.String())
		}
	default:
		v.Text = string(data)
	}
	return v, err
}

// literal shows a value as the column would hold it.
func literal(column gocql.ColumnInfo, v custom.Value) string {
	if data, err := encode(column, v); err == nil && v.Kind != custom.Absent &&
		nativeOf(column.TypeInfo.Type()).name != "" {
		v, _ = decodeCell(column.TypeInfo, data) // which has just been encoded
	}
	text := v.String()
	if len(text) > 60 {
		text = fmt.Sprintf("%.40s… (%d bytes)", text, len(v.Text))
	}
	if v.Kind == custom.Text || v.Kind == custom.Time {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}
