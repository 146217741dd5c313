package servetest

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/google/uuid"

	"grind/service/api"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/receipt"
	"grind/service/xp"
	"grind/units"
)

// Noon is the time of the writes below.
const Noon = units.Time(1_767_614_400_000)

// Grant returns the first grant that the checks of this file send with an id. Play, Change and Item are like it.
func Grant(id uuid.UUID) xp.Grant { return xp.Grant{ID: id, Mini: "m", Amount: 3, Time: Noon} }

// Play is like Grant.
func Play(id uuid.UUID) leaderboard.Submission {
	return leaderboard.Submission{
		ID: id, Player: "Andy", Track: "t", Difficulty: "expert", Instrument: "guitar", Modifiers: []string{"a", "b"},
		Score: 5, Accuracy: 99.5, PlayedAt: Noon,
	}
}

// Change is like Grant.
func Change(id uuid.UUID) profile.Change { return profile.Change{ID: id, Battery: 1} }

// Item is like Grant, and returns Andy's list too.
func Item(kind profile.ListKind, id uuid.UUID) (profile.List, profile.Item) {
	list := profile.List{Kind: kind, Player: "Andy", Name: "m"}
	if kind == profile.Encounters {
		return list, profile.Item{ID: id, At: Noon, Text: "beach"}
	}
	return list, profile.Item{ID: id, At: Noon, Text: "cover", Data: []byte{1, 2, 3}}
}

// Write is one kind of write, with one id. Version 0 is the first content, and each other differs from it in one field.
type Write struct {
	Name     string
	Versions int
	Send     func(version int) error
}

// versionsOf makes a Write from the edits of its other versions.
func versionsOf[T any](name string, first T, send func(T) error, edits ...func(*T)) Write {
	return Write{Name: name, Versions: 1 + len(edits), Send: func(version int) error {
		sent := first
		if version > 0 {
			edits[version-1](&sent)
		}
		return send(sent)
	}}
}

type addressed[T any] struct {
	player  string
	content T
}

// Writes returns every kind that the service takes.
func Writes(t *testing.T, c *api.Client, id uuid.UUID) []Write {
	ctx := t.Context()
	type grant = addressed[xp.Grant]
	type play = leaderboard.Submission
	writes := []Write{
		versionsOf("grant", grant{"Andy", Grant(id)}, func(g grant) error {
			return c.Grant(ctx, g.player, g.content, Noon)
		},
			func(g *grant) { g.content.Time++ },
			func(g *grant) { g.content.Amount++ },
			func(g *grant) { g.content.Mini = "n" },
			func(g *grant) { g.player = "Vera" }),
		versionsOf("play", Play(id), func(p play) error { return c.Boards().Submit(ctx, p) },
			func(p *play) { p.Player = "Vera" },
			func(p *play) { p.Score++ },
			func(p *play) { p.PlayedAt++ },
			func(p *play) { p.Track = "u" },
			func(p *play) { p.Modifiers = []string{"ab"} },
			func(p *play) { p.Accuracy = 99 },
			func(p *play) { p.Speed++ }),
	}
	if c.Info.Profiles == "" {
		return writes
	}
	type change = addressed[profile.Change]
	writes = append(writes,
		versionsOf("change", change{"Andy", Change(id)}, func(s change) error {
			return c.Profiles().Change(ctx, s.player, s.content)
		},
			func(s *change) { s.content.Battery++ },
			func(s *change) { s.content.Area = "a" },
			func(s *change) { s.player = "Vera" }))
	type listed struct {
		list profile.List
		item profile.Item
	}
	for _, kind := range []profile.ListKind{profile.Encounters, profile.Magazine} {
		list, item := Item(kind, id)
		edits := []func(*listed){
			func(l *listed) { l.item.At++ }, func(l *listed) { l.item.Text = "" },
			func(l *listed) { l.list.Name = "n" },
		}
		if kind == profile.Magazine {
			edits = append(edits, func(l *listed) { l.item.Data = []byte{1, 2, 4} })
		}
		send := func(l listed) error { return c.Profiles().Append(ctx, l.list, l.item) }
		writes = append(writes, versionsOf(string(kind), listed{list, item}, send, edits...))
	}
	return writes
}

