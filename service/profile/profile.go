// Package profile is the domain of a social game: a player's counters, their encounters with each model, and their
// magazines of images. Its two designs differ in whether a list is one document or a record for each item.
package profile

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"

	"grind/units"
)

// Profile is a player's counters. One who has had no change has zeros.
type Profile struct {
	Battery    int64            `json:"battery"`
	Pictures   int64            `json:"pictures"`
	QuestLevel int64            `json:"quest_level"`
	Areas      map[string]int64 `json:"areas"`   // steps taken in each of the quest's; nil if there are none
	Changes    int64            `json:"changes"` // how many have been applied
}

// Change adds to some counters, in one atomic operation.
type Change struct {
	ID         uuid.UUID `json:"id"`
	Battery    int64     `json:"battery,omitempty"`
	Pictures   int64     `json:"pictures,omitempty"`
	QuestLevel int64     `json:"quest_level,omitempty"`
	Area       string    `json:"area,omitempty"` // or "" for none
	AreaSteps  int64     `json:"area_steps,omitempty"`
}

// Remembered is how many of its latest changes a profile holds the marks of.
// Older marks are filed as records of their own.
const Remembered = 128

// Mark is what a profile remembers of a change.
func (c Change) Mark() int64 { return int64(xxh3.Hash(c.ID[:])) }

// State is a profile as it is stored.
type State struct {
	Profile
	Marks []int64 // oldest first
}

// Oldest is what a writer needs in order to change a profile that has no room for another mark.
type Oldest struct {
	Mark    int64 // the one that the next change will push out
	Changes int64 // how many the profile had when it was read
}

// Apply is what Store.Increment does, for the stores that have no increment of their own.
func (s *State) Apply(c Change, mostChanges int64) (applied bool, _ *Oldest) {
	mark := c.Mark()
	if slices.Contains(s.Marks, mark) {
		return false, nil
	}
	if s.Changes > mostChanges {
		return false, &Oldest{Mark: s.Marks[0], Changes: s.Changes}
	}
	s.Marks = append(s.Marks[max(len(s.Marks)+1-Remembered, 0):], mark)
	s.Battery += c.Battery
	s.Pictures += c.Pictures
	s.QuestLevel += c.QuestLevel
	s.Changes++
	if c.Area != "" {
		if s.Areas == nil {
			s.Areas = map[string]int64{}
		}
		s.Areas[c.Area] += c.AreaSteps
	}
	return true, nil
}

// ListKind says what a list holds.
type ListKind string

// The values of ListKind.
const (
	Encounters ListKind = "encounters" // with one model
	Magazine   ListKind = "magazine"   // its images
)

// List names one of a player's lists. No name may hold a NUL.
type List struct {
	Kind   ListKind
	Player string
	Name   string // the model's, or the magazine's
}

// Item is an encounter or an image.
type Item struct {
	ID   uuid.UUID  `json:"id"`
	At   units.Time `json:"at"`
	Text string     `json:"text"`           // where they met, or the caption
	Data []byte     `json:"data,omitempty"` // the image; nil if there is none
}

// ErrTooLarge is the refusal of a write that would take a document past MaxDocumentBytes. It changes nothing.
var ErrTooLarge = errors.New("the document would pass 16 MiB")

// Service is the domain as a game sees it: a design on a store, a cache in front of one, or a client.
type Service interface {
	// Change and Append each handle one delivery. Any error but ErrTooLarge means that it will come again.
	Change(ctx context.Context, player string, change Change) error
	Append(ctx context.Context, list List, item Item) error
	Profile(ctx context.Context, player string) (Profile, error)
	// Items returns a whole list, in order of time and then of id.
	Items(ctx context.Context, list List) ([]Item, error)
}

// Store is all that a design needs of a database. Each method is one atomic request; on a real store they may overlap.
type Store interface {
	// Increment applies a change, unless the profile holds its mark. It makes the profile if need be. If the profile
	// lacks the mark and has had more than mostChanges, Increment changes nothing and returns the profile's oldest
	// mark.
	Increment(ctx context.Context, player string, change Change, mostChanges int64) (*Oldest, error)
	// FileMark stores a mark as a record of its own, and IsFiled looks for one.
	FileMark(ctx context.Context, player string, mark int64) error
	IsFiled(ctx context.Context, player string, mark int64) (bool, error)
	Profile(ctx context.Context, player string) (Profile, error)

	// Push appends to the array in a list's one document, unless that has an item with the same id.
	Push(ctx context.Context, list List, item Item) error
	// Document returns that array, in a slice that the caller may change.
	Document(ctx context.Context, list List) ([]Item, error)

	// Insert stores an item as a record of its own, unless the list has one with the same id.
	Insert(ctx context.Context, list List, item Item) error
	// Records visits a list's records in any order: those with the given ids, or all of them if ids is nil.
	Records(ctx context.Context, list List, ids []uuid.UUID, visit func(Item)) error
}

// Batch takes documents for a bulk load, and keeps no part of its arguments but the items' text and data. Between two
// commits it is given each key at most once.
type Batch interface {
	// PutProfile and PutDocument replace what an earlier load has stored.
	PutProfile(variant int, player string, state *State) error
	PutDocument(variant int, list List, items []Item) error
	// AddRecord and AddMark are given only what is new.
	AddRecord(variant int, list List, item Item) error
	AddMark(variant int, player string, mark int64) error
	Close() error
}
