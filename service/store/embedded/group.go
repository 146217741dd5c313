package embedded

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

// Group is the stores of a run, one for each variant, with a bulk loader. The stores share nothing but the ledger
// files of a backfill, which are written once and hard-linked into each.
type Group struct {
	dir         string
	stores      []*Store
	keepsLedger []bool

	mu        sync.Mutex
	bulkBytes int64
	tables    int                // files made so far, which names the next
	ready     map[layer][]string // written and waiting for Commit
}

// layer is the files of one slice of time for one tree. They do not overlap each other.
type layer struct{ slice, variant int }

// everyLedger stands for the variant in a layer of ledger files.
const everyLedger = -1

// CreateGroup makes a store under dir for each variant.
func CreateGroup(dir string, variants []store.Variant) (*Group, error) {
	g := &Group{dir: dir, ready: map[layer][]string{}}
	for i, v := range variants {
		g.keepsLedger = append(g.keepsLedger, store.SchemaOf[xp.Requests](v).KeepsLedger() || holdsBoards(v))
		tuned := tuningOf(v)
		store, err := open(filepath.Join(dir, strconv.Itoa(i)), tuned, func(*pebble.Options) {})
		if err != nil {
			return nil, errors.Join(err, g.Close())
		}
		g.stores = append(g.stores, store)
	}
	return g, nil
}

// Account returns a player's rows in one variant's store.
func (g *Group) Account(variant int, player string, _ xp.Clock) xp.Account {
	return g.stores[variant].Account(player)
}

// Boards returns one variant's rows as a store of leaderboards.
func (g *Group) Boards(variant int) leaderboard.Store { return g.stores[variant].Boards() }

// Profiles returns one variant's rows as a store of profiles. It has no secondaries.
func (g *Group) Profiles(variant int, _ bool) profile.Store { return g.stores[variant].Profiles() }

// IsTimeout is always false: the store never stops waiting for its disk.
func (*Group) IsTimeout(error) bool { return false }

// NewBatch starts a batch. The batches of one Commit may be filled at the same time, and must cover ranges of
// players that do not overlap.
func (g *Group) NewBatch(context.Context) xp.Batch { return &batch{group: g, open: map[layer]*table{}} }

// Commit loads the closed batches slice by slice, on top of every earlier write.
func (g *Group) Commit(ctx context.Context) error {
	for _, store := range g.stores {
		if err := store.Flush(); err != nil {
			return err
		}
	}
	oldestFirst := func(a, b layer) int { return a.slice - b.slice }
	for _, l := range slices.SortedFunc(maps.Keys(g.ready), oldestFirst) {
		if err := errors.Join(ctx.Err(), g.ingest(ctx, l)); err != nil {
			return fmt.Errorf("loading files into the embedded store: %w", err)
		}
		delete(g.ready, l)
	}
	return nil
}

// Settle waits for compaction to end.
func (g *Group) Settle(ctx context.Context) error {
	for _, store := range g.stores {
		if err := store.Settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// ingest hands a layer to Pebble, which takes the files away from where they were.
func (g *Group) ingest(ctx context.Context, l layer) error {
	paths := g.ready[l]
	if l.variant != everyLedger {
		return g.stores[l.variant].state.Ingest(ctx, paths)
	}
	for variant, store := range g.stores {
		if !g.keepsLedger[variant] {
			continue
		}
		links := make([]string, len(paths))
		for i, path := range paths {
			links[i] = path + ".link"
			if err := vfs.LinkOrCopy(vfs.Default, path, links[i]); err != nil {
				return err
			}
		}
		if err := store.ledger.Ingest(ctx, links); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// Close releases the stores. Their files stay.
func (g *Group) Close() (err error) {
	for _, store := range g.stores {
		err = errors.Join(err, store.Close())
	}
	return err
}

func holdsBoards(v store.Variant) bool { return len(store.SchemaOf[leaderboard.Schema](v)) > 0 }

func tuningOf(v store.Variant) tuning {
	if holdsBoards(v) || store.SchemaOf[profile.Layout](v) != "" {
		return forKeys()
	}
	return forRanges()
}

// CacheBytes is the most memory that the block caches of some variants take together.
func CacheBytes(variants []store.Variant) (bytes int64) {
	for _, v := range variants {
		bytes += int64(tuningOf(v).cacheBytes)
	}
	return bytes
}
