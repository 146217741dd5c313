package customsim

import (
	"context"
	"fmt"
	"math"

	"grind/service/custom"
	"grind/sim/answers"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/units"
)

// answer is what a timed read returned, with the time in the traffic at which it was made.
type answer struct {
	fold *custom.Fold
	now  units.Time
}

// AppendTo implements answers.Answer.
func (a answer) AppendTo(record []byte) []byte {
	record = answers.AppendNumbers(record, int64(a.now))
	for _, g := range a.fold.Groups() {
		record = appendValue(answers.AppendNumbers(record, int64(g.Rows)), g.Value)
		for _, value := range g.By {
			record = appendValue(record, value)
		}
	}
	return record
}

func appendValue(record []byte, v custom.Value) []byte {
	record = answers.AppendNumbers(record, int64(v.Kind), v.Int, int64(math.Float64bits(v.Float)))
	return answers.AppendText(record, v.Text)
}

func recordedAnswer(read *answers.Read, expect *custom.Expect) answer {
	in := answers.Decoder(read.Answer)
	value := func() custom.Value {
		return custom.Value{
			Kind: custom.Kind(in.Number()), Int: in.Number(), Float: math.Float64frombits(uint64(in.Number())),
			Text: in.Text(),
		}
	}
	now := units.Time(in.Number())
	var groups []custom.Group
	for len(in) > 0 {
		g := custom.Group{Rows: int(in.Number()), Value: value()}
		for range expect.By {
			g.By = append(g.By, value())
		}
		groups = append(groups, g)
	}
	return answer{expect.FoldOf(groups), now}
}

// Referee returns what judges the timed answers.
func (w *Workload) Referee() answers.Referee { return referee{Workload: w} }

type referee struct {
	answers.ByPlayer
	*Workload
}

func (r referee) TruthBefore(_ context.Context, unit answers.Unit, before func(int) units.Time) (answers.Truth, error) {
	player := int(unit)
	history, err := r.source.History(player, before(player), nil)
	t := &playerTruth{workload: r.Workload, player: player, newest: units.Beginning}
	t.truth = r.truthAt(r.variants[0], history, r.End)
	for i := range history {
		t.newest = max(t.newest, history[i].Time)
	}
	return t, err
}

// playerTruth implements answers.Truth.
type playerTruth struct {
	workload *Workload
	player   int
	truth    oracle.Own
	// newest is when the latest of its events happened.
	newest units.Time
}

func (t *playerTruth) Add(d traffic.Addressed) {
	event := t.workload.source.Event(&d.Event)
	if d.Repeat {
		t.truth.AddRepeat(event, d.At)
		return
	}
	t.truth.AddNew(event, d.At)
	t.newest = max(t.newest, d.Time)
}

func (t *playerTruth) Clone() answers.Truth {
	return &playerTruth{t.workload, t.player, t.truth.Clone(), t.newest}
}

// mistakes also returns the time at which the read was made.
func (t *playerTruth) mistakes(read *answers.Read) ([]oracle.OwnMistake, units.Time) {
	truth := t.truth
	truth.Expect = t.workload.variants[read.Variant].design.Expect // which says how that variant rounds
	shown := recordedAnswer(read, truth.Expect)
	truth.Now = shown.now
	return truth.Judge(shown.fold), shown.now
}

func (t *playerTruth) Check(read *answers.Read) answers.Verdict {
	mistakes, now := t.mistakes(read)
	if len(mistakes) > 0 && t.newest > now { // a sound read may stop at :now, and so miss an event from a fast clock
		return answers.Unknown
	}
	return answers.VerdictOf(len(mistakes) == 0)
}

func (t *playerTruth) Explain(read *answers.Read) string {
	mistakes, _ := t.mistakes(read)
	design := t.workload.variants[read.Variant].design
	m := mistakes[0]
	return fmt.Sprintf("%s was shown %s as their %s, and had %s.", t.workload.source.Name(t.player),
		brief(design.Redact(m.Actual.String())), design.Redact(design.Expect.Describe(m.Key)),
		brief(m.Expected.String()))
}
