// Package embedded keeps rows on disk in Pebble, laid out as a wide-column database would lay them out.
//
// A Store is two LSM trees. The ledger stays in one layer of files for each slice of time, as under time-window
// compaction, and a read skips the files whose times it does not need. The small rows that are rewritten or read
// newest first live in a second tree, under ordinary leveled compaction.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/zeebo/xxh3"

	"grind/service/store"
	"grind/service/xp"
)

const settlePoll = 20 * time.Millisecond

// tuning suits a store to its reads.
type tuning struct {
	cacheBytes, blockBytes int
	// filtersKeys lets a read of one key pass over the files that lack it.
	filtersKeys bool
}

// forRanges is for XP, and forKeys for the domains that fetch single rows. Their cache has room for the filters.
func forRanges() tuning { return tuning{cacheBytes: 32 << 20, blockBytes: 16 << 10} }
func forKeys() tuning   { return tuning{cacheBytes: 64 << 20, blockBytes: 4 << 10, filtersKeys: true} }

// Store is one variant's database.
type Store struct {
	ledger, state tree
	tuning        tuning

	syncing    sync.Mutex
	syncsBegun atomic.Int64
	syncsDone  int64
	// Pebble has no compare-and-set, so a request that reads and then writes holds the lock that its key hashes to.
	locks [64]sync.Mutex
}

// openForService opens a store that, unlike a run's, compacts its ledger too, since it may be written to for ever.
func openForService(files vfs.FS, dir string) (*Store, error) {
	return open(dir, forKeys(), func(options *pebble.Options) {
		options.ErrorIfExists = false
		options.DisableAutomaticCompactions = false
		options.DisableTableStats = false
		options.L0CompactionThreshold = 4
		options.L0StopWritesThreshold = 24
		options.MemTableSize = 16 << 20
		options.FS = files
	})
}

func open(dir string, tuned tuning, adjust func(*pebble.Options)) (*Store, error) {
	cache := pebble.NewCache(int64(tuned.cacheBytes))
	defer cache.Unref()

	options := tuned.options(cache)
	options.BlockPropertyCollectors = []func() pebble.BlockPropertyCollector{newTimeCollector}
	options.DisableAutomaticCompactions = true
	adjust(options)
	ledger, err := openTree(filepath.Join(dir, "ledger"), options)
	if err != nil {
		return nil, err
	}

	options = tuned.options(cache)
	options.Merger = &pebble.Merger{Name: "grind.sum", Merge: newSum}
	adjust(options)
	state, err := openTree(filepath.Join(dir, "state"), options)
	if err != nil {
		return nil, errors.Join(err, ledger.Close())
	}
	return &Store{ledger: ledger, state: state, tuning: tuned}, nil
}

func (t tuning) options(cache *pebble.Cache) *pebble.Options {
	options := &pebble.Options{
		Cache:                 cache,
		ErrorIfExists:         true,
		FormatMajorVersion:    pebble.FormatFlushableIngestExcises,
		Logger:                errorsOnly{pebble.DefaultLogger},
		MaxOpenFiles:          4096,
		DisableTableStats:     true,
		L0CompactionThreshold: 2,
		L0StopWritesThreshold: math.MaxInt32, // layers are expected: they are what is being measured
	}
	options.Experimental.ReadSamplingMultiplier = -1 // or reads would start compactions while they are timed
	options.Levels[0] = pebble.LevelOptions{
		BlockSize: t.blockBytes, IndexBlockSize: t.blockBytes, BlockRestartInterval: 64,
	}
	if t.filtersKeys {
		options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	}
	options.TargetFileSizes[0] = 16 << 20
	return options
}

func openTree(dir string, options *pebble.Options) (tree, error) {
	options.EnsureDefaults()
	db, err := pebble.Open(dir, options)
	if err != nil {
		return tree{}, fmt.Errorf("opening the embedded store: %w", err)
	}
	return tree{DB: db, tableOptions: options.MakeWriterOptions(0, db.TableFormat())}, nil
}

type errorsOnly struct{ pebble.Logger }

func (errorsOnly) Infof(string, ...any) {}

// Account returns a player's rows. The name must not hold a NUL.
func (s *Store) Account(player string) xp.Account { return account{store: s, player: player} }

// lock returns the way to unlock.
func (s *Store) lock(key []byte) func() {
	lock := &s.locks[xxh3.Hash(key)%uint64(len(s.locks))]
	lock.Lock()
	return lock.Unlock
}

// Sync returns once every write that has been made is on the disk. Callers at the same moment share the wait.
// Pebble would group them itself, but on few cores its two logs then take every thread, and callers come one at a time.
func (s *Store) Sync() error {
	asked := s.syncsBegun.Load()
	s.syncing.Lock()
	defer s.syncing.Unlock()
	if s.syncsDone > asked { // one has begun since this caller's write
		return nil
	}
	begun := s.syncsBegun.Add(1)
	err := errors.Join(s.ledger.LogData(nil, pebble.Sync), s.state.LogData(nil, pebble.Sync))
	if err == nil {
		s.syncsDone = begun
	}
	return err
}

// Flush moves recent writes from memory into files.
func (s *Store) Flush() error { return errors.Join(s.ledger.Flush(), s.state.Flush()) }

// Settle waits until no compaction has run for a while.
func (s *Store) Settle(ctx context.Context) error {
	for finished := int64(-1); ; {
		compactions := s.state.Metrics().Compact
		if compactions.NumInProgress == 0 && compactions.Count == finished {
			return nil
		}
		finished = compactions.Count
		if err := store.Pause(ctx, settlePoll); err != nil {
			return err
		}
	}
}

// Close releases the store. Its files stay.
func (s *Store) Close() error { return errors.Join(s.ledger.Close(), s.state.Close()) }
