package embedded

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"grind/service/leaderboard"
	"grind/service/profile"
)

// fileBytes is how much a batch gathers before it writes a file. Submissions by id get larger ones, because each file
// of those spans every key, and so is one more layer for every read of the log.
func (d destination) fileBytes() int {
	if d.variant == everyLedger && !d.plays {
		return 200 << 20
	}
	return 32 << 20
}

// sortedBatch takes rows in any order, and writes them out a sorted file at a time. It implements the batches of
// leaderboards and of profiles.
type sortedBatch struct {
	group   *Group
	layouts *layouts
	piles   map[destination]*pile
}

// destination is a tree. The log's two kinds of key each get files of their own, so that a scan of one never looks
// into the other's.
type destination struct {
	variant int
	plays   bool
}

type pile struct {
	bytes []byte
	rows  []span
}

// span is where a row's key and value lie in a pile. A row with no value is a delete.
type span struct{ key, value, end uint32 }

// NewBoardBatch starts a batch. Those of one Commit may be filled at the same time.
func (g *Group) NewBoardBatch(context.Context) leaderboard.Batch { return g.newSortedBatch() }

// NewProfileBatch is NewBoardBatch for profiles.
func (g *Group) NewProfileBatch(context.Context) profile.Batch { return g.newSortedBatch() }

func (g *Group) newSortedBatch() *sortedBatch {
	return &sortedBatch{group: g, layouts: newLayouts(), piles: map[destination]*pile{}}
}

func (b *sortedBatch) add(to destination, appendKey, appendValue func([]byte) []byte) error {
	p := b.piles[to]
	if p == nil {
		p = &pile{}
		b.piles[to] = p
	}
	row := span{key: uint32(len(p.bytes))}
	p.bytes = appendKey(p.bytes)
	row.value = uint32(len(p.bytes))
	p.bytes = appendValue(p.bytes)
	row.end = uint32(len(p.bytes))
	p.rows = append(p.rows, row)
	if len(p.bytes) >= to.fileBytes() {
		return b.write(to, p)
	}
	return nil
}

func (b *sortedBatch) write(to destination, p *pile) error {
	if len(p.rows) == 0 {
		return nil
	}
	key := func(row span) []byte { return p.bytes[row.key:row.value] }
	slices.SortFunc(p.rows, func(x, y span) int { return bytes.Compare(key(x), key(y)) })
	t, err := b.group.newTable(to.variant)
	if err != nil {
		return err
	}
	for i := 0; i < len(p.rows) && err == nil; i++ {
		if row := p.rows[i]; row.value == row.end {
			err = t.Delete(key(row))
		} else {
			err = t.Set(key(row), p.bytes[row.value:row.end])
		}
	}
	p.bytes, p.rows = p.bytes[:0], p.rows[:0]
	// It may overlap the other files, so it is a layer by itself.
	return errors.Join(err, b.group.finish(t, layer{slice: t.number, variant: to.variant}))
}

func (b *sortedBatch) Close() (err error) {
	for to, p := range b.piles {
		err = errors.Join(err, b.write(to, p))
	}
	return err
}

func (b *sortedBatch) AddSubmission(s leaderboard.Submission) error {
	value := func(v []byte) []byte { return appendSubmission(v, &s) }
	return errors.Join(
		b.add(destination{variant: everyLedger}, func(k []byte) []byte { return appendSubmissionKey(k, s.ID) }, value),
		b.add(destination{variant: everyLedger, plays: true}, func(k []byte) []byte {
			return appendPlayKey(k, &s)
		}, value))
}

func (b *sortedBatch) AddRow(variant int, table leaderboard.Table, row leaderboard.Row, deleted bool) error {
	return b.add(destination{variant: variant}, func(k []byte) []byte {
		return b.layouts.appendKey(k, table, &row)
	}, func(v []byte) []byte {
		if deleted {
			return v
		}
		return appendNumbers(v, row.Value)
	})
}

func (b *sortedBatch) PutProfile(variant int, player string, state *profile.State) error {
	return b.add(destination{variant: variant},
		func(k []byte) []byte { return appendProfileKey(k, player) }, func(v []byte) []byte {
			return appendState(v, state)
		})
}

func (b *sortedBatch) PutDocument(variant int, list profile.List, items []profile.Item) error {
	return b.add(destination{variant: variant},
		func(k []byte) []byte { return appendListKey(k, documentRow, list) }, func(v []byte) []byte {
			return appendItems(v, items...)
		})
}

func (b *sortedBatch) AddRecord(variant int, list profile.List, item profile.Item) error {
	return b.add(destination{variant: variant},
		func(k []byte) []byte { return appendRecordKey(k, list, item.ID) }, func(v []byte) []byte {
			return appendItems(v, item)
		})
}

func (b *sortedBatch) AddMark(variant int, player string, mark int64) error {
	key := func(k []byte) []byte { return appendMarkKey(k, player, mark) }
	value := func(v []byte) []byte { return append(v, 0) } // an empty one would be a delete
	return b.add(destination{variant: variant}, key, value)
}
