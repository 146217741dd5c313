package oracle

import (
	"math"
	"slices"
	"strconv"

	"grind/service/custom"
	"grind/units"
)

// The most by which one rounding changes a number, as a share of it.
const (
	rounding64 = 1.0 / (1 << 53)
	rounding32 = 1.0 / (1 << 24)
)

// Tally is the fold of some of a group's events.
type Tally struct {
	expect *custom.Expect
	events int

	whole int64 // the count, or the sum of whole numbers
	// sums has that of numbers with fractions, for each of their stored forms.
	sums          [forms]carefulSum
	gains, losses float64

	// best is the highest value, or those of the latest millisecond, any of which is the latest.
	best   []custom.Value
	bestAt units.Time
}

// NewTally returns one of no events.
func (truth Own) NewTally() *Tally { return &Tally{expect: truth.Expect} }

// Clone returns a copy that can be added to.
func (t *Tally) Clone() *Tally {
	clone := *t
	clone.best = slices.Clone(t.best)
	return &clone
}

const forms = 3

// storedForms returns a number as it is, and as a store of 32 bits gives it back: widened, or by its shortest digits.
func storedForms(x float64) [forms]float64 {
	widened := float64(float32(x))
	byDigits, _ := strconv.ParseFloat(strconv.FormatFloat(widened, 'g', -1, 32), 64) // which has just been written
	return [forms]float64{x, widened, byDigits}
}

// carefulSum keeps what each addition rounds away, by Neumaier's method.
type carefulSum struct{ sum, lost float64 }

func (c *carefulSum) add(x float64) {
	larger, smaller := c.sum, x
	if math.Abs(larger) < math.Abs(smaller) {
		larger, smaller = smaller, larger
	}
	c.sum = larger + smaller
	c.lost += larger - c.sum + smaller
}

func (c *carefulSum) total() float64 { return c.sum + c.lost }

func (t *Tally) addsUp() bool { return t.expect.Op == custom.Sum || t.expect.Op == custom.Count }

// Add counts an event once more.
func (t *Tally) Add(e Valued) {
	t.events++
	switch v := e.Value; {
	case t.addsUp() && v.Kind == custom.Float:
		for i, form := range storedForms(v.Float) {
			t.sums[i].add(form)
		}
		t.gains += max(v.Float, 0)
		t.losses += max(-v.Float, 0)
	case t.addsUp():
		t.whole += v.Int
	case t.best == nil,
		t.expect.Op == custom.Latest && e.Time > t.bestAt,
		t.expect.Op == custom.Max && (v.Int > t.best[0].Int || v.Float > t.best[0].Float || v.Text > t.best[0].Text):
		t.best, t.bestAt = append(t.best[:0], v), e.Time
	case t.expect.Op == custom.Latest && e.Time == t.bestAt:
		t.best = append(t.best, v)
	}
}

// Value is the right answer.
func (t *Tally) Value() custom.Value {
	switch {
	case t.addsUp() && t.expect.Of.Kind == custom.Float && t.events > 0:
		return custom.FloatOf(t.sums[0].total())
	case t.addsUp():
		return custom.IntOf(t.whole)
	case t.best == nil:
		return custom.Value{Kind: custom.Null}
	}
	return t.best[0]
}

// Gives reports whether a store that holds exactly these events could give an answer, in so many rows. Only a number
// with a fraction may differ from Value, and only by rounding.
func (t *Tally) Gives(actual custom.Value, rows int) bool {
	return t.gives(actual, t.expect.Float32 && rows < t.events, rows)
}

// GivesIn32Bits is Gives for a store that keeps a running total in 32 bits.
func (t *Tally) GivesIn32Bits(actual custom.Value, rows int) bool {
	return t.gives(actual, rows < t.events, rows)
}

func (t *Tally) gives(actual custom.Value, addsIn32Bits bool, rows int) bool {
	actual = actual.Canonical()
	switch {
	case t.expect.Of.Kind != custom.Float || actual.Kind == custom.Null:
		return actual == t.Value() || slices.Contains(t.best, actual)
	case !t.addsUp():
		return slices.ContainsFunc(t.best, func(v custom.Value) bool {
			stored := storedForms(v.Float)
			return slices.Contains(stored[:], actual.Number())
		})
	}
	// Each value is rounded once, and so is each partial sum, which in any order is no larger than the gains or the
	// losses.
	turnover := t.gains + t.losses
	largestPartial := max(t.gains, t.losses)
	slack := rounding64 * (2*turnover + float64(t.events)*largestPartial)
	if addsIn32Bits { // twice, since a number is read back by its shortest digits
		slack += 2 * rounding32 * (turnover + float64(t.events-rows)*largestPartial)
	}
	return slices.ContainsFunc(t.sums[:], func(sum carefulSum) bool {
		return math.Abs(sum.total()-actual.Number()) <= slack
	})
}
