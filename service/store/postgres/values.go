package postgres

import (
	"encoding/binary"
	"math"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"grind/units"
)

// values is a list in PostgreSQL's binary format, each after its length. That is how COPY takes a row and how an array
// holds its elements, so a row is encoded by one function whether it is loaded or sent as arguments.
type values []byte

func (v values) length(n int) values { return binary.BigEndian.AppendUint32(v, uint32(n)) }

func (v values) text(s string) values   { return append(v.length(len(s)), s...) }
func (v values) bytes(b []byte) values  { return append(v.length(len(b)), b...) }
func (v values) id(id uuid.UUID) values { return v.bytes(id[:]) }
func (v values) int(n int64) values     { return binary.BigEndian.AppendUint64(v.length(8), uint64(n)) }
func (v values) float(x float64) values { return v.int(int64(math.Float64bits(x))) }

func (v values) real(x float32) values {
	return binary.BigEndian.AppendUint32(v.length(4), math.Float32bits(x))
}

func (v values) bool(truth bool) values {
	if truth {
		return append(v.length(1), 1)
	}
	return append(v.length(1), 0)
}

// jsonbVersion comes before the text of a jsonb.
const jsonbVersion = 1

func (v values) jsonb(text []byte) values {
	return append(append(v.length(1+len(text)), jsonbVersion), text...)
}

// A timestamp is microseconds since 2000, and its extremes are -infinity and infinity. Those stand for any time
// outside the server's range, which runs from 4713 BC to AD 294276.
const (
	year2000     units.Time = 946_684_800_000
	earliestTime units.Time = -210_866_803_200_000
	latestTime   units.Time = 9_224_318_015_999_999
)

func (v values) time(t units.Time) values {
	switch {
	case t < earliestTime:
		return v.int(math.MinInt64)
	case t > latestTime:
		return v.int(math.MaxInt64)
	}
	return v.int(int64(t-year2000) * 1000)
}

// arrayHeaderBytes is the size of five numbers: dimensions, whether there are nulls, type, length and first index.
const arrayHeaderBytes = 20

// array appends one that has one dimension.
func array[Element any](v values, typeOID int, elements []Element, add func(values, Element) values) values {
	start := len(v)
	v = v.length(0).length(1).length(0).length(typeOID).length(len(elements)).length(1)
	for _, element := range elements {
		v = add(v, element)
	}
	binary.BigEndian.PutUint32(v[start:], uint32(len(v)-start-4))
	return v
}

func (v values) texts(all []string) values  { return array(v, pgtype.TextOID, all, values.text) }
func (v values) ints(all []int64) values    { return array(v, pgtype.Int8OID, all, values.int) }
func (v values) ids(all []uuid.UUID) values { return array(v, pgtype.UUIDOID, all, values.id) }

// split returns each value without its length.
func (v values) split() row {
	const usualCount = 6
	each := make(row, 0, usualCount)
	for len(v) > 0 {
		end := 4 + binary.BigEndian.Uint32(v)
		each = append(each, v[4:end])
		v = v[end:]
	}
	return each
}

// row is the values of a row that have yet to be read. Each method takes the next, which must not be null.
type row [][]byte

// bytes lends a value until the next row.
func (r *row) bytes() []byte {
	value := (*r)[0]
	*r = (*r)[1:]
	return value
}

func (r *row) text() string   { return string(r.bytes()) }
func (r *row) id() uuid.UUID  { return uuid.UUID(r.bytes()) }
func (r *row) int() int64     { return int64(binary.BigEndian.Uint64(r.bytes())) }
func (r *row) float() float64 { return math.Float64frombits(uint64(r.int())) }
func (r *row) real() float32  { return math.Float32frombits(binary.BigEndian.Uint32(r.bytes())) }
func (r *row) bool() bool     { return r.bytes()[0] == 1 }
func (r *row) jsonb() []byte  { return r.bytes()[1:] }

func (r *row) time() units.Time {
	switch microseconds := r.int(); microseconds {
	case math.MinInt64:
		return units.Beginning
	case math.MaxInt64:
		return units.Forever
	default:
		return year2000 + units.Time(microseconds/1000)
	}
}

// array returns the elements of one that has one dimension. An empty one has none, and so a shorter header.
func (r *row) array() row {
	value := r.bytes()
	return values(value[min(arrayHeaderBytes, len(value)):]).split()
}
