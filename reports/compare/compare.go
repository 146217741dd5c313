// Package compare says how two results differ. Any change in an exact count is real. Another figure differs only beyond
// the room by which runs of the same code do, and a latency only if the interval from its rounds says so.
package compare

import (
	"errors"
	"fmt"
	"slices"

	"grind/input"
	"grind/reports/result"
)

// Pair is a variant in the first result, and its counterpart in the second.
type Pair struct{ A, B *result.Variant }

// Name is the variants' name, or both names if they differ.
func (p Pair) Name() string {
	if p.A.Name == p.B.Name {
		return p.A.Name
	}
	return p.A.Name + " → " + p.B.Name
}

// Named pairs the variants of two names.
func Named(a, b *result.Result, inA, inB string) (Pair, error) {
	for i, r := range []*result.Result{a, b} {
		if name := []string{inA, inB}[i]; r.Find(name) == nil {
			return Pair{}, input.Errorf("no variant is called %q: %s", name, input.Suggest(name, r.Names()))
		}
	}
	return Pair{a.Find(inA), b.Find(inB)}, nil
}

// ByName pairs the variants that both results have.
func ByName(a, b *result.Result) (pairs []Pair) {
	for _, name := range a.Names() {
		if other := b.Find(name); other != nil {
			pairs = append(pairs, Pair{a.Find(name), other})
		}
	}
	return pairs
}

// Difference is one figure of one pair.
type Difference struct {
	Variant, Metric string
	A, B            float64
	// A latency has a Change, and any other figure has a Room. One that cannot be judged has a Reason instead.
	Change *Change
	Room   *Room
	Reason string
	// Spoilt marks a latency that should have had a Change.
	Spoilt bool
}

// Differs reports whether the two values are known to differ.
func (d Difference) Differs() bool {
	if d.Room == nil {
		return d.Change != nil && d.Change.IsClear()
	}
	room := *d.Room
	if room.Exact {
		room = Room{Times: 1}
	}
	return !room.Allows(d.A, d.B) || d.B < d.A && !room.Allows(d.B, d.A)
}

// Comparison is every figure that two results share.
type Comparison struct {
	Differences []Difference
	Warnings    []string
	Control     string
}

// Options are for Of. The zero value compares each variant with its namesake.
type Options struct {
	// Variants names one in each result, to compare in place of that.
	Variants []string
	// Control is a variant that has not changed. Each latency is taken as a ratio to its own in the same round.
	Control string
}

// ErrPartial is for a result whose run stopped early.
var ErrPartial = errors.New("is partial: its run stopped early")

// ControlledIn is the drift of a ratio to a control. On workers a variant's turn is long, so a control cancels little
// of it.
func ControlledIn(a, b *result.Result) Drift {
	if a.Workers != nil || b.Workers != nil {
		return QuietMachine
	}
	return Controlled
}

// Of compares two results at their final ages.
func Of(a, b *result.Result, options Options) (*Comparison, error) {
	if a.Partial {
		return nil, fmt.Errorf("the first result %w", ErrPartial)
	}
	if b.Partial {
		return nil, fmt.Errorf("the second result %w", ErrPartial)
	}
	pairs, err := pairsOf(a, b, options.Variants)
	if err != nil {
		return nil, err
	}
	var control Pair
	if options.Control != "" {
		control, err = Named(a, b, options.Control, options.Control)
		if err != nil {
			return nil, err
		}
	}
	c := &Comparison{Warnings: Warnings(a, b, pairs), Control: options.Control}
	for _, name := range slices.Concat(a.Names(), b.Names()) {
		if options.Variants == nil && (a.Find(name) == nil || b.Find(name) == nil) {
			c.Warnings = append(c.Warnings, name+" is in only one of the results")
		}
	}
	drift := SharedMachine
	if options.Control != "" {
		drift = ControlledIn(a, b)
	} else if a.StartedAt.Equal(b.StartedAt) { // in one run, the variants took turns
		drift = QuietMachine
	}
	for _, p := range pairs {
		c.addFigures(p, Figures(a, b, p))
		c.addTimings(p, control, drift)
	}
	return c, nil
}

// pairsOf pairs the two variants that are named, or else every variant with its namesake.
func pairsOf(a, b *result.Result, names []string) ([]Pair, error) {
	if len(names) == 2 {
		pair, err := Named(a, b, names[0], names[1])
		return []Pair{pair}, err
	}
	if pairs := ByName(a, b); len(names) == 0 && len(pairs) > 0 {
		return pairs, nil
	}
	return nil, input.Errorf("name one variant of each result to compare, as in --variants %s,%s", a.Variants[0].Name,
		b.Variants[0].Name)
}

func (c *Comparison) addFigures(p Pair, figures []Figure) {
	for _, f := range figures {
		if f.A == nil || f.B == nil {
			continue
		}
		d := Difference{Variant: p.Name(), Metric: f.Label, A: *f.A, B: *f.B, Reason: f.Unsteady}
		if f.Unsteady == "" {
			d.Room = &f.Room
		}
		c.Differences = append(c.Differences, d)
	}
}

func (c *Comparison) addTimings(p, control Pair, drift Drift) {
	ours, theirs := p.A.Numbers(), p.B.Numbers()
	add := func(metric string, d Difference) {
		if ours[metric] != nil && theirs[metric] != nil {
			d.Variant = p.Name()
			d.Metric = metric
			d.A = *ours[metric]
			d.B = *theirs[metric]
			c.Differences = append(c.Differences, d)
		}
	}
	for _, l := range Latencies() {
		if change, err := l.Change(p, control, drift); p == control {
			add(l.String(), Difference{Reason: "it is the control"})
		} else if err != nil {
			add(l.String(), Difference{Reason: err.Error(), Spoilt: true})
		} else {
			add(l.String(), Difference{Change: &change})
		}
	}
	add("saturation.per_second", Difference{Reason: "measured once in each run"})
}
