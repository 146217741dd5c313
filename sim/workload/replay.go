package workload

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"grind/sim/traffic"
	"grind/units"
)

// Replayed is what a design shows after a replay, and what is wrong with that.
type Replayed struct {
	// Header and Rows are a table, whose first TextColumns columns hold text and the rest numbers.
	Header      []string
	TextColumns int
	Rows        [][]string
	Mistakes    []Mistake
	// AllRight is what to say if there are no mistakes.
	AllRight string
	// JSON is all that the design shows, in the domain's own shape.
	JSON json.RawMessage
}

// Mistake is one thing that a replay shows wrongly.
type Mistake struct {
	Player string `json:"player"`
	// Subject is the mini, the board, the counter, the list or the group.
	Subject string `json:"subject"`
	// Message is a whole sentence.
	Message string `json:"message"`
}

// AddRow adds one to the table.
func (r *Replayed) AddRow(cells ...string) { r.Rows = append(r.Rows, cells) }

// AddMistake adds one with a formatted message.
func (r *Replayed) AddMistake(player, subject, format string, args ...any) {
	r.Mistakes = append(r.Mistakes, Mistake{player, subject, fmt.Sprintf(format, args...)})
}

// Wrong returns the mistakes for JSON, in which none must be an empty list.
func (r *Replayed) Wrong() []Mistake { return append([]Mistake{}, r.Mistakes...) }

// EachReplayed lends do the deliveries before until of each player who has any, in the order of their names.
func EachReplayed(
	ctx context.Context, source traffic.Source, until units.Time,
	do func(player int, history []traffic.Delivery) error,
) (err error) {
	var history []traffic.Delivery
	for player := range source.Players() {
		history, err = source.History(player, until, history)
		if err = cmp.Or(err, ctx.Err()); err == nil && len(history) > 0 {
			err = do(player, history)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
