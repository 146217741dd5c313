package xp_test

import (
	"context"
	"slices"
	"testing"

	"github.com/google/uuid"

	"grind/service/xp"
	"grind/units"
)

// shortcut is a tempting simplification of rollup-safe, made by wrapping the real code.
type shortcut struct {
	write func(w *world, account xp.Account, grant xp.Grant) error
	roll  func(w *world, account xp.Account, now units.Time)
}

func realWrite(w *world, account xp.Account, grant xp.Grant) error {
	return w.design.Write(context.Background(), account, grant, w.clock)
}

func realRoll(w *world, account xp.Account, now units.Time) error {
	return w.design.(xp.Roller).Roll(context.Background(), account, now)
}

func noShortcut() shortcut {
	return shortcut{
		write: realWrite, roll: func(w *world, account xp.Account, now units.Time) { _ = realRoll(w, account, now) },
	}
}

// tampered changes the checkpoints that go to and come from an account.
type tampered struct {
	xp.Account
	put  func(xp.Checkpoint) []xp.Checkpoint
	seen func(xp.Checkpoint) xp.Checkpoint
}

func (a tampered) PutCheckpoint(ctx context.Context, checkpoint xp.Checkpoint) error {
	rows := []xp.Checkpoint{checkpoint}
	if a.put != nil {
		rows = a.put(checkpoint)
	}
	for _, row := range rows {
		if err := a.Account.PutCheckpoint(ctx, row); err != nil {
			return err
		}
	}
	return nil
}

func (a tampered) Checkpoints(ctx context.Context, visit func(xp.Checkpoint) bool) error {
	return a.Account.Checkpoints(ctx, func(c xp.Checkpoint) bool {
		if a.seen != nil {
			c = a.seen(c)
		}
		return visit(c)
	})
}

func inWrite(write func(*world, xp.Account, xp.Grant) error) shortcut {
	return shortcut{write: write, roll: noShortcut().roll}
}

func inJob(roll func(*world, xp.Account, units.Time)) shortcut {
	return shortcut{write: realWrite, roll: roll}
}

func atMostMarkers(limit int) shortcut {
	return inWrite(func(w *world, account xp.Account, grant xp.Grant) error {
		markers := 0
		return realWrite(w, tampered{Account: account, put: func(c xp.Checkpoint) []xp.Checkpoint {
			markers++
			if markers > limit {
				return nil
			}
			return []xp.Checkpoint{c}
		}}, grant)
	})
}

func TestInterleavingsCatchEachShortcut(t *testing.T) {
	shortcuts := map[string]shortcut{
		"no marker":                   atMostMarkers(0),
		"one marker without the loop": atMostMarkers(1),
		"a marker key without the event id": inWrite(func(w *world, account xp.Account, grant xp.Grant) error {
			return realWrite(w, tampered{Account: account, put: func(c xp.Checkpoint) []xp.Checkpoint {
				c.Event = uuid.Nil
				return []xp.Checkpoint{c}
			}}, grant)
		}),
		"acknowledging because the row exists": inWrite(func(w *world, account xp.Account, grant xp.Grant) error {
			exists := false
			err := account.Grants(context.Background(), grant.Time, grant.Time+1, func(page []xp.Grant) {
				exists = exists || slices.Contains(page, grant)
			})
			if exists || err != nil {
				return err
			}
			return realWrite(w, account, grant)
		}),
		"keying the ledger by arrival time": inWrite(func(w *world, account xp.Account, grant xp.Grant) error {
			grant.Time = w.clock()
			return realWrite(w, account, grant)
		}),
		"a base rollup beyond the limit": inJob(func(w *world, account xp.Account, now units.Time) {
			_ = realRoll(w, tampered{Account: account, seen: func(c xp.Checkpoint) xp.Checkpoint {
				c.Cut = min(c.Cut, now-worldGrace)
				return c
			}}, now)
		}),
		"deleting markers": inJob(func(w *world, account xp.Account, now units.Time) {
			var dealtWith []xp.Checkpoint
			err := realRoll(w, tampered{Account: account, seen: func(c xp.Checkpoint) xp.Checkpoint {
				if c.IsMarker {
					dealtWith = append(dealtWith, c)
				}
				return c
			}}, now)
			if err == nil {
				w.deleted = append(w.deleted, dealtWith...)
			}
		}),
		"a rollup row per mini under one cut": inJob(func(w *world, account xp.Account, now units.Time) {
			_ = realRoll(w, tampered{Account: account, put: func(c xp.Checkpoint) (miniByMini []xp.Checkpoint) {
				for stored := min(1, len(c.Totals)); stored <= len(c.Totals); stored++ {
					miniByMini = append(miniByMini, xp.Checkpoint{
						At: c.At, Rollup: xp.Rollup{Cut: c.Cut, Totals: c.Totals[:stored]},
					})
				}
				return miniByMini
			}}, now)
		}),
		"no allowance for clock skew": inWrite(func(w *world, account xp.Account, grant xp.Grant) error {
			kind, _ := xp.FindKind("rollup-safe")
			return kind.New(xp.Settings{Period: w.settings.Period, Grace: worldGrace}).Write(context.Background(),
				account, grant, w.clock)
		}),
	}
	for name, cut := range shortcuts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(interleavings) {
				if err := explore(seed, cut); err != nil {
					t.Logf("caught by seed %d: %v", seed, err)
					return
				}
			}
			t.Errorf("not caught in %d interleavings", interleavings)
		})
	}
}
