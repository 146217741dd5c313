// Package oracle says what each answer must be. It shares no code with the designs that it judges, and does
// everything the plain way: it knows nothing of cuts, rollups or stores.
package oracle

import (
	"iter"
	"slices"
	"strings"

	"github.com/google/uuid"

	"grind/sim/traffic"
)

// XP is the truth about one player: XP by mini.
type XP map[string]int64

// Truth adds up the events of some deliveries, each counted once. It goes by the ids, not by Delivery.Repeat.
func Truth(deliveries []traffic.Delivery) XP {
	truth := XP{}
	counted := make(map[uuid.UUID]struct{}, len(deliveries))
	for i := range deliveries {
		d, before := &deliveries[i], len(counted)
		counted[d.ID] = struct{}{}
		if len(counted) > before {
			truth[d.Mini] += d.Amount
		}
	}
	return truth
}

// Mistake is a mini whose XP is not what it should be.
type Mistake struct {
	Mini             string
	Expected, Actual int64
}

// Judge returns where an answer differs from the truth, by mini. A mini that is left out has 0 XP, and one that
// is listed twice has the sum.
func (truth XP) Judge(answer iter.Seq2[string, int64]) []Mistake {
	excess := make(XP, len(truth))
	for mini, xp := range truth {
		excess[mini] = -xp
	}
	for mini, xp := range answer {
		excess[mini] += xp
	}
	var mistakes []Mistake
	for mini, off := range excess {
		if off != 0 {
			mistakes = append(mistakes, Mistake{Mini: mini, Expected: truth[mini], Actual: truth[mini] + off})
		}
	}
	slices.SortFunc(mistakes, func(a, b Mistake) int { return strings.Compare(a.Mini, b.Mini) })
	return mistakes
}
