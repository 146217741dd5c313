package xp

import (
	"context"
	"slices"

	"grind/units"
)

// rollupSafe is a rollup that cannot lose a late grant, with no lock, transaction or delete. A writer that may have
// missed a job leaves a marker, and readers pass over each rollup that a newer marker casts doubt on.
// docs/designs.md gives the assumptions and the argument.
type rollupSafe struct {
	period, grace, skew units.Duration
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
		marker := Checkpoint{At: now, IsMarker: true, Event: grant.ID, Names: grant.Time}
		if err := account.PutCheckpoint(ctx, marker); err != nil {
			return err
		}
		at = now
	}
}

func (rollupSafe) Read(ctx context.Context, account Account) (Totals, error) {
	base, _, err := soundBase(ctx, account, units.Forever)
	if err != nil {
		return nil, err
	}
	return sumSince(ctx, account, base)
}

func (d rollupSafe) Roll(ctx context.Context, account Account, now units.Time) error {
	jobCut := now.Add(-d.grace)
	sum, cuts, err := soundBase(ctx, account, jobCut)
	if err != nil {
		return err
	}
	// Repair: stored again under this job's cut, the base and each cut passed over become sound bases ahead of
	// the markers. Without them each late grant would send the next one's readers further back.
	if len(cuts) > 0 && sum.Cut != units.Beginning {
		cuts = append(cuts, sum.Cut)
	}
	cuts = append(cuts, jobCut)
	slices.Sort(cuts)
	for _, cut := range slices.Compact(cuts) {
		if cut != sum.Cut {
			if sum, _, err = extend(ctx, account, sum, cut); err != nil {
				return err
			}
		}
		if err := account.PutCheckpoint(ctx, Checkpoint{At: jobCut, Rollup: sum}); err != nil {
			return err
		}
	}
	return nil
}

// RollDue waits until the cut has passed both the grant and any marker written with it.
func (d rollupSafe) RollDue(grant Grant, now units.Time) units.Time {
	return max(now, grant.Time).Add(d.grace).Next(d.period)
}

// soundBase finds the newest rollup that ends by limit and that no newer marker reaches behind. It also returns
// the cuts before limit of the rollups that it passed over.
func soundBase(ctx context.Context, account Account, limit units.Time) (Rollup, []units.Time, error) {
	walk := struct {
		floor  units.Time
		base   Rollup
		passed []units.Time
	}{floor: limit, base: NoRollup()}
	err := account.Checkpoints(ctx, func(c Checkpoint) bool {
		switch {
		case c.IsMarker:
			walk.floor = min(walk.floor, c.Names)
		case c.Cut <= walk.floor:
			walk.base = c.Rollup
			return false
		case c.Cut < limit:
			walk.passed = append(walk.passed, c.Cut)
		}
		return true
	})
	return walk.base, walk.passed, err
}
