package traffic

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"grind/service/custom"
)

// PackedSeparator is between the values of a file's packed columns, which travel as text in an event's Mini.
const PackedSeparator = "\x00"

// Own is a Source whose events have a user's own fields.
type Own struct {
	Source
	Fields   []custom.Field
	makers   []fieldMaker
	isPacked bool
}

type fieldMaker struct {
	FieldSpec
	field  *custom.Field
	seed   uint64    // of its own, so that adding a field changes no other
	picker *weighted // nil if all are as likely
}

// NewOwn takes a config that has passed CheckFields, and its generator or else a file that was read with its fields.
func NewOwn(source Source, config Config, seed uint64) *Own {
	_, generated := AsShare(source).Source.(*Generator)
	o := &Own{Source: source, Fields: config.OwnFields(), isPacked: !generated && len(config.Fields) > 0}
	for i := 0; i < len(config.Fields) && generated; i++ {
		m := fieldMaker{
			FieldSpec: config.Fields[o.Fields[i].Name], field: &o.Fields[i],
			seed: xxh3.HashStringSeed(o.Fields[i].Name, seed),
		}
		if m.Weights != nil {
			m.picker = newWeighted(m.Weights...)
		} else if m.Zipf > 0 {
			m.picker = newZipfOf(int(m.choices()), m.Zipf)
		}
		o.makers = append(o.makers, m)
	}
	return o
}

// Event returns an event with the values of the user's fields.
func (o *Own) Event(event *Event) *custom.Event {
	own := &custom.Event{ID: event.ID, Time: event.Time, Values: make([]custom.Value, len(o.Fields))}
	switch {
	case o.isPacked:
		for i, text := range strings.Split(event.Mini, PackedSeparator) {
			own.Values[i] = unpackValue(text, o.Fields[i].Kind)
		}
	case o.makers == nil:
		own.Values[0] = custom.IntOf(event.Amount)
		own.Values[1] = custom.TextOf(event.Mini)
	}
	for i := range o.makers {
		d := eventDice(o.makers[i].seed, forDetails, event)
		own.Values[i] = o.makers[i].make(&d)
	}
	return own
}

// unpackValue takes a text that was checked as it was read. A file has bytes in base64; any other text stands for
// itself.
func unpackValue(text string, kind custom.Kind) custom.Value {
	if kind == custom.Bytes {
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
	}
	value, _ := custom.TextOf(text).As(kind)
	return value
}

func (m *fieldMaker) choices() int64 {
	if m.Int != nil {
		return m.Int[1] - m.Int[0] + 1
	}
	return int64(len(m.field.Choices))
}

// among is uniform in [0, n), for n far smaller than 2^64.
func (d *dice) among(n int64) int64 { return int64(d.pcg.Uint64() % uint64(n)) }

func (m *fieldMaker) make(d *dice) custom.Value {
	size := func(s Sizes) int { return int(s[0]) + d.below(int(s[len(s)-1]-s[0])+1) }
	switch {
	case m.Float != nil:
		least := int64(math.Round(m.Float[0] * 100))
		most := int64(math.Round(m.Float[1] * 100))
		return custom.FloatOf(min(max(float64(least+d.among(most-least+1))/100, m.Float[0]), m.Float[1]))
	case m.Text != nil:
		return custom.TextOf(d.prose(size(m.Text)))
	case m.Bytes != nil:
		return custom.Value{Kind: custom.Bytes, Text: string(d.noise(size(m.Bytes)))}
	}
	var pick int64
	if m.picker != nil {
		pick = int64(m.picker.pick(d))
	} else {
		pick = d.among(m.choices())
	}
	switch {
	case m.Int == nil:
		return m.field.Choices[pick]
	case m.Prefix != "":
		return custom.TextOf(m.Prefix + strconv.FormatInt(m.Int[0]+pick, 10))
	}
	return custom.IntOf(m.Int[0] + pick)
}

// Noise returns bytes that are the same on every delivery of an event, and as hard to compress as an image.
func Noise(event *Event, size int) []byte {
	d := eventDice(0, forDetails, event)
	return d.noise(size)
}

// noise is as hard to compress as an image.
func (d *dice) noise(size int) []byte {
	data := make([]byte, 0, size+8)
	for len(data) < size {
		data = binary.LittleEndian.AppendUint64(data, d.pcg.Uint64())
	}
	return data[:size]
}

// prose is words that mean nothing, of letters in about the mix of English. It neither begins nor ends with a space.
func (d *dice) prose(size int) string {
	const letters = "eeeeeettttaaaaoooiiinnnssshhrrddllcumwfgypbvk eeto      ain     "
	text := d.noise(size)
	for i, b := range text {
		text[i] = letters[int(b)%len(letters)]
		if text[i] == ' ' && (i == 0 || i == size-1) {
			text[i] = 'e'
		}
	}
	return string(text)
}
