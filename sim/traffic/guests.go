package traffic

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"grind/units"
)

// A guest is a player who is not in the traffic, and has a negative number. Guests make any amount of extra writes, and
// change nothing that the traffic's own players read.

// GuestName is what every Source calls a guest.
func GuestName(guest int) string { return "~guest" + strconv.Itoa(-guest) }

const (
	guestsAtOnce, writesAGuest = 4096, 50
	guestModels                = 1024
)

// Guests is an endless stream of deliveries. Each guest repeats the last ones of a real player, as new events.
type Guests struct {
	models [][]Delivery
	salt   uint64
}

// NewGuests takes a source that has some deliveries. Streams with different salts have no event in common.
func NewGuests(source Source, salt uint64) (*Guests, error) {
	g := &Guests{salt: salt}
	for player := 0; player < source.Players() && len(g.models) < guestModels; player++ {
		history, err := source.History(player, units.Forever, nil)
		if err != nil {
			return nil, err
		} else if len(history) > 0 {
			g.models = append(g.models, slices.Clone(history[max(len(history)-writesAGuest, 0):]))
		}
	}
	return g, nil
}

// Guest says whose the nth delivery is.
func (*Guests) Guest(n int) int {
	return -1 - n/(guestsAtOnce*writesAGuest)*guestsAtOnce - n%guestsAtOnce
}

// Delivery returns the nth delivery.
func (g *Guests) Delivery(n int) Addressed {
	model := g.models[n%guestsAtOnce%len(g.models)]
	turn := n / guestsAtOnce % writesAGuest
	d := Addressed{Delivery: model[turn%len(model)], Player: g.Guest(n)}
	// A repeat gets the same id as its first delivery, and every id keeps its version.
	fresh := xxh3.HashSeed(d.ID[:], g.salt+uint64(-d.Player*writesAGuest+turn/len(model)))
	binary.BigEndian.PutUint32(d.ID[:], uint32(fresh))
	binary.BigEndian.PutUint32(d.ID[12:], uint32(fresh>>32))
	return d
}

// IsGuest reports whether a number is a guest's, and not that of a player of the traffic.
func IsGuest(player int) bool { return player < 0 }
