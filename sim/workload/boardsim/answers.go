package boardsim

import (
	"context"

	"grind/sim/answers"
	"grind/sim/traffic"
	"grind/units"
)

// Referee returns what judges the timed answers.
func (w *Workload) Referee() answers.Referee { return referee{w} }

// referee has two kinds of unit. A player's log of submissions has their number, and boards count down from -1.
type referee struct{ *Workload }

func unitOfBoard(board int) answers.Unit { return answers.Unit(-1 - board) }

func (r referee) UnitOfRead(about *traffic.Addressed, n int) answers.Unit {
	if n%kindsOfRead < readPlays {
		return unitOfBoard(r.boardOf(about))
	}
	return answers.Unit(about.Player)
}

func (r referee) UnitsOfWrite(d *traffic.Addressed) []answers.Unit {
	return []answers.Unit{answers.Unit(d.Player), unitOfBoard(r.boardOf(d))}
}

func (r referee) TruthBefore(_ context.Context, unit answers.Unit, before func(int) units.Time) (answers.Truth, error) {
	if unit < 0 {
		return r.boardTruthBefore(int(-1-unit), before)
	}
	return r.logTruthBefore(int(unit), before(int(unit)))
}
