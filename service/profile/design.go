package profile

import (
	"bytes"
	"cmp"
	"context"
	"slices"
)

// Layout is how a design stores a list, and is also the design's name.
type Layout string

// The values of Layout.
const (
	Nested     Layout = "nested"
	Normalized Layout = "normalized"
)

// Kind is a row of the table of designs.
type Kind struct {
	Name                  Layout
	Write, Read, Weakness string
	// OneDocument is set if a list is, and so can pass MaxDocumentBytes.
	OneDocument bool
}

// Kinds returns the table of designs.
func Kinds() []Kind {
	return []Kind{{
		Name: Nested, Write: "push onto the list's document", Read: "that document",
		Weakness:    "every push rewrites a document, which stops at 16 MiB",
		OneDocument: true,
	}, {
		Name: Normalized, Write: "insert a record", Read: "every record of the list",
		Weakness: "a read gathers many records",
	}}
}

// Kind takes a layout from the table.
func (l Layout) Kind() Kind {
	return Kinds()[slices.IndexFunc(Kinds(), func(kind Kind) bool { return kind.Name == l })]
}

// Design implements Service with one layout on a store.
type Design struct {
	store       Store
	oneDocument bool
}

// NewService puts a design on a store.
func NewService(layout Layout, store Store) Design {
	return Design{store: store, oneDocument: layout.Kind().OneDocument}
}

// Change counts each change once, however late it comes again. While a profile has room for every mark, that takes
// one request. After that, a mark is filed before it is pushed out, and the increment lands only on the profile as it
// was read. So the mark of every applied change is in the profile or filed, whatever fails or overlaps.
func (d Design) Change(ctx context.Context, player string, change Change) error {
	mostChanges := int64(Remembered - 1)
	for {
		oldest, err := d.store.Increment(ctx, player, change, mostChanges)
		if err != nil || oldest == nil {
			return err
		}
		isRepeat, err := d.store.IsFiled(ctx, player, change.Mark())
		if err != nil || isRepeat {
			return err
		}
		if err := d.store.FileMark(ctx, player, oldest.Mark); err != nil {
			return err
		}
		mostChanges = oldest.Changes
	}
}

// Profile implements Service.
func (d Design) Profile(ctx context.Context, player string) (Profile, error) {
	return d.store.Profile(ctx, player)
}

// Append implements Service.
func (d Design) Append(ctx context.Context, list List, item Item) error {
	if d.oneDocument {
		return d.store.Push(ctx, list, item)
	}
	return d.store.Insert(ctx, list, item)
}

// Items implements Service.
func (d Design) Items(ctx context.Context, list List) (items []Item, err error) {
	if d.oneDocument {
		items, err = d.store.Document(ctx, list)
	} else {
		err = d.store.Records(ctx, list, nil, func(item Item) { items = append(items, item) })
	}
	slices.SortFunc(items, CompareItems)
	return items, err
}

// CompareItems gives the order of a list: by time, and then by id.
func CompareItems(a, b Item) int {
	if a.At != b.At {
		return cmp.Compare(a.At, b.At)
	}
	return bytes.Compare(a.ID[:], b.ID[:])
}
