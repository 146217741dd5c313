package embedded

import (
	"context"
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"grind/service/xp"
	"grind/units"
)

// account implements xp.Account. Writes reach the log without an fsync, like Cassandra's periodic commit log.
type account struct {
	store  *Store
	player string
	// onScan, if set, is told of each range that a request reads.
	onScan func(tree, *pebble.IterOptions)
}

// scanState visits the player's rows of one kind until visit returns false. The key comes without its prefix.
func (a account) scanState(
	ctx context.Context, row byte, backwards bool, visit func(key, value []byte, minis names) bool,
) error {
	keys := &pebble.IterOptions{LowerBound: a.stateKey(row, ""), UpperBound: a.stateKey(row+1, "")}
	return a.store.state.scan(ctx, keys, a.onScan, func(rows *pebble.Iterator, scratch *decoder) {
		first, next := rows.First, rows.Next
		if backwards {
			first, next = rows.Last, rows.Prev
		}
		for more := first(); more && visit(rows.Key()[len(keys.LowerBound):], rows.Value(), scratch.minis); {
			more = next()
		}
	})
}

func (a account) stateKey(row byte, mini string) []byte {
	return appendStateKey(make([]byte, 0, 64), a.player, row, mini)
}

func (a account) AppendGrant(_ context.Context, grant xp.Grant) error {
	key := appendGrantKey(make([]byte, 0, 64), a.player, &grant)
	return a.store.ledger.Set(key, appendTotal(make([]byte, 0, 32), grant.Mini, grant.Amount), pebble.NoSync)
}

func (a account) Grants(ctx context.Context, from, to units.Time, page func([]xp.Grant)) error {
	if from >= to {
		return nil
	}
	keys := &pebble.IterOptions{
		LowerBound: appendTime(appendName(make([]byte, 0, 32), a.player), from),
		UpperBound: appendTime(appendName(make([]byte, 0, 32), a.player), to),
		// Pebble asks for one spare place in this slice.
		PointKeyFilters: append(make([]pebble.BlockPropertyFilter, 0, 2), timeFilter(from, to)),
	}
	return a.store.ledger.scan(ctx, keys, a.onScan, func(rows *pebble.Iterator, scratch *decoder) {
		for more := rows.First(); more; {
			n := 0
			for ; more && n < len(scratch.page); n, more = n+1, rows.Next() {
				decodeGrant(&scratch.page[n], rows.Key(), rows.Value(), scratch.minis)
			}
			page(scratch.page[:n])
		}
	})
}

func (a account) Rollup(ctx context.Context) (xp.Rollup, error) {
	stored := xp.NoRollup()
	err := a.scanState(ctx, rollupRow, false, func(_, value []byte, minis names) bool {
		stored = decodeRollup(value, minis)
		return false
	})
	return stored, err
}

func (a account) PutRollup(_ context.Context, rollup xp.Rollup) error {
	return a.store.state.Set(a.stateKey(rollupRow, ""), appendRollup(nil, rollup), pebble.NoSync)
}

func (a account) Checkpoints(ctx context.Context, visit func(xp.Checkpoint) bool) error {
	return a.scanState(ctx, checkpointRow, true, func(key, value []byte, minis names) bool {
		return visit(decodeCheckpoint(key, value, minis))
	})
}

func (a account) PutCheckpoint(_ context.Context, checkpoint xp.Checkpoint) error {
	key, value := appendCheckpoint(nil, nil, a.player, checkpoint)
	return a.store.state.Set(key, value, pebble.NoSync)
}

func (a account) Level(_ context.Context, mini string) (xp.LevelRow, error) {
	row := xp.LevelRow{Mini: mini}
	err := a.store.state.get(a.stateKey(levelRow, mini), nil, func(value reader) { row = decodeLevel(mini, value) })
	return row, err
}

func (a account) Levels(ctx context.Context) (rows []xp.LevelRow, err error) {
	err = a.scanState(ctx, levelRow, false, func(mini, value []byte, minis names) bool {
		rows = append(rows, decodeLevel(minis.intern(mini), value))
		return true
	})
	return rows, err
}

func (a account) SwapLevel(ctx context.Context, seen, next xp.LevelRow) (bool, error) {
	key := a.stateKey(levelRow, next.Mini)
	defer a.store.lock(key)()
	if stored, err := a.Level(ctx, next.Mini); err != nil || stored != seen {
		return false, err
	}
	err := a.store.state.Set(key, appendLevel(nil, next), pebble.NoSync)
	return err == nil, err
}

func (a account) Increment(_ context.Context, mini string, amount int64) error {
	return a.store.state.Merge(a.stateKey(counterRow, mini), binary.AppendVarint(nil, amount), pebble.NoSync)
}

func (a account) Counters(ctx context.Context) (totals xp.Totals, err error) {
	err = a.scanState(ctx, counterRow, false, func(mini, value []byte, minis names) bool {
		amount, _ := binary.Varint(value)
		totals = append(totals, xp.Total{Mini: minis.intern(mini), XP: amount})
		return true
	})
	return totals, err
}
