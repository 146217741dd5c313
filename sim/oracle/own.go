package oracle

import (
	"math"
	"slices"

	"github.com/google/uuid"

	"grind/service/custom"
)

// tolerance is the share of a sum or a value by which a number with a fraction may be off. It lets a store keep 32 bits.
const tolerance = 1e-6

// Own is the truth about one player under a user's expect: the same fold, of their events, each counted once.
type Own struct {
	*custom.Fold
	// Events is those of each group, in the order in which they first arrived.
	Events map[string][]Valued
}

// Valued is an event with the value that is folded.
type Valued struct {
	*custom.Event
	Value custom.Value
}

// OwnTruth takes every delivery, and the fields that each has values for.
func OwnTruth(expect *custom.Expect, fields []custom.Field, delivered []*custom.Event) Own {
	truth, counted, names := Own{expect.NewFold(), map[string][]Valued{}}, make(map[uuid.UUID]bool, len(delivered)), expect.Columns()
	row, value := make([]custom.Value, len(names)), len(expect.By)
	for _, e := range delivered {
		if counted[e.ID] {
			continue
		}
		counted[e.ID], row[value], row[value+1] = true, custom.IntOf(1), custom.TimeOf(e.Time)
		for i, field := range fields {
			for column, name := range names[:value+1] {
				if name == field.Name && (column < value || expect.Op != custom.Count) {
					row[column] = e.Values[i]
				}
			}
		}
		key, _ := expect.Key(row) // an event's values have their fields' kinds
		_ = truth.Add(row)
		truth.Events[key] = append(truth.Events[key], Valued{e, row[value]})
	}
	return truth
}

// OwnMistake is a group whose answer is wrong. A value is Null where there is no such group.
type OwnMistake struct {
	Key              string
	Expected, Actual custom.Value
}

// Judge returns the groups that an answer has wrong, by key. One that a sum or a count leaves out has 0.
func (truth Own) Judge(answer *custom.Fold) (mistakes []OwnMistake) {
	valueOf := func(fold *custom.Fold, key string) custom.Value {
		if group := fold.Group(key); group != nil {
			return group.Value
		} else if fold.Op == custom.Sum || fold.Op == custom.Count {
			return custom.IntOf(0)
		}
		return custom.Value{Kind: custom.Null}
	}
	keys := append(truth.Keys(), answer.Keys()...)
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		expected, actual := valueOf(truth.Fold, key), valueOf(answer, key)
		tied := func(e Valued) bool { // of two in the last millisecond, either is the latest
			return truth.Op == custom.Latest && int64(e.Time) == truth.Group(key).At.Int && truth.Same(key, e.Value, actual)
		}
		if !truth.Same(key, expected, actual) && !slices.ContainsFunc(truth.Events[key], tied) {
			mistakes = append(mistakes, OwnMistake{key, expected, actual})
		}
	}
	return mistakes
}

// Same compares two values of a group: exactly, unless the field has fractions.
func (truth Own) Same(key string, a, b custom.Value) bool {
	if truth.Of.Kind != custom.Float || a.Kind == custom.Null || b.Kind == custom.Null {
		return a == b
	}
	scale := math.Abs(a.Number())
	for i := 0; truth.Op == custom.Sum && i < len(truth.Events[key]); i++ {
		scale += math.Abs(truth.Events[key][i].Value.Float)
	}
	return math.Abs(a.Number()-b.Number()) <= tolerance*scale
}
