package embedded

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"grind/service/xp"
)

// Module is the library behind the store.
const Module = "github.com/cockroachdb/pebble/v2"

// Settings describes the choices that bear on a timing.
func Settings() map[string]string {
	return map[string]string{
		"block_bytes":       fmt.Sprint(blockBytes),
		"block_cache_bytes": fmt.Sprint(cacheBytes),
		"compression":       "snappy",
		"ledger_compaction": "none: one layer of files for each slice of time",
		"state_compaction":  "leveled",
		"fsync_each_write":  "no",
		"retries":           "none",
	}
}

// DiskBytes is the size of a variant's files, with the shared ledger counted in full.
func (g *Group) DiskBytes(variant int) int64 {
	store := g.stores[variant]
	return store.ledger.bytes() + store.state.bytes()
}

// BulkBytes is the size of all the files that batches have written, with the shared ledger counted once.
func (g *Group) BulkBytes() int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.bulkBytes
}

func (t tree) bytes() int64 { return t.Metrics().Total().TablesSize }

// CountFiles runs requests on a variant's accounts, and returns how many files their scans had to look into: those
// whose keys span the range and whose times were not ruled out. It is slow, and no part of a timed read.
func (g *Group) CountFiles(variant int, requests func(open func(player string) xp.Account) error) (int, error) {
	store := g.stores[variant]
	files := map[*pebble.DB][]pebble.SSTableInfo{}
	for _, t := range []tree{store.ledger, store.state} {
		levels, err := t.SSTables(pebble.WithProperties())
		if err != nil {
			return 0, err
		}
		files[t.DB] = slices.Concat(levels...)
	}

	var count int
	var filterErr error
	onScan := func(t tree, keys *pebble.IterOptions) {
		for _, file := range files[t.DB] {
			if bytes.Compare(file.Smallest.UserKey, keys.UpperBound) >= 0 || bytes.Compare(file.Largest.UserKey, keys.LowerBound) < 0 {
				continue
			}
			needed, err := sstable.IntersectsTable(keys.PointKeyFilters, nil, file.Properties.UserProperties, nil)
			filterErr = errors.Join(filterErr, err)
			if needed != nil {
				count++
			}
		}
	}
	err := requests(func(player string) xp.Account { return account{store: store, player: player, onScan: onScan} })
	return count, errors.Join(err, filterErr)
}
