package traffic

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"

	"grind/units"
)

// Start is when generated traffic begins: Monday 5 January 2026, 00:00 UTC.
const Start units.Time = 1_767_571_200_000

// Generator is the Source for a Config and a seed.
type Generator struct {
	config  Config
	seed    uint64
	idSalt  uint64
	days    int
	minis   []string
	outages []Outage // earliest first

	habits                              []habit
	utcOffsets                          []int
	habitPicker, hourPicker, miniPicker *weighted
}

// NewGenerator takes a Config that has passed Check.
func NewGenerator(config Config, seed uint64) *Generator {
	g := &Generator{
		config: config, seed: seed, idSalt: xxh3.HashSeed([]byte("event id"), seed),
		days: int(config.Weeks) * 7, minis: miniNames(int(config.Minis)),
		habits: habits(), utcOffsets: utcOffsets(), hourPicker: localHours(), miniPicker: newZipf(int(config.Minis)),
	}
	if config.Hours != nil {
		g.hourPicker = newWeighted(config.Hours...)
		g.utcOffsets = []int{0}
	}
	var shares []float64
	for _, h := range g.habits {
		shares = append(shares, h.share)
	}
	g.habitPicker = newWeighted(shares...)
	g.outages = slices.SortedFunc(slices.Values(config.Delivery.Outages), func(a, b Outage) int {
		return cmp.Compare(a.At, b.At)
	})
	return g
}

func miniNames(n int) []string {
	names := []string{
		"Gnoll Brute", "Gryphon Rider", "S.A.F.E. Pilot", "Chain Lightning", "Bog Witch", "Stone Warden",
		"Ember Imp", "Frost Archer", "Tunnel Rat", "Sky Lancer", "Moss Troll", "Clockwork Owl",
	}
	for len(names) < n {
		names = append(names, fmt.Sprintf("Mini %d", len(names)+1))
	}
	return names[:n]
}

// Players implements Source.
func (g *Generator) Players() int { return int(g.config.Players) }

// Name implements Source.
func (g *Generator) Name(player int) string {
	if player < 0 {
		return GuestName(player)
	}
	return "p" + strconv.Itoa(MaxPlayers + player)[1:]
}

// Span implements Source.
func (g *Generator) Span() (start, end units.Time) {
	return Start, Start.Add(units.Duration(g.days) * units.Day)
}

// Size implements Source.
func (g *Generator) Size() int64 {
	c := g.config
	present := (1 - float64(c.Joining)/2) * (1 - float64(c.Leaving)/2)
	each := c.EntriesEach()*present + float64(c.Veterans.Players)*float64(c.Minis)
	return int64(float64(c.Players) * each * (1 + float64(c.Delivery.Duplicates)))
}

// EventName implements Source.
func (g *Generator) EventName(_ int, id uuid.UUID) string { return id.String() }

// History implements Source.
func (g *Generator) History(player int, until units.Time, buffer []Delivery) ([]Delivery, error) {
	t := g.traits(player)
	s := scratch{times: make([]int32, 0, 64), events: make([]Event, 0, 64)}
	onTime := buffer[:0]
	for day := 0; day < g.days && Start.Add(units.Duration(day)*units.Day) < until; day++ {
		g.play(&t, day, &s)
		onTime = g.deliver(&t, day, &s, onTime)
	}
	return Before(mergeLate(onTime, s.late), until), nil
}

// streamWindow is about how many deliveries Stream sorts at once. A busier day is generated once for each window.
const streamWindow = 2_000_000

// Stream implements Source. It holds one window of events and the messages that are still on their way.
func (g *Generator) Stream(ctx context.Context, extra []Addressed, emit func(Addressed, string) error) error {
	return g.stream(ctx, 1+units.Duration(g.Size()/int64(g.days)/streamWindow), extra, emit)
}

func (g *Generator) stream(
	ctx context.Context, windowsADay units.Duration, extra []Addressed, emit func(Addressed, string) error,
) error {
	pending := slices.Clone(extra)
	var due []Addressed
	windows := units.Duration(g.days) * windowsADay
	for window := range windows {
		from := Start.Add(window * units.Day / windowsADay)
		to := Start.Add((window + 1) * units.Day / windowsADay)
		pending = g.appendSent(ctx, pending, int(window/windowsADay), from, to)
		if err := ctx.Err(); err != nil {
			return err
		}
		due = due[:0]
		pending = slices.DeleteFunc(pending, func(d Addressed) bool {
			arrived := d.At < to || window == windows-1
			if arrived {
				due = append(due, d)
			}
			return arrived
		})
		slices.SortFunc(due, CompareAddressed)
		for _, d := range due {
			if err := emit(d, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendSent appends every delivery of the events that happen on day with from <= time < to.
func (g *Generator) appendSent(ctx context.Context, all []Addressed, day int, from, to units.Time) []Addressed {
	var s scratch
	var sent []Delivery
	for player := 0; player < g.Players() && ctx.Err() == nil; player++ {
		t := g.traits(player)
		s.late = s.late[:0]
		g.play(&t, day, &s)
		sent = g.deliver(&t, day, &s, sent[:0])
		sent = append(sent, s.late...)
		for _, d := range sent {
			if d.Time >= from && d.Time < to {
				all = append(all, Addressed{Delivery: d, Player: player})
			}
		}
	}
	return all
}
