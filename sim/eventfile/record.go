package eventfile

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/lanrat/extsort"

	"grind/sim/traffic"
	"grind/units"
)

// record is a delivery on its way through a sort or in the spool. Its Mini is not set: names stay in memory.
type record struct {
	traffic.Addressed
	label     int
	line      int
	eventName string // as the file has it; "" if that is the id's own text, or the file has none
	nameless  bool
	packed    string // the values of the columns that are packed
}

func (r record) appendTo(b []byte) []byte {
	flags := int64(0)
	if r.Repeat {
		flags |= 1
	}
	if r.nameless {
		flags |= 2
	}
	b = append(b, r.ID[:]...)
	for _, n := range [...]int64{
		int64(r.Player), int64(r.label), int64(r.line), r.Amount, int64(r.Time), int64(r.At - r.Time), flags,
		int64(len(r.eventName)), int64(len(r.packed)),
	} {
		b = binary.AppendVarint(b, n)
	}
	return append(append(b, r.packed...), r.eventName...)
}

// decodeRecord reads what appendTo wrote, and returns the name as bytes for the few callers that want it.
func decodeRecord(b []byte) (r record, eventName, rest []byte) {
	b = b[copy(r.ID[:], b):]
	var n [9]int64
	for i := range n {
		var size int
		n[i], size = binary.Varint(b)
		b = b[size:]
	}
	r.Player = int(n[0])
	r.label = int(n[1])
	r.line = int(n[2])
	r.Amount = n[3]
	r.Time = units.Time(n[4])
	r.At = units.Time(n[4] + n[5])
	r.Repeat = n[6]&1 != 0
	r.nameless = n[6]&2 != 0
	r.packed, b = string(b[:n[8]]), b[n[8]:]
	return r, b[:n[7]], b[n[7]:]
}

// sorter sorts more records than fit in memory.
type sorter struct {
	dir   string
	chunk int // records sorted in memory at once
}

// sort runs produce, and then gives consume all that it produced, in order.
func (s sorter) sort(
	ctx context.Context, compare func(a, b *record) int, produce func(emit func(*record) error) error,
	consume func(*record) error,
) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	unsorted := make(chan *record, 4096)
	config := extsort.DefaultConfig()
	config.ChunkSize, config.TempFilesDir = s.chunk, s.dir
	sorting, sorted, failure := extsort.Generic(unsorted,
		func(b []byte) (*record, error) {
			r, eventName, _ := decodeRecord(b)
			r.eventName = string(eventName)
			return &r, nil
		},
		func(r *record) ([]byte, error) { return r.appendTo(make([]byte, 0, 48+len(r.eventName))), nil },
		compare, config)

	produced := make(chan struct{})
	go func() {
		defer close(produced)
		defer close(unsorted)
		err := produce(func(r *record) error {
			select {
			case unsorted <- r:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
		if err != nil {
			cancel(err)
		}
	}()
	sorting.Sort(ctx)
	for r := range sorted {
		if ctx.Err() != nil {
			continue // the sort closes its files once it is drained
		}
		if err := consume(r); err != nil {
			cancel(err)
		}
	}
	if err := <-failure; err != nil {
		cancel(fmt.Errorf("sorting events in %s: %w", s.dir, err))
	}
	<-produced
	return context.Cause(ctx)
}
