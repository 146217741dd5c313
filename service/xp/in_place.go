package xp

import (
	"context"
	"errors"
	"math"
)

// inPlace keeps one row a mini with its level and the way into it, and changes it by compare-and-set.
// It keeps no history, so it cannot tell a redelivery from a new grant.
type inPlace struct {
	curve  Curve
	format rowFormat
}

// rowFormat is how a row records the way into its level. A total is whole XP plus a fraction from 0 up to 1.
type rowFormat interface {
	total(curve Curve, row LevelRow) (whole int64, fraction float64)
	row(curve Curve, mini string, whole int64, fraction float64) LevelRow
}

func (d inPlace) Write(ctx context.Context, account Account, grant Grant, _ Clock) error {
	for {
		seen, err := account.Level(ctx, grant.Mini)
		if err != nil {
			return err
		}
		whole, fraction := int64(0), 0.0
		if seen.Level > 0 {
			whole, fraction = d.format.total(d.curve, seen)
		}
		swapped, err := account.SwapLevel(ctx, seen, d.format.row(d.curve, grant.Mini, whole+grant.Amount, fraction))
		if swapped || err != nil {
			return err
		}
	}
}

func (d inPlace) Read(ctx context.Context, account Account) (Totals, error) {
	rows, err := account.Levels(ctx)
	totals := make(Totals, len(rows))
	for i, row := range rows {
		whole, fraction := d.format.total(d.curve, row)
		totals[i] = Total{Mini: row.Mini, XP: whole + int64(math.Round(fraction))}
	}
	return totals, err
}

// Migrate keeps each total and rewrites the rows that the new curve words differently. A row does not say which
// curve it follows, so the player's writes must wait meanwhile.
func (d inPlace) Migrate(ctx context.Context, account Account, old Curve) error {
	rows, err := account.Levels(ctx)
	if err != nil {
		return err
	}
	for _, seen := range rows {
		whole, fraction := d.format.total(old, seen)
		if next := d.format.row(d.curve, seen.Mini, whole, fraction); next != seen {
			swapped, err := account.SwapLevel(ctx, seen, next)
			if err != nil {
				return err
			}
			if !swapped {
				return errWrittenDuringMigration
			}
		}
	}
	return nil
}

var errWrittenDuringMigration = errors.New("a row was written while it was being moved to the new curve")

// wholeXP stores the XP into the level as an integer.
type wholeXP struct{}

func (wholeXP) total(curve Curve, row LevelRow) (int64, float64) {
	return curve.floor(row.Level) + row.XP, 0
}

func (wholeXP) row(curve Curve, mini string, whole int64, _ float64) LevelRow {
	progress := curve.At(whole)
	return LevelRow{Mini: mini, Level: progress.Level, XP: progress.XP}
}
