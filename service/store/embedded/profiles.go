package embedded

import (
	"bytes"
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/google/uuid"

	"grind/service/profile"
	"grind/units"
)

// profiles implements profile.Store in the state tree. A key is the player and then
//
//	'p'                          the counters, the areas and the marks
//	'm', mark                    nothing of meaning: a mark that has been pushed out of those, or is next to be
//	'd', kind, name              every item
//	'r', kind, name, id          one item
//
// A document is one value, so an increment or a push reads it and writes it again, as MongoDB does.
type profiles struct {
	store  *Store
	onScan func(tree, *pebble.IterOptions)
}

const profileRow, markRow, documentRow, recordRow = 'p', 'm', 'd', 'r'

// Profiles returns the store as the profiles', which must be all that it holds.
func (s *Store) Profiles() profile.Store { return profiles{store: s} }

func appendProfileKey(key []byte, player string) []byte {
	return append(appendName(key, player), profileRow)
}

func appendMarkKey(key []byte, player string, mark int64) []byte {
	return binary.BigEndian.AppendUint64(append(appendName(key, player), markRow), uint64(mark))
}

func appendListKey(key []byte, row byte, list profile.List) []byte {
	return appendName(append(appendName(key, list.Player), row, list.Kind[0]), list.Name)
}

func appendRecordKey(key []byte, list profile.List, id uuid.UUID) []byte {
	return append(appendListKey(key, recordRow, list), id[:]...)
}

func appendState(b []byte, s *profile.State) []byte {
	b = appendNumbers(b, s.Battery, s.Pictures, s.QuestLevel, s.Changes, int64(len(s.Areas)))
	for _, area := range slices.Sorted(maps.Keys(s.Areas)) {
		b = appendNumbers(appendText(b, area), s.Areas[area])
	}
	for _, mark := range s.Marks {
		b = binary.BigEndian.AppendUint64(b, uint64(mark))
	}
	return b
}

// profile leaves the reader at the marks.
func (r *reader) profile() profile.Profile {
	p := profile.Profile{Battery: r.number(), Pictures: r.number(), QuestLevel: r.number(), Changes: r.number()}
	if areas := r.number(); areas > 0 {
		p.Areas = make(map[string]int64, areas)
		for range areas {
			area := string(r.text())
			p.Areas[area] = r.number()
		}
	}
	return p
}

func decodeState(r reader) (state profile.State) {
	if len(r) > 0 {
		state.Profile = r.profile()
	}
	state.Marks = make([]int64, 0, len(r)/8+1)
	for len(r) > 0 {
		state.Marks = append(state.Marks, int64(binary.BigEndian.Uint64(r.take(8))))
	}
	return state
}

func appendItems(b []byte, items ...profile.Item) []byte {
	for i := range items {
		item := &items[i]
		b = appendText(appendText(appendNumbers(append(b, item.ID[:]...), int64(item.At)), item.Text), item.Data)
	}
	return b
}

// eachItem visits the items in a value. They stay valid after the value does.
func eachItem(value []byte, visit func(profile.Item)) {
	for r := reader(bytes.Clone(value)); len(r) > 0; {
		item := profile.Item{ID: r.id(), At: units.Time(r.number())}
		item.Text = string(r.text())
		if data := r.text(); len(data) > 0 {
			item.Data = slices.Clip(data)
		}
		visit(item)
	}
}

func decodeItems(value []byte) (items []profile.Item) {
	eachItem(value, func(item profile.Item) { items = append(items, item) })
	return items
}

// rewrite stores what change makes of a key's value, unless that is nil. The value is empty if there is none.
func (p profiles) rewrite(key []byte, change func(reader) ([]byte, error)) (err error) {
	defer p.store.lock(key)()
	var value []byte
	if err := p.store.state.get(key, nil, func(stored reader) { value = bytes.Clone(stored) }); err != nil {
		return err
	}
	value, err = change(value)
	if value == nil || err != nil {
		return err
	}
	return p.store.state.Set(key, value, pebble.NoSync)
}

func (p profiles) Increment(
	_ context.Context, player string, change profile.Change, mostChanges int64,
) (oldest *profile.Oldest, err error) {
	err = p.rewrite(appendProfileKey(nil, player), func(stored reader) ([]byte, error) {
		state := decodeState(stored)
		var applied bool
		applied, oldest = state.Apply(change, mostChanges)
		if !applied {
			return nil, nil
		}
		if value := appendState(nil, &state); len(value) <= profile.MaxDocumentBytes {
			return value, nil
		}
		return nil, profile.ErrTooLarge
	})
	return oldest, err
}

func (p profiles) FileMark(_ context.Context, player string, mark int64) error {
	return p.store.state.Set(appendMarkKey(nil, player, mark), nil, pebble.NoSync)
}

func (p profiles) IsFiled(_ context.Context, player string, mark int64) (filed bool, err error) {
	err = p.store.state.get(appendMarkKey(nil, player, mark), p.onScan, func(reader) { filed = true })
	return filed, err
}

func (p profiles) Profile(_ context.Context, player string) (found profile.Profile, err error) {
	err = p.store.state.get(appendProfileKey(nil, player), p.onScan, func(r reader) { found = r.profile() })
	return found, err
}

func (p profiles) Push(_ context.Context, list profile.List, item profile.Item) error {
	return p.rewrite(appendListKey(nil, documentRow, list), func(value reader) ([]byte, error) {
		items := decodeItems(value)
		switch {
		case slices.ContainsFunc(items, func(stored profile.Item) bool { return stored.ID == item.ID }):
			return nil, nil
		case list.DocumentBytes(append(items, item)) > profile.MaxDocumentBytes:
			return nil, profile.ErrTooLarge
		}
		return appendItems(value, item), nil
	})
}

func (p profiles) Document(_ context.Context, list profile.List) (items []profile.Item, err error) {
	err = p.store.state.get(appendListKey(nil, documentRow, list), p.onScan,
		func(value reader) { items = decodeItems(value) })
	return items, err
}

func (p profiles) Insert(_ context.Context, list profile.List, item profile.Item) error {
	return p.rewrite(appendRecordKey(nil, list, item.ID), func(value reader) ([]byte, error) {
		switch {
		case len(value) > 0:
			return nil, nil
		case list.RecordBytes(&item) > profile.MaxDocumentBytes:
			return nil, profile.ErrTooLarge
		}
		return appendItems(nil, item), nil
	})
}

func (p profiles) Records(ctx context.Context, list profile.List, ids []uuid.UUID, visit func(profile.Item)) error {
	if ids == nil {
		start := appendListKey(nil, recordRow, list)
		keys := &pebble.IterOptions{LowerBound: start, UpperBound: after(start)}
		return p.store.state.scan(ctx, keys, p.onScan, func(rows *pebble.Iterator, _ *decoder) {
			for more := rows.First(); more; more = rows.Next() {
				eachItem(rows.Value(), visit)
			}
		})
	}
	for _, id := range ids {
		err := p.store.state.get(appendRecordKey(nil, list, id), p.onScan,
			func(value reader) { eachItem(value, visit) })
		if err != nil {
			return err
		}
	}
	return nil
}
