package answers

import (
	"cmp"
	"encoding/binary"
	"time"

	"grind/sim/traffic"
	"grind/units"
)

// action is what a record is of. A unit's writes and jobs sort before its reads.
type action int64

const (
	write action = iota
	jobVisit
	read
)

// record is one read, or one attempt at a write or at a job's visit.
type record struct {
	Read
	unit   Unit
	action action
	failed bool
	// began and ended are ticks of one counter, and so order any two records without a clock's rounding.
	began, ended int64
	// moment is when a read began or a write ended, from the start of the recording.
	moment time.Duration
}

func compareRecords(a, b *record) int {
	switch {
	case a.unit != b.unit:
		return cmp.Compare(a.unit, b.unit)
	case (a.action == read) != (b.action == read):
		return cmp.Compare(a.action, b.action)
	}
	return cmp.Or(cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.began, b.began))
}

// The flags of an encoded record.
const (
	failedFlag = 1 << iota
	repeatFlag
)

// appendHead appends all but the answer, which is the rest of an encoded record.
func (r *record) appendHead(text []byte) []byte {
	var flags int64
	if r.failed {
		flags |= failedFlag
	}
	if r.About.Repeat {
		flags |= repeatFlag
	}
	d := &r.About
	for _, number := range [...]int64{
		int64(r.unit), int64(r.action), flags, r.began, r.ended - r.began, int64(r.moment), int64(r.Variant),
		int64(r.N), int64(d.Player), int64(d.At), int64(d.At - d.Time), d.Amount,
	} {
		text = binary.AppendVarint(text, number)
	}
	return AppendText(append(text, d.ID[:]...), d.Mini)
}

// decodeRecord keeps the end of text as the answer.
func decodeRecord(text []byte) *record {
	in := Decoder(text)
	r := &record{unit: Unit(in.Number()), action: action(in.Number())}
	flags := in.Number()
	r.failed = flags&failedFlag != 0
	r.began = in.Number()
	r.ended = r.began + in.Number()
	r.moment = time.Duration(in.Number())
	r.Variant = int(in.Number())
	r.N = int(in.Number())

	r.About = traffic.Addressed{Player: int(in.Number())}
	d := &r.About
	d.Repeat = flags&repeatFlag != 0
	d.At = units.Time(in.Number())
	d.Time = d.At - units.Time(in.Number())
	d.Amount = in.Number()
	copy(d.ID[:], in.take(len(d.ID)))
	d.Mini = in.Text()
	r.Answer = in
	return r
}
