package embedded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

// Version names the engine.
func Version() string { return "Pebble " + store.ModuleVersion("github.com/cockroachdb/pebble/v2") }

// Describe says how a variant is held.
func (g *Group) Describe(variant int) store.Description {
	tuned := g.stores[variant].tuning
	return store.Description{Version: Version(), Settings: map[string]string{
		"block_bytes":       fmt.Sprint(tuned.blockBytes),
		"block_cache_bytes": fmt.Sprint(tuned.cacheBytes),
		"key_filters":       fmt.Sprint(tuned.filtersKeys),
		"compression":       "snappy",
		"ledger_compaction": "none: one layer of files for each slice of time",
		"state_compaction":  "leveled",
		"fsync_each_write":  "no",
		"retries":           "none",
	}}
}

// Footprints returns the size of each variant's files, with the shared ledger counted in full.
func (g *Group) Footprints(context.Context) (footprints []store.Footprint, _ error) {
	for _, s := range g.stores {
		size := s.ledger.bytes() + s.state.bytes()
		footprints = append(footprints, store.Footprint{DiskBytes: &size, LocalBytes: &size, Flushed: true})
	}
	return footprints, nil
}

// BulkBytes is the size of all the files that batches have written, with the shared ledger counted once.
func (g *Group) BulkBytes() int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.bulkBytes
}

func (t tree) bytes() int64 { return t.Metrics().Total().TablesSize }

// Examine makes reads of a variant's accounts, and returns how many files their scans had to look into: those
// whose keys span the range and whose times were not ruled out. It is slow, and no part of a timed read.
func (g *Group) Examine(_ context.Context, variant int, reads xp.Reads) (store.ReadCost, error) {
	s := g.stores[variant]
	return s.examine(func(onScan func(tree, *pebble.IterOptions)) error {
		return reads(func(player string) xp.Account { return account{store: s, player: player, onScan: onScan} })
	})
}

// ExamineBoards is Examine for leaderboards. A file counts even if its filter would spare the look.
func (g *Group) ExamineBoards(
	_ context.Context, variant int, reads func(leaderboard.Store) error,
) (store.ReadCost, error) {
	s := g.stores[variant]
	return s.examine(func(onScan func(tree, *pebble.IterOptions)) error {
		return reads(boards{s, newLayouts(), onScan})
	})
}

// ExamineProfiles is ExamineBoards for profiles.
func (g *Group) ExamineProfiles(
	_ context.Context, variant int, reads func(profile.Store) error,
) (store.ReadCost, error) {
	s := g.stores[variant]
	return s.examine(func(onScan func(tree, *pebble.IterOptions)) error { return reads(profiles{s, onScan}) })
}

func (s *Store) examine(reads func(onScan func(tree, *pebble.IterOptions)) error) (store.ReadCost, error) {
	files := map[*pebble.DB][]pebble.SSTableInfo{}
	for _, t := range []tree{s.ledger, s.state} {
		levels, err := t.SSTables(pebble.WithProperties())
		if err != nil {
			return store.ReadCost{}, err
		}
		files[t.DB] = slices.Concat(levels...)
	}

	var count int64
	var filterErr error
	onScan := func(t tree, keys *pebble.IterOptions) {
		for _, file := range files[t.DB] {
			if bytes.Compare(file.Smallest.UserKey, keys.UpperBound) >= 0 ||
				bytes.Compare(file.Largest.UserKey, keys.LowerBound) < 0 {
				continue
			}
			needed, err := sstable.IntersectsTable(keys.PointKeyFilters, nil, file.Properties.UserProperties, nil)
			filterErr = errors.Join(filterErr, err)
			if needed != nil {
				count++
			}
		}
	}
	err := reads(onScan)
	return store.ReadCost{Files: &count}, errors.Join(err, filterErr)
}