// Everything returns, as text, all that any version of those writes could change.
func Everything(t *testing.T, c *api.Client, id uuid.UUID) (text string) {
	t.Helper()
	ctx := t.Context()
	add := func(answer any, err error) {
		if err != nil {
			t.Fatal(err)
		}
		text += fmt.Sprintf("%v\n", answer)
	}
	played, _, err := c.Boards().Submission(ctx, id)
	add(played, err)
	add(c.Boards().Page(ctx, new(Play(id)).Board(), 0, 10))
	for _, player := range []string{"Andy", "Vera"} {
		add(c.Totals(ctx, player, nil))
		add(c.Boards().Plays(ctx, player))
		if c.Info.Profiles == "" {
			continue
		}
		add(c.Profiles().Profile(ctx, player))
		for _, name := range []string{"m", "n"} {
			add(c.Profiles().Items(ctx, profile.List{Kind: profile.Encounters, Player: player, Name: name}))
			add(c.Profiles().Items(ctx, profile.List{Kind: profile.Magazine, Player: player, Name: name}))
		}
	}
	return text
}

// SendFirst makes the first version of each write.
func SendFirst(t *testing.T, c *api.Client, id uuid.UUID) {
	t.Helper()
	for _, w := range Writes(t, c, id) {
		if err := w.Send(0); err != nil {
			t.Errorf("%s: %v", w.Name, err)
		}
	}
}

// CheckKnown checks that writes which have been made can be made again, but not in another version, and that neither
// changes anything.
func CheckKnown(t *testing.T, c *api.Client, id uuid.UUID, writes []Write) {
	t.Helper()
	before := Everything(t, c, id)
	for _, w := range writes {
		for version := 1; version < w.Versions; version++ {
			if err := w.Send(version); !errors.Is(err, receipt.ErrIDReused) {
				t.Errorf("version %d of a %s got %v", version, w.Name, err)
			}
		}
		if err := w.Send(0); err != nil {
			t.Errorf("the redelivery of a %s got %v", w.Name, err)
		}
	}
	if after := Everything(t, c, id); after != before {
		t.Errorf("the service had\n%s\nand now has\n%s", before, after)
	}
}

// CheckOverlapping sends two copies each of two versions of a write at once. Both of one version must be acknowledged,
// both of the other refused, and the service must end as one that was sent only the first.
func CheckOverlapping(t *testing.T, url string, rounds int) {
	t.Helper()
	raced := Connect(t, url, "raced/")
	calm := Connect(t, url, "calm/")
	for round := range rounds {
		id := uuid.UUID{0xff, byte(round)}
		for kind, w := range Writes(t, raced, id) {
			versions := [2]int{0, 1 + round%(w.Versions-1)}
			var answers [4]error
			var sending sync.WaitGroup
			for i := range answers {
				sending.Go(func() { answers[i] = untilAnswered(func() error { return w.Send(versions[i%2]) }) })
			}
			sending.Wait()
			won := 0
			if answers[0] != nil {
				won = 1
			}
			for i, err := range answers {
				if i%2 == won && err != nil || i%2 != won && !errors.Is(err, receipt.ErrIDReused) {
					t.Fatalf("versions %v of a %s, twice over, got %v", versions, w.Name, answers)
				}
			}
			if err := Writes(t, calm, id)[kind].Send(versions[won]); err != nil {
				t.Fatal(err)
			}
		}
		if got, want := Everything(t, raced, id), Everything(t, calm, id); got != want {
			t.Fatalf("after round %d the service has\n%s\nwant\n%s", round, got, want)
		}
	}
}

// untilAnswered sends again after a 503, which a server may cause when its transactions contend.
func untilAnswered(send func() error) (err error) {
	for range 10 {
		err = send()
		if err == nil || errors.Is(err, receipt.ErrIDReused) {
			break
		}
	}
	return err
}

// CheckUpgraded is CheckKnown for writes that were made before there were receipts. Among them is the same grant to
// Maya. Of a change only the id is known, so other content is passed over and not refused.
func CheckUpgraded(t *testing.T, c *api.Client, id uuid.UUID) {
	t.Helper()
	before := Everything(t, c, id)
	var refusable []Write
	for _, w := range Writes(t, c, id) {
		if w.Name != "change" {
			refusable = append(refusable, w)
		} else if err := errors.Join(w.Send(1), w.Send(0)); err != nil {
			t.Error(err)
		}
	}
	CheckKnown(t, c, id, refusable)
	if err := c.Grant(t.Context(), "Maya", Grant(id), Noon); err != nil {
		t.Errorf("the redelivery of a grant that shares its id got %v", err)
	}
	if after := Everything(t, c, id); after != before {
		t.Errorf("the service had\n%s\nand now has\n%s", before, after)
	}
}
