package xp

import (
	"context"

	"grind/units"
)

// rollupSafe is a rollup that cannot lose a late grant, with no lock, transaction or delete. A writer that may have
// missed a job leaves a marker, and readers pass over each rollup that a newer marker casts doubt on.
// docs/designs.md gives the assumptions, the argument and the bound on its cost.
type rollupSafe struct {
	period, grace, skew units.Duration
	budget              rowBudget
}

// rowBudget keeps rollup-safe's cost near the ledger's, however late grants are. No answer depends on it.
type rowBudget struct {
	// freeCheckpoints is how many checkpoints a search may walk before it has read any of the ledger.
	freeCheckpoints int
	// checkpointsPerGrant is how many it may walk, in all, for each ledger row that it has read.
	checkpointsPerGrant float64
	// The job may read and write so many rows, in the long run, for each grant that its cut passes, or for each marker.
	// Markers earn less, because a player who sends little else would undo each repair at once.
	jobRowsPerGrant, jobRowsPerMarker int
}

func newRollupSafe(s Settings) rollupSafe {
	budget := rowBudget{freeCheckpoints: 8, checkpointsPerGrant: 0.5, jobRowsPerGrant: 12, jobRowsPerMarker: 6}
	return rollupSafe{period: s.Period, grace: s.Grace, skew: s.Skew, budget: budget}
}

func (d rollupSafe) Write(ctx context.Context, account Account, grant Grant, clock Clock) error {
	if err := account.AppendGrant(ctx, grant); err != nil {
		return err
	}
	// A marker can be late too, so each one is checked against the clock just as the grant was.
	for at := grant.Time; ; {
		now := clock()
		if now < at.Add(d.grace-d.skew) {
			return nil
		}
		at = d.markerTime(now)
		marker := Checkpoint{At: at, IsMarker: true, Event: grant.ID, Names: grant.Time}
		if err := account.PutCheckpoint(ctx, marker); err != nil {
			return err
		}
	}
}

// markerTime is the key of a marker written at now. Under a grace of many periods it lies in the past, or every run
// of the job during that grace would have to walk past the marker.
func (d rollupSafe) markerTime(now units.Time) units.Time {
	return min(now, now.Add(d.period+d.skew-d.grace))
}

func (d rollupSafe) Read(ctx context.Context, account Account) (Totals, error) {
	search := newBaseSearch(units.Forever)
	if err := search.firstWalk(ctx, account, d.budget.freeCheckpoints); err != nil {
		return nil, err
	}
	if err := d.finishSearch(ctx, account, search); err != nil {
		return nil, err
	}
	var sum Tally
	sum.startFrom(search.base.Totals)
	err := search.grantsSinceBase(ctx, account, func(page []Grant) {
		for i := range page {
			sum.Add(page[i].Mini, page[i].Amount)
		}
	})
	return sum.totals, err
}

// RollDue waits until the cut has passed both the grant and any marker written with it.
func (d rollupSafe) RollDue(grant Grant, now units.Time) units.Time {
	return max(d.markerTime(now), grant.Time).Add(d.grace).Next(d.period)
}
