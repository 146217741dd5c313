package xp_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"grind/service/xp"
	"grind/units"
)

// storeEveryCut stores the rows that release 0.4.0's job did: a sum for its base, for every cut that it passed over,
// and for its own.
func storeEveryCut(ctx context.Context, account xp.Account, jobCut units.Time) error {
	floor, cuts := jobCut, []units.Time{jobCut}
	err := account.Checkpoints(ctx, func(c xp.Checkpoint) bool {
		if c.IsMarker {
			floor = min(floor, c.Names)
			return true
		}
		if c.Cut > floor || len(cuts) > 1 {
			cuts = append(cuts, c.Cut)
		}
		return c.Cut > floor
	})
	slices.Sort(cuts)
	var sum xp.Tally
	from := units.Beginning
	for _, cut := range slices.Compact(cuts) {
		if err != nil {
			break
		}
		err = account.Grants(ctx, from, cut, func(page []xp.Grant) {
			for _, grant := range page {
				sum.Add(grant.Mini, grant.Amount)
			}
		})
		if err == nil {
			err = account.PutCheckpoint(ctx, xp.Checkpoint{
				At: jobCut, Rollup: xp.Rollup{Cut: cut, Totals: sum.Totals()},
			})
		}
		from = cut
	}
	return err
}

func TestRollupSafeGoesOnFromTheRowsOfRelease040(t *testing.T) {
	t.Parallel()
	settings := xp.Settings{Period: units.Day, Grace: units.Hour, Skew: 10 * units.Second}
	for i, shape := range latenessShapes {
		m := &historyMaker{Rand: rand.New(rand.NewPCG(uint64(i), 3)), gap: 12 * units.Hour}
		m.add(30, onTime)
		shape.add(m, 60)
		upgradeAt := len(m.deliveries) * 3 / 4

		run := newCostRun(t, rollupSafe(t, settings))
		for _, d := range m.deliveries[:upgradeAt] {
			if err := storeEveryCut(t.Context(), &run.account,
				d.at.Floor(settings.Period).Add(-settings.Grace)); err != nil {
				t.Fatal(err)
			}
			if err := run.write(d); err != nil {
				t.Fatal(err)
			}
		}
		run.jobsDue = nil
		run.storedBefore, _ = run.account.Rows()
		if err := run.check(); err != nil {
			t.Errorf("%s, at the upgrade: %v", shape.name, err)
		}
		if err := run.play(m.deliveries[upgradeAt:]); err != nil {
			t.Errorf("%s, after the upgrade: %v", shape.name, err)
		}
	}
}
