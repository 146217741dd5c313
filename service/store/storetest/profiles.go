package storetest

import (
	"errors"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"grind/service/profile"
	"grind/units"
)

// profileChecks makes requests of a service, with a new id for each write.
type profileChecks struct {
	*testing.T
	profile.Service
	ids *uint16
}

func (c profileChecks) newID() uuid.UUID {
	*c.ids++
	return uuid.UUID{byte(*c.ids >> 8), byte(*c.ids)}
}

func (c profileChecks) change(change profile.Change) profile.Change {
	change.ID = c.newID()
	report(c.T, c.Change(c.Context(), "Andy", change))
	return change
}

func (c profileChecks) add(list profile.List, item profile.Item) profile.Item {
	item.ID = c.newID()
	report(c.T, c.Append(c.Context(), list, item))
	return item
}

func (c profileChecks) hasProfile(player string, want profile.Profile) {
	c.Helper()
	got, err := c.Profile(c.Context(), player)
	report(c.T, err)
	equal(c.T, got, want)
}

func (c profileChecks) hasItems(list profile.List, want ...profile.Item) {
	c.Helper()
	got, err := c.Items(c.Context(), list)
	report(c.T, err)
	equal(c.T, got, want)
}

// RunProfile checks what profile.Service promises of one player's requests, one at a time.
func RunProfile(t *testing.T, s profile.Service) {
	c := profileChecks{t, s, new(uint16)}
	meetings := profile.List{Kind: profile.Encounters, Player: "Andy", Name: "Vera"}
	c.hasProfile("Andy", profile.Profile{})
	c.hasItems(meetings)

	opening := c.change(profile.Change{Battery: 80, Pictures: 22_451, QuestLevel: 4, Area: "area2", AreaSteps: 1})
	c.change(profile.Change{Battery: -10, Pictures: 1})
	c.hasProfile("Andy", profile.Profile{
		Battery: 70, Pictures: 22_452, QuestLevel: 4, Areas: map[string]int64{"area2": 1}, Changes: 2,
	})
	c.change(profile.Change{QuestLevel: 1, Area: "area2", AreaSteps: 1})
	report(t, s.Change(t.Context(), "Andy", opening))
	want := profile.Profile{
		Battery: 70, Pictures: 22_452, QuestLevel: 5, Areas: map[string]int64{"area2": 2}, Changes: 3,
	}
	c.hasProfile("Andy", want)

	second := c.add(meetings, profile.Item{At: 20, Text: "beach"})
	first := c.add(meetings, profile.Item{At: 10, Text: "rooftop"})
	c.hasItems(meetings, first, second)
	third := c.add(meetings, profile.Item{At: 30, Text: "harbour"})
	report(t, s.Append(t.Context(), meetings, first))
	c.hasItems(meetings, first, second, third)

	for i, name := range AwkwardNames() {
		c.change(profile.Change{Area: name, AreaSteps: int64(i)})
		want.Areas[name] = int64(i)
		want.Changes++
		for _, kind := range []profile.ListKind{profile.Encounters, profile.Magazine} {
			list := profile.List{Kind: kind, Player: "Andy", Name: name}
			item := profile.Item{At: units.Time(i), Text: name}
			if kind == profile.Magazine {
				item.Data = []byte{0, byte(i), 255}
			}
			c.hasItems(list, c.add(list, item))
		}
	}
	c.hasProfile("Andy", want)

	for want.Changes < profile.Remembered+2 { // so that the first change's mark has left the profile
		c.change(profile.Change{})
		want.Changes++
	}
	report(t, s.Change(t.Context(), "Andy", opening))
	c.hasProfile("Andy", want)
}

// RunConcurrentProfiles checks that players stay apart, and that no write is lost or doubled when many overlap.
func RunConcurrentProfiles(t *testing.T, s profile.Service) {
	const writes = 12
	c := profileChecks{t, s, new(uint16(1 << 15))} // apart from the ids of RunProfile, which may share the service
	for _, player := range AwkwardNames() {
		list := profile.List{Kind: profile.Encounters, Player: player, Name: "Vera"}
		var sending errgroup.Group
		var items []profile.Item
		for i := range writes {
			change := profile.Change{ID: c.newID(), Pictures: 1}
			item := profile.Item{ID: c.newID(), At: units.Time(i), Text: player}
			items = append(items, item)
			for range 2 {
				sending.Go(func() error {
					return errors.Join(s.Change(t.Context(), player, change), s.Append(t.Context(), list, item))
				})
			}
		}
		report(t, sending.Wait())
		c.hasProfile(player, profile.Profile{Pictures: writes, Changes: writes})
		c.hasItems(list, items...)
	}
}

// RunLongMemory checks that a change is known again after far more than profile.Remembered others, which overlap.
func RunLongMemory(t *testing.T, s profile.Service) {
	const changes = 2*profile.Remembered + 44
	var sending errgroup.Group
	sending.SetLimit(4)
	for i := range 2 * changes {
		sending.Go(func() error {
			return s.Change(t.Context(), "Maya", profile.Change{
				ID: uuid.UUID{byte(i % changes), byte(i % changes >> 8)}, Battery: 1,
			})
		})
	}
	report(t, sending.Wait())
	profileChecks{T: t, Service: s}.hasProfile("Maya", profile.Profile{Battery: changes, Changes: changes})
}

// RunDocumentLimit checks that a nested list takes exactly profile.MaxDocumentBytes, and refuses one byte more.
func RunDocumentLimit(t *testing.T, nested profile.Service) {
	c := profileChecks{t, nested, new(uint16)}
	list := profile.List{Kind: profile.Magazine, Player: "Andy", Name: "heavy"}
	var items []profile.Item
	for i := range 11 { // so that an index has two digits
		items = append(items,
			c.add(list, profile.Item{At: units.Time(i), Text: "caption", Data: make([]byte, 1+i/10*(15<<20))}))
	}
	last := profile.Item{ID: c.newID(), At: 99}
	last.Data = make([]byte, profile.MaxDocumentBytes-list.DocumentBytes(append(items, last))+1)
	if err := nested.Append(t.Context(), list, last); !errors.Is(err, profile.ErrTooLarge) {
		t.Errorf("one byte too many gave %v", err)
	}
	last.Data = last.Data[1:]
	report(t, nested.Append(t.Context(), list, last))
	stored, err := nested.Items(t.Context(), list)
	report(t, err)
	equal(t, list.DocumentBytes(stored), profile.MaxDocumentBytes)
}
