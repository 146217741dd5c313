package answers

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/lanrat/extsort"
	"golang.org/x/sync/errgroup"
)

const (
	// The sort holds a few chunks at a time, each of about chunkBytes.
	chunkBytes = 8 << 20
	// decodedBytes is what a record takes in memory, beyond its encoding.
	decodedBytes = 192
)

// eachSorted passes on the records in the order of compareRecords, with a write once for each of its units.
func (r *Recorder) eachSorted(ctx context.Context, referee Referee, visit func(*record) error) error {
	group, ctx := errgroup.WithContext(ctx)
	unsorted := make(chan *record, 1024)
	recordBytes := decodedBytes + r.spool.bytes/max(r.spool.records, 1)
	config := extsort.DefaultConfig()
	config.ChunkSize = int(max(min(chunkBytes/recordBytes, 2*r.spool.records), 2))
	config.TempFilesDir = cmp.Or(r.scratch, os.TempDir())
	decode := func(text []byte) (*record, error) { return decodeRecord(slices.Clone(text)), nil }
	encode := func(r *record) ([]byte, error) { return append(r.appendHead(nil), r.Answer...), nil }
	sorter, sorted, sortErr := extsort.Generic(unsorted, decode, encode, compareRecords, config)

	group.Go(func() error {
		defer close(unsorted)
		return r.spool.each(func(text []byte) error { return sendToUnits(ctx, referee, decodeRecord(text), unsorted) })
	})
	group.Go(func() error {
		sorter.Sort(ctx)
		for next := range sorted {
			if err := visit(next); err != nil {
				return err
			}
		}
		return <-sortErr
	})
	return group.Wait()
}

func sendToUnits(ctx context.Context, referee Referee, r *record, to chan<- *record) error {
	var all []Unit
	if r.action == read {
		all = []Unit{referee.UnitOfRead(&r.About, r.N)}
	} else {
		all = referee.UnitsOfWrite(&r.About)
	}
	for _, unit := range all {
		filed := *r
		filed.unit = unit
		select {
		case to <- &filed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
