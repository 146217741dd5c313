package embedded

import (
	"context"
	"errors"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"grind/service/xp"
)

// tree is one LSM tree. Its reads take an optional onScan, which is told the range of keys that they cover.
type tree struct {
	*pebble.DB
	tableOptions sstable.WriterOptions
}

// decoder is the memory that a request reuses from an earlier one.
type decoder struct {
	page  [256]xp.Grant
	minis names
}

// mostNames bounds what a decoder keeps, since a service is sent whatever names its callers like.
const mostNames = 10_000

var decoders = sync.Pool{New: func() any { return &decoder{minis: names{}} }}

// scan lends read an iterator over a range of keys.
func (t tree) scan(
	ctx context.Context, keys *pebble.IterOptions, onScan func(tree, *pebble.IterOptions),
	read func(*pebble.Iterator, *decoder),
) error {
	if onScan != nil {
		onScan(t, keys)
	}
	rows, err := t.NewIterWithContext(ctx, keys)
	if err != nil {
		return err
	}
	scratch := decoders.Get().(*decoder)
	read(rows, scratch)
	if len(scratch.minis) <= mostNames {
		decoders.Put(scratch)
	}
	return rows.Close() // reports any error met on the way
}

// get calls read with a key's value, if it has one. The value is valid only during the call.
func (t tree) get(key []byte, onScan func(tree, *pebble.IterOptions), read func(reader)) error {
	if onScan != nil {
		onScan(t, &pebble.IterOptions{LowerBound: key, UpperBound: append(key[:len(key):len(key)], 0)})
	}
	value, release, err := t.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	read(value)
	return release.Close()
}
