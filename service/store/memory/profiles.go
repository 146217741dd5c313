package memory

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"grind/service/profile"
)

// Profiles implements profile.Store for one player, whose name it ignores. The zero value is empty. It takes no
// lock, and belongs to one goroutine.
type Profiles struct {
	state   profile.State
	changed bool
	lists   []*List

	filed    map[int64]struct{}
	newMarks []int64 // filed since ForgetChanges
}

// List is a document, or the records that take its place.
type List struct {
	profile.List
	Items  []profile.Item
	Nested bool
	// Bytes is the size of the document, or of the largest record.
	Bytes int

	ids   map[uuid.UUID]struct{} // made once the list is too long to search
	taken int
}

const longestSearched = 64

func (l *List) has(id uuid.UUID) bool {
	if len(l.Items) < longestSearched {
		return slices.ContainsFunc(l.Items, func(item profile.Item) bool { return item.ID == id })
	}
	if l.ids == nil {
		l.ids = map[uuid.UUID]struct{}{}
	}
	for _, item := range l.Items[len(l.ids):] {
		l.ids[item.ID] = struct{}{}
	}
	_, found := l.ids[id]
	return found
}

// Increment implements profile.Store.
func (p *Profiles) Increment(
	_ context.Context, _ string, change profile.Change, mostChanges int64,
) (*profile.Oldest, error) {
	applied, oldest := p.state.Apply(change, mostChanges)
	p.changed = p.changed || applied
	return oldest, nil
}

// FileMark implements profile.Store.
func (p *Profiles) FileMark(_ context.Context, _ string, mark int64) error {
	if p.filed == nil {
		p.filed = map[int64]struct{}{}
	}
	if _, filed := p.filed[mark]; !filed {
		p.filed[mark] = struct{}{}
		p.newMarks = append(p.newMarks, mark)
	}
	return nil
}

// IsFiled implements profile.Store.
func (p *Profiles) IsFiled(_ context.Context, _ string, mark int64) (bool, error) {
	_, filed := p.filed[mark]
	return filed, nil
}

// Profile implements profile.Store.
func (p *Profiles) Profile(context.Context, string) (profile.Profile, error) {
	found := p.state.Profile
	found.Areas = maps.Clone(found.Areas)
	return found, nil
}

func (p *Profiles) find(list profile.List, nested bool) *List {
	for _, l := range p.lists {
		if l.Name == list.Name && l.Kind == list.Kind && l.Nested == nested {
			return l
		}
	}
	return &List{List: list, Nested: nested}
}

func (p *Profiles) add(list profile.List, nested bool, item *profile.Item) error {
	l := p.find(list, nested)
	if l.has(item.ID) {
		return nil
	}
	bytes := max(l.Bytes, list.RecordBytes(item))
	if nested {
		bytes = max(l.Bytes, list.DocumentBytes(nil)) + profile.ElementBytes(len(l.Items), item)
	}
	if bytes > profile.MaxDocumentBytes {
		return profile.ErrTooLarge
	}
	l.Items, l.Bytes = append(l.Items, *item), bytes
	if len(l.Items) == 1 {
		p.lists = append(p.lists, l)
	}
	return nil
}

// Push implements profile.Store.
func (p *Profiles) Push(_ context.Context, list profile.List, item profile.Item) error {
	return p.add(list, true, &item)
}

// Insert implements profile.Store.
func (p *Profiles) Insert(_ context.Context, list profile.List, item profile.Item) error {
	return p.add(list, false, &item)
}

// Document implements profile.Store.
func (p *Profiles) Document(_ context.Context, list profile.List) ([]profile.Item, error) {
	return slices.Clone(p.find(list, true).Items), nil
}

// Records implements profile.Store.
func (p *Profiles) Records(_ context.Context, list profile.List, ids []uuid.UUID, visit func(profile.Item)) error {
	for _, item := range p.find(list, false).Items {
		if ids == nil || slices.Contains(ids, item.ID) {
			visit(item)
		}
	}
	return nil
}

// Lists returns the lists that hold anything.
func (p *Profiles) Lists() []*List { return p.lists }

// Documents counts the documents, records and filed marks included.
func (p *Profiles) Documents() (n int) {
	for _, l := range p.lists {
		n++
		if !l.Nested {
			n += len(l.Items) - 1
		}
	}
	return n + len(p.filed) + int(min(p.state.Changes, 1))
}

// ForgetChanges makes what has been written so far no concern of AddChanges.
func (p *Profiles) ForgetChanges() {
	p.changed = false
	p.newMarks = nil
	for _, l := range p.lists {
		l.taken = len(l.Items)
	}
}

// AddChanges gives a batch the documents that have been written since ForgetChanges.
func (p *Profiles) AddChanges(batch profile.Batch, variant int, player string) (err error) {
	if p.changed {
		err = batch.PutProfile(variant, player, &p.state)
	}
	for i := 0; i < len(p.newMarks) && err == nil; i++ {
		err = batch.AddMark(variant, player, p.newMarks[i])
	}
	for _, l := range p.lists {
		if l.Nested && l.taken < len(l.Items) && err == nil {
			err = batch.PutDocument(variant, l.List, l.Items)
		}
		for i := l.taken; !l.Nested && i < len(l.Items) && err == nil; i++ {
			err = batch.AddRecord(variant, l.List, l.Items[i])
		}
	}
	return err
}
