package embedded

import (
	"encoding/binary"
	"errors"

	"grind/service/xp"
)

// batch implements xp.Batch by writing sorted files directly, one for each layer.
type batch struct {
	group      *Group
	open       map[layer]*table
	key, value []byte
}

func (b *batch) table(l layer) (t *table, err error) {
	t = b.open[l]
	if t == nil {
		t, err = b.group.newTable(l.variant)
		if err == nil {
			b.open[l] = t
		}
	}
	return t, err
}

func (b *batch) Add(variant, slice int, player string, changes xp.Changes) error {
	return errors.Join(b.addGrants(slice, player, changes.Grants), b.addRows(variant, slice, player, changes))
}

func (b *batch) addGrants(slice int, player string, grants []xp.Grant) error {
	if len(grants) == 0 {
		return nil
	}
	t, err := b.table(layer{slice, everyLedger})
	for i := 0; i < len(grants) && err == nil; i++ {
		grant := &grants[i]
		b.key = appendGrantKey(b.key[:0], player, grant)
		b.value = appendTotal(b.value[:0], grant.Mini, grant.Amount)
		err = t.Set(b.key, b.value)
	}
	return err
}

// addRows writes the kinds of row in the order of their key bytes.
func (b *batch) addRows(variant, slice int, player string, changes xp.Changes) error {
	if len(changes.Checkpoints)+len(changes.Levels)+len(changes.Increments) == 0 && changes.Rollup == nil {
		return nil
	}
	t, err := b.table(layer{slice, variant})
	if err != nil {
		return err
	}
	key := func(row byte, mini string) []byte { return appendStateKey(b.key[:0], player, row, mini) }
	for _, checkpoint := range changes.Checkpoints {
		b.key, b.value = appendCheckpoint(b.key[:0], b.value[:0], player, checkpoint)
		err = errors.Join(err, t.Set(b.key, b.value))
	}
	for _, row := range changes.Levels {
		b.key = key(levelRow, row.Mini)
		b.value = appendLevel(b.value[:0], row)
		err = errors.Join(err, t.Set(b.key, b.value))
	}
	for _, increment := range changes.Increments {
		b.key = key(counterRow, increment.Mini)
		b.value = binary.AppendVarint(b.value[:0], increment.XP)
		err = errors.Join(err, t.Merge(b.key, b.value))
	}
	if changes.Rollup != nil {
		b.key = key(rollupRow, "")
		b.value = appendRollup(b.value[:0], *changes.Rollup)
		err = errors.Join(err, t.Set(b.key, b.value))
	}
	return err
}

func (b *batch) Close() (err error) {
	for l, t := range b.open {
		err = errors.Join(err, b.group.finish(t, l))
	}
	return err
}
