package profile

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"grind/units"
)

// About what an Item and a heading take in memory, without the item's text and data.
const itemOverhead, headingBytes = 64, 32

func (i *Item) memoryBytes() int { return itemOverhead + len(i.Text) + len(i.Data) }

// heading is enough of a record to sort it, and to fetch it again.
type heading struct {
	id    uuid.UUID
	at    units.Time
	bytes int
}

// Pages is a list, as it was when it was opened, read in order a part at a time.
type Pages struct {
	// MostBytes is about the most memory that it holds at once, and LargestItemBytes that of any one item.
	MostBytes, LargestItemBytes int

	store     Store
	list      List
	pageBytes int
	whole     []Item    // a list that is one page
	unread    []heading // or else the records that are left
}

// Pages opens a list. One that fits in pageBytes takes one request, and so does one that is a document, which is one
// page whatever its size. Records are not stored in order of time, so a longer list is read twice: here, to sort it.
func (d Design) Pages(ctx context.Context, list List, pageBytes int) (*Pages, error) {
	p := &Pages{store: d.store, list: list, pageBytes: pageBytes}
	total := 0
	add := func(item Item) {
		total += item.memoryBytes()
		p.LargestItemBytes = max(p.LargestItemBytes, item.memoryBytes())
		p.whole = append(p.whole, item)
		if total > pageBytes && !d.oneDocument {
			p.keepOnlyHeadings()
		}
	}
	if err := d.eachItem(ctx, list, add); err != nil {
		return nil, err
	}
	slices.SortFunc(p.whole, CompareItems)
	slices.SortFunc(p.unread, func(a, b heading) int {
		return CompareItems(Item{ID: a.id, At: a.at}, Item{ID: b.id, At: b.at})
	})
	p.MostBytes = total
	if len(p.unread) > 0 {
		p.MostBytes = max(pageBytes, p.LargestItemBytes) + len(p.unread)*headingBytes
	}
	return p, nil
}

func (d Design) eachItem(ctx context.Context, list List, visit func(Item)) error {
	if !d.oneDocument {
		return d.store.Records(ctx, list, nil, visit)
	}
	items, err := d.store.Document(ctx, list)
	for _, item := range items {
		visit(item)
	}
	return err
}

func (p *Pages) keepOnlyHeadings() {
	for _, item := range p.whole {
		p.unread = append(p.unread, heading{item.ID, item.At, item.memoryBytes()})
	}
	p.whole = nil
}

// Next returns the next page, which is empty only after the last.
func (p *Pages) Next(ctx context.Context) ([]Item, error) {
	if len(p.unread) == 0 {
		page := p.whole
		p.whole = nil
		return page, nil
	}
	var ids []uuid.UUID
	bytes := 0
	for _, h := range p.unread {
		bytes += h.bytes
		if bytes > p.pageBytes && len(ids) > 0 {
			break
		}
		ids = append(ids, h.id)
	}
	page := make([]Item, 0, len(ids))
	if err := p.store.Records(ctx, p.list, ids, func(item Item) { page = append(page, item) }); err != nil {
		return nil, err
	}
	if len(page) != len(ids) {
		return nil, fmt.Errorf("the store returned %d of %d records that it had listed", len(page), len(ids))
	}
	p.unread = p.unread[len(ids):]
	slices.SortFunc(page, CompareItems)
	return page, nil
}
