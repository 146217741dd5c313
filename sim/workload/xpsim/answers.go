package xpsim

import (
	"context"
	"fmt"
	"iter"
	"maps"

	"grind/service/xp"
	"grind/sim/answers"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/units"
)

// answer is a player's totals, as a timed read returned them.
type answer xp.Totals

// AppendTo implements answers.Answer.
func (a answer) AppendTo(record []byte) []byte {
	for _, total := range a {
		record = answers.AppendNumbers(answers.AppendText(record, total.Mini), total.XP)
	}
	return record
}

func recordedTotals(read *answers.Read) iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		in := answers.Decoder(read.Answer)
		for len(in) > 0 && yield(in.Text(), in.Number()) {
		}
	}
}

// Referee returns what judges the timed answers.
func (w *Workload) Referee() answers.Referee { return referee{workload: w} }

type referee struct {
	answers.ByPlayer
	workload *Workload
}

func (r referee) WrittenTo(player int) units.Time { return r.workload.position(player) }

func (r referee) TruthBefore(_ context.Context, unit answers.Unit, before func(int) units.Time) (answers.Truth, error) {
	source, player := r.workload.source, int(unit)
	history, err := source.History(player, before(player), nil)
	return &playerTruth{name: source.Name(player), totals: oracle.Truth(history)}, err
}

// playerTruth implements answers.Truth.
type playerTruth struct {
	name   string
	totals oracle.XP
}

func (t *playerTruth) Add(d traffic.Addressed) {
	if !d.Repeat {
		t.totals[d.Mini] += d.Amount
	}
}

func (t *playerTruth) Clone() answers.Truth { return &playerTruth{t.name, maps.Clone(t.totals)} }

func (t *playerTruth) Check(read *answers.Read) answers.Verdict {
	return answers.VerdictOf(len(t.totals.Judge(recordedTotals(read))) == 0)
}

func (t *playerTruth) Explain(read *answers.Read) string {
	m := t.totals.Judge(recordedTotals(read))[0]
	return fmt.Sprintf("%s was shown %d XP on %s, and had %d.", t.name, m.Actual, m.Mini, m.Expected)
}
