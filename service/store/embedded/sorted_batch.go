package embedded

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"slices"

	"grind/service/leaderboard"
	"grind/service/profile"
)

// pileBytes is how much a batch gathers for one destination before it sorts it and writes it out.
const pileBytes = 16 << 20

// sortedBatch takes rows in any order, and writes them out a sorted file at a time. It implements the batches of
// leaderboards and of profiles.
type sortedBatch struct {
	group   *Group
	layouts *layouts
	piles   map[destination]*pile
	// pileBytes is a field so that a test can fill many piles.
	pileBytes int
	// submissions has the full piles of submissions by id. Each spans every key, so as a file of its own it would be
	// one more layer for every read of the log.
	submissions sortedRuns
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
	// The layer that its rows last went to, and the highest key there.
	layer   layer
	lastKey []byte
}

// span is where a row's key and value lie in a pile. A row with no value is a delete.
type span struct{ key, value, end uint32 }

// NewBoardBatch starts a batch. Those of one Commit may be filled at the same time.
func (g *Group) NewBoardBatch(context.Context) leaderboard.Batch { return g.newSortedBatch() }

// NewProfileBatch is NewBoardBatch for profiles.
func (g *Group) NewProfileBatch(context.Context) profile.Batch { return g.newSortedBatch() }

func (g *Group) newSortedBatch() *sortedBatch {
	return &sortedBatch{group: g, layouts: newLayouts(), piles: map[destination]*pile{}, pileBytes: pileBytes}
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
	switch {
	case len(p.bytes) < b.pileBytes:
		return nil
	case to == destination{variant: everyLedger}:
		return b.submissions.add(b.group.dir, p.drain())
	}
	return b.write(to, p.drain())
}

// drain yields the keys and values in order, and leaves the pile empty.
func (p *pile) drain() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		key := func(row span) []byte { return p.bytes[row.key:row.value] }
		slices.SortFunc(p.rows, func(x, y span) int { return bytes.Compare(key(x), key(y)) })
		for _, row := range p.rows {
			if !yield(key(row), p.bytes[row.value:row.end]) {
				break
			}
		}
		p.bytes = p.bytes[:0]
		p.rows = p.rows[:0]
	}
}

// write makes files of sorted rows. They join the pile's last layer if they follow all of it, as plays do that come
// player by player, and otherwise begin a new one.
func (b *sortedBatch) write(to destination, rows iter.Seq2[[]byte, []byte]) (err error) {
	var file *table
	var fileBytes int
	p := b.piles[to]
	for key, value := range rows {
		if fileBytes >= b.pileBytes {
			if err := b.group.finish(file, p.layer); err != nil {
				return err
			}
			file, fileBytes = nil, 0
		}
		if file == nil {
			file, err = b.group.newTable(to.variant)
			if err != nil {
				return err
			}
			if p.lastKey == nil || bytes.Compare(key, p.lastKey) <= 0 {
				p.layer = layer{slice: file.number, variant: to.variant}
			}
		}
		if len(value) == 0 {
			err = file.Delete(key)
		} else {
			err = file.Set(key, value)
		}
		if err != nil {
			break
		}
		fileBytes += len(key) + len(value)
		p.lastKey = append(p.lastKey[:0], key...)
	}
	if file == nil {
		return nil
	}
	return errors.Join(err, b.group.finish(file, p.layer))
}

func (b *sortedBatch) Close() (err error) {
	for to, p := range b.piles {
		if to == (destination{variant: everyLedger}) && !b.submissions.isEmpty() {
			err = errors.Join(err, b.submissions.add(b.group.dir, p.drain()), b.write(to, b.submissions.merged()))
		} else {
			err = errors.Join(err, b.write(to, p.drain()))
		}
	}
	return errors.Join(err, b.submissions.close())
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
