package xp

import (
	"context"

	"grind/input"
	"grind/units"
)

// Clock reads the time. Each call is a fresh reading.
type Clock func() units.Time

// Design is one way to store XP.
type Design interface {
	// Write handles one delivery of a grant. An error means that it was not acknowledged, and will come again.
	Write(ctx context.Context, account Account, grant Grant, clock Clock) error
	Read(ctx context.Context, account Account) (Totals, error)
}

// Roller is a design with a job that runs at the start of every period.
type Roller interface {
	// Roll does one player's share of the job.
	Roll(ctx context.Context, account Account, now units.Time) error
	// RollDue returns the run of the job that has work to do because of a grant written at now.
	RollDue(grant Grant, now units.Time) units.Time
}

// Migrator is a design whose rows depend on the curve.
type Migrator interface {
	// Migrate rewrites a player's rows from the old curve to the design's own.
	Migrate(ctx context.Context, account Account, old Curve) error
}

// Settings tune a design. Kind.Settings says which of the durations it uses.
type Settings struct {
	Period units.Duration // between runs of the job
	Grace  units.Duration // how far the cut is held back
	Skew   units.Duration // no clock reading is this far behind an earlier one; less than Grace
	Curve  Curve
}

// Kind is a row of the table of designs.
type Kind struct {
	Name, Write, Read, Weakness string
	// Exact promises that no lateness, redelivery or race gives a wrong answer.
	Exact bool
	// Settings holds the default for each duration that the design uses, and 0 for the others.
	Settings Settings
	New      func(Settings) Design
}

// Kinds returns the table of designs.
func Kinds() []Kind {
	return []Kind{{
		Name: "ledger", Write: "append", Read: "sum every row", Weakness: "cost grows with account age",
		Exact: true, New: func(Settings) Design { return ledger{} },
	}, {
		Name: "rollup", Write: "append", Read: "rollup + rows since its cut",
		Weakness: "a late grant lands behind the cut and is lost",
		Settings: Settings{Period: units.Day},
		New:      func(s Settings) Design { return rollup{period: s.Period} },
	}, {
		Name: "rollup-grace", Write: "append", Read: "the same, with the cut held back",
		Weakness: "loses what is later than the grace",
		Settings: Settings{Period: units.Day, Grace: units.Hour},
		New:      func(s Settings) Design { return rollup{period: s.Period, grace: s.Grace} },
	}, {
		Name: "rollup-safe", Write: "append, plus a marker if late", Read: "newest sound rollup + rows since",
		Weakness: "none: exact under any lateness",
		Exact:    true, Settings: Settings{Period: units.Day, Grace: units.Hour, Skew: 10 * units.Second},
		New: func(s Settings) Design { return newRollupSafe(s) },
	}, {
		Name: "write-through", Write: "append, then recompute the rollup", Read: "the rollup",
		Weakness: "reads before it writes; races lose XP",
		New:      func(Settings) Design { return writeThrough{} },
	}, {
		Name: "in-place", Write: "compare-and-set (level, XP)", Read: "one row a mini",
		Weakness: "contention; redelivery; a new curve needs a migration",
		New:      func(s Settings) Design { return inPlace{curve: s.Curve, format: wholeXP{}} },
	}, {
		Name: "percent", Write: "compare-and-set (level, float32 percent)", Read: "one row a mini",
		Weakness: "those of in-place, and drift at high levels",
		New:      func(s Settings) Design { return inPlace{curve: s.Curve, format: percentOfLevel{}} },
	}, {
		Name: "counter", Write: "increment", Read: "one row a mini", Weakness: "a redelivery counts twice",
		New: func(Settings) Design { return counter{} },
	}}
}

// FindKind looks a design up by name.
func FindKind(name string) (Kind, error) {
	var names []string
	for _, kind := range Kinds() {
		if kind.Name == name {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return Kind{}, input.Errorf("unknown design %q: %s", name, input.Suggest(name, names))
}
