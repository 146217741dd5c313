package xp

import (
	"context"
	"slices"

	"grind/units"
)

// workListRows is what a visit costs before it begins: its entry on the job's work list is written once and read once.
const workListRows = 2

// fewestGrantsPerRepairRow leaves out a repair's row that would cost more, to write and to walk past, than it saves.
const fewestGrantsPerRepairRow = 3

// jobVisit is one run of rollup-safe's job for one player.
type jobVisit struct {
	cut    units.Time
	search *baseSearch

	previousCut units.Time // of the visit before; Beginning if there was none
	debt        jobDebt    // that it left
	// The markers and the grants between the two cuts. A late delivery can be among both.
	newMarkers, newGrants int
}

func (d rollupSafe) Roll(ctx context.Context, account Account, now units.Time) error {
	cut := now.Add(-d.grace)
	visit := &jobVisit{cut: cut, search: newBaseSearch(cut), previousCut: units.Beginning}
	if err := d.beginVisit(ctx, account, visit); err != nil {
		return err
	}
	if visit.debt.tooHigh() {
		return d.rest(ctx, account, visit)
	}
	if err := d.finishSearch(ctx, account, visit.search); err != nil {
		return err
	}
	rollups, err := d.sumRollups(ctx, account, visit)
	if err != nil {
		return err
	}
	for _, rollup := range rollups {
		if err := account.PutCheckpoint(ctx, Checkpoint{At: cut, Rollup: rollup}); err != nil {
			return err
		}
	}
	debt := d.debtAfter(visit, len(rollups))
	if debt.rows == 0 {
		return nil
	}
	return account.PutCheckpoint(ctx, debt.checkpoint(cut))
}

// beginVisit walks down to the rows of the previous visit, and on towards a base unless the debt is too high.
func (d rollupSafe) beginVisit(ctx context.Context, account Account, visit *jobVisit) error {
	rowsLeft := d.budget.freeCheckpoints
	return visit.search.walkWhile(ctx, account, func(c Checkpoint) bool {
		if visit.previousCut == units.Beginning {
			debt, isDebt := debtIn(c)
			if c.IsMarker && !isDebt {
				if c.At < visit.cut {
					visit.newMarkers++
				}
				return true
			}
			visit.previousCut, visit.debt = c.At, debt
		}
		rowsLeft--
		return rowsLeft > 0 && !visit.debt.tooHigh()
	})
}

// rest stores no rollup. It only counts the new deliveries, which pay the debt off.
func (d rollupSafe) rest(ctx context.Context, account Account, visit *jobVisit) error {
	if visit.previousCut >= visit.cut {
		return nil
	}
	err := account.Grants(ctx, visit.previousCut, visit.cut, func(page []Grant) { visit.newGrants += len(page) })
	if err != nil {
		return err
	}
	visit.search.grantsRead += visit.newGrants
	return account.PutCheckpoint(ctx, d.debtAfter(visit, 0).checkpoint(visit.cut))
}

func (d rollupSafe) debtAfter(visit *jobVisit, rollupsStored int) jobDebt {
	spent := workListRows + visit.search.checkpointsRead + visit.search.grantsRead + rollupsStored
	if visit.debt.rows > 0 {
		spent++ // for writing the debt's row
	}
	earned := max(visit.newGrants*d.budget.jobRowsPerGrant, visit.newMarkers*d.budget.jobRowsPerMarker)
	return visit.debt.after(spent, earned)
}

// sumRollups returns the rollups that a visit stores, oldest first. The last is the sum up to its cut.
//
// A visit that passed over rollups also repairs: it stores its base again, and sums at some cuts in between. These
// are sound bases ahead of the markers. Without them each late grant would send the next one's readers further back.
func (d rollupSafe) sumRollups(ctx context.Context, account Account, visit *jobVisit) ([]Rollup, error) {
	base := visit.search.base
	var rollups []Rollup
	var cuts []units.Time
	if visit.search.passedOver || !visit.search.finished {
		cuts = d.repairCuts(base.Cut, visit.cut)
		if base.Cut != units.Beginning {
			rollups = append(rollups, base)
		}
	}

	var sum Tally
	sum.startFrom(base.Totals)
	grantsSinceRollup := 0
	passCuts := func(upTo units.Time) {
		for ; len(cuts) > 0 && cuts[0] <= upTo; cuts = cuts[1:] {
			if grantsSinceRollup >= fewestGrantsPerRepairRow {
				rollups = append(rollups, Rollup{Cut: cuts[0], Totals: sum.Totals()})
				grantsSinceRollup = 0
			}
		}
	}
	err := visit.search.grantsSinceBase(ctx, account, func(page []Grant) {
		for i := range page {
			passCuts(page[i].Time)
			sum.Add(page[i].Mini, page[i].Amount)
			grantsSinceRollup++
			if page[i].Time >= visit.previousCut {
				visit.newGrants++
			}
		}
	})
	passCuts(visit.cut)
	return append(rollups, Rollup{Cut: visit.cut, Totals: sum.totals}), err
}

// repairCuts returns cuts between from and to, oldest first: 1, 2, 3, 4, 6, 9, 13 and so on periods before to.
// Thinning them out keeps a repair to a few rows, and costs a reader at most half as many periods again.
func (d rollupSafe) repairCuts(from, to units.Time) []units.Time {
	var cuts []units.Time
	for back := units.Duration(1); to.Add(-back*d.period) > from; back += max(back/2, 1) {
		cuts = append(cuts, to.Add(-back*d.period))
	}
	slices.Reverse(cuts)
	return cuts
}
