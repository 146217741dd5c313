package boardsim

import (
	"context"

	"grind/sim/answers"
	"grind/sim/traffic"
	"grind/units"
)

// Referee returns what judges the timed answers.
func (w *Workload) Referee() answers.Referee { return referee{Workload: w} }

type referee struct {
	answers.ByPlayer
	*Workload
}

func (r referee) TruthBefore(context.Context, answers.Unit, func(int) units.Time) (answers.Truth, error) {
	return unknownTruth{}, nil
}

// unknownTruth leaves every answer unjudged.
type unknownTruth struct{}

func (unknownTruth) Add(traffic.Addressed)               {}
func (t unknownTruth) Clone() answers.Truth              { return t }
func (unknownTruth) Check(*answers.Read) answers.Verdict { return answers.Unknown }
func (unknownTruth) Explain(*answers.Read) string        { return "" }
