package customsim

import (
	"slices"
	"strings"

	"grind/service/custom"
	"grind/sim/oracle"
)

// longestReply is how many characters of a reply an example shows.
const longestReply = 200

// evidence is what the rows of a wrong answer show, beyond the values that they fold to.
type evidence struct {
	Rows int
	// IsEmpty is set for an answer with nothing in it, or only zeros.
	IsEmpty bool
	// ListsEvents is set if there are more rows than groups, and each row could be one of the player's events.
	ListsEvents bool
	// LacksCount is set for a count that has one row for each group, with no column to say how many that stands for.
	LacksCount bool
	// Reply has been redacted. It is empty if the store gave no rows and has no other reply to show.
	Reply string
}

func evidenceOf(v *variant, truth oracle.Own, answer *custom.Fold, witness *custom.Witness) evidence {
	e := evidence{Rows: len(witness.Rows), IsEmpty: true}
	groups := answer.Keys()
	for _, key := range groups {
		e.IsEmpty = e.IsEmpty && truth.NewTally().Gives(answer.Group(key).Value, 1)
	}
	valueColumn := len(truth.By)
	hasValue := func(row []custom.Value) bool { return row[valueColumn].Kind != custom.Absent }
	e.LacksCount = truth.Op == custom.Count && e.Rows > 0 && e.Rows == len(groups) &&
		!slices.ContainsFunc(witness.Rows, hasValue)

	type cell struct{ group, value string }
	sent := map[cell]bool{}
	for key, events := range truth.Events {
		for _, event := range events {
			sent[cell{key, event.Value.String()}] = true
		}
	}
	e.ListsEvents = e.Rows > len(groups) && !slices.ContainsFunc(witness.Rows, func(row []custom.Value) bool {
		key, _ := truth.Key(row) // it has been folded
		return hasValue(row) && !sent[cell{key, row[valueColumn].Canonical().String()}]
	})

	// A secret is taken out before the reply is changed in any way that would hide it.
	reply := []rune(strings.Join(strings.Fields(v.design.Redact(witness.Reply)), " "))
	if len(reply) > longestReply {
		reply = append(reply[:longestReply], '…')
	}
	e.Reply = string(reply)
	return e
}
