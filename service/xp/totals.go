package xp

import (
	"context"
	"slices"
	"strings"

	"grind/units"
)

// Total is a mini's XP.
type Total struct {
	Mini string
	XP   int64
}

// Totals holds one Total for each mini, ordered by mini.
type Totals []Total

// Of returns the mini's XP, 0 if it has none.
func (t Totals) Of(mini string) int64 {
	if i, found := t.search(mini); found {
		return t[i].XP
	}
	return 0
}

func (t Totals) search(mini string) (int, bool) {
	return slices.BinarySearchFunc(t, mini, func(total Total, mini string) int {
		return strings.Compare(total.Mini, mini)
	})
}

// Tally adds XP up by mini. The zero value is empty.
type Tally struct {
	totals Totals
	// guess remembers, under a cheap hash of its name, where each mini was last found. Summing ledgers is most of
	// a run's work, and a right guess costs a fraction of a map lookup.
	guess [guessSlots]uint16
}

const guessSlots = 64

func guessSlot(mini string) uint {
	n := uint(len(mini))
	if n == 0 {
		return 0
	}
	return (n*5 + uint(mini[0]) + uint(mini[n/2])*3 + uint(mini[n-1])*7) % guessSlots
}

// startFrom sets an empty tally to a copy of totals.
func (t *Tally) startFrom(totals Totals) {
	t.totals = slices.Clone(totals)
	for i := range totals {
		t.guess[guessSlot(totals[i].Mini)] = uint16(i)
	}
}

// Add adds amount to the mini's total.
func (t *Tally) Add(mini string, amount int64) {
	guess := &t.guess[guessSlot(mini)]
	i := int(*guess)
	if i >= len(t.totals) || t.totals[i].Mini != mini {
		var found bool
		i, found = t.totals.search(mini)
		if !found {
			t.totals = slices.Insert(t.totals, i, Total{Mini: mini})
		}
		*guess = uint16(i)
	}
	t.totals[i].XP += amount
}

// Totals returns a copy of the totals so far.
func (t *Tally) Totals() Totals { return slices.Clone(t.totals) }

// extend returns base plus the grants from its cut up to limit, and how many grants that was.
func extend(ctx context.Context, account Account, base Rollup, limit units.Time) (Rollup, int, error) {
	var sum struct {
		Tally
		grants int
	}
	sum.startFrom(base.Totals)
	err := account.Grants(ctx, base.Cut, limit, func(page []Grant) {
		sum.grants += len(page)
		for i := range page {
			sum.Add(page[i].Mini, page[i].Amount)
		}
	})
	return Rollup{Cut: limit, Totals: sum.totals}, sum.grants, err
}

// sumSince returns base plus every grant from its cut on.
func sumSince(ctx context.Context, account Account, base Rollup) (Totals, error) {
	sum, _, err := extend(ctx, account, base, units.Forever)
	return sum.Totals, err
}
