package traffic

import (
	"context"

	"github.com/google/uuid"

	"grind/units"
)

// Share is a range of a source's players, as a Source of its own, in which they are numbered from 0.
type Share struct {
	Source
	// First is the number that the first of them has in the whole.
	First   int
	players int
}

// Divide returns one of so many shares, which differ in size by a player at most.
func Divide(whole Source, index, shares int) Share {
	first := index * whole.Players() / shares
	return Share{whole, first, (index+1)*whole.Players()/shares - first}
}

// AsShare takes a source that may be the whole.
func AsShare(source Source) Share {
	if share, is := source.(Share); is {
		return share
	}
	return Divide(source, 0, 1)
}

// WholeSize is about how many deliveries all the shares of a source have together.
func WholeSize(source Source) int64 {
	if own, is := source.(*Own); is {
		source = own.Source
	}
	return AsShare(source).Source.Size()
}

// Population is how many players the whole has.
func (s Share) Population() int { return s.Source.Players() }

// Players implements Source.
func (s Share) Players() int { return s.players }

// Name implements Source.
func (s Share) Name(player int) string {
	if player < 0 {
		return GuestName(player)
	}
	return s.Source.Name(s.First + player)
}

// Size implements Source.
func (s Share) Size() int64 {
	return int64(float64(s.Source.Size()) * float64(s.players) / float64(s.Population()))
}

// History implements Source.
func (s Share) History(player int, until units.Time, buffer []Delivery) ([]Delivery, error) {
	return s.Source.History(s.First+player, until, buffer)
}

// EventName implements Source.
func (s Share) EventName(player int, id uuid.UUID) string {
	return s.Source.EventName(s.First+player, id)
}

// Stream implements Source.
func (s Share) Stream(ctx context.Context, extra []Addressed, emit func(Addressed, string) error) error {
	for i := range extra {
		extra[i].Player += s.First
	}
	return s.Source.Stream(ctx, extra, func(d Addressed, eventName string) error {
		d.Player -= s.First
		if d.Player < 0 || d.Player >= s.players {
			return nil
		}
		return emit(d, eventName)
	})
}
