package custom

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"grind/input"
	"grind/service/meter"
	"grind/units"
)

// scripted is an Engine for HTTP steps. It answers each path with some amounts, and lists what it is sent.
type scripted struct {
	amounts map[string][]int64
	sent    []string
	// failures is how many requests still fail after their rows.
	failures int
}

type scriptedStatement struct {
	Statement
	engine *scripted
	step   *Step
}

func (e *scripted) Prepare(_ context.Context, step *Step, _ [][]Value) (Statement, error) {
	return scriptedStatement{engine: e, step: step}, nil
}

func (s scriptedStatement) Run(_ context.Context, r *Request, visit func([]Value) error) error {
	path := s.step.Path.Text(r.Args, Unescaped)
	s.engine.sent = append(s.engine.sent, path)
	if r.Witness.Wants() {
		r.Witness.Hear(fmt.Sprint("reply ", len(s.engine.sent)))
	}
	for _, amount := range s.engine.amounts[path] {
		row := make([]Value, len(s.step.Columns))
		row[s.step.ValueColumn()] = IntOf(amount)
		if err := visit(row); err != nil {
			return err
		}
	}
	if s.engine.failures > 0 {
		s.engine.failures--
		return errors.New("cut off at " + path)
	}
	return nil
}

func compileText(t *testing.T, text string) (*Design, error) {
	var spec Spec
	if err := yaml.Unmarshal([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	amount := Field{Name: "amount", Kind: Int}
	fields := []Field{amount, {Name: "coin", Kind: Text, Choices: []Value{TextOf("gold"), TextOf("gems")}}}
	return Compile(spec, HTTP, fields, &Expect{Op: Sum, Of: amount})
}

func prepared(t *testing.T, text string, engine Engine) *Design {
	t.Helper()
	design, err := compileText(t, text)
	if err == nil {
		err = design.Prepare(t.Context(), engine, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return design
}

// thirdDay is a call on 3 January 1970, for a player who began on the first.
func thirdDay() *Call { return &Call{Player: "ann", Now: units.Time(0).Add(2 * units.Day)} }

func TestWhatEachKeyOfAStepSends(t *testing.T) {
	const some, none = "{as: some, get: /some, lookup: true}, ", "{as: none, get: /none, lookup: true}, "
	for _, c := range []struct {
		steps, sent string
		answer      int64
	}{
		{`{get: "/{player}"}, {get: /some}`, "/ann /some", 7},
		{`{get: "/{day}", each: day}`, "/1970-01-03 /1970-01-02 /1970-01-01", 110},
		{`{get: "/{day}", each: day, last: 1}`, "/1970-01-03", 0},
		{`{get: "/{day}", each: day, until: 1}`, "/1970-01-03 /1970-01-02", 10},
		{`{get: "/{coin}", each: coin}`, "/gold /gems", 0},
		{some + `{get: "/{some.amount}"}`, "/some /3", 0},
		{some + `{get: "/{some.amount}", each: some}`, "/some /3 /4", 0},
		{some + `{as: all, fold: some}, {get: "/{all.amount}"}`, "/some /7", 0},
		{none + `{get: "/{none.amount}"}`, "/none", 0},
		{`{as: none, get: /none, else: {amount: 9}}, {get: "/{none.amount}"}`, "/none /9", 0},
		{some + none + `{get: /a, if: some}, {get: /b, if: none}`, "/some /none /a", 0},
		{some + none + `{get: /a, unless: some}, {get: /b, unless: none}`, "/some /none /b", 0},
	} {
		engine := &scripted{amounts: map[string][]int64{"/some": {3, 4}, "/1970-01-02": {10}, "/1970-01-01": {100}}}
		design := prepared(t, "read: ["+c.steps+"]", engine)
		var usage meter.Usage
		answer := design.Expect.NewFold()
		err := design.Run(t.Context(), design.Read, thirdDay(), &usage, answer)
		var total int64
		if group := answer.Group(""); group != nil {
			total = group.Value.Int
		}
		if sent := strings.Join(engine.sent, " "); err != nil || sent != c.sent || total != c.answer ||
			usage.RoundTrips != int64(len(engine.sent)) {
			t.Errorf("%s sent %s in %d round trips, and gave %d, %v", c.steps, sent, usage.RoundTrips, total, err)
		}
	}
}

func TestAWitnessKeepsOnlyTheLastAttemptAtARead(t *testing.T) {
	design := prepared(t, "read: [{get: /some}]", &scripted{amounts: map[string][]int64{"/some": {3, 4}}, failures: 1})
	var witness Witness
	ctx := WithWitness(t.Context(), &witness)
	read := func() error {
		return design.Run(ctx, design.Read, thirdDay(), new(meter.Usage), design.Expect.NewFold())
	}
	if first, second := read(), read(); first == nil || second != nil {
		t.Fatalf("the attempts gave %v and %v", first, second)
	}
	if len(witness.Rows) != 2 || witness.Reply != "reply 2" {
		t.Errorf("the witness has %+v", witness)
	}
}

func TestAFailureNamesItsLineAndHidesASecret(t *testing.T) {
	t.Setenv("KEY", "open-sesame")
	design := prepared(t, "\n\nread: [{get: '/?key=${KEY}'}]", &scripted{failures: 1})
	err := design.Run(t.Context(), design.Read, thirdDay(), new(meter.Usage), design.Expect.NewFold())
	if err == nil || !strings.Contains(err.Error(), "3: cut off at /?key=${KEY}") {
		t.Errorf("the failure is %v", err)
	}
}

func TestStepsThatCannotRunAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`read: [{get: "/{amount}"}]`:            "a read has no :amount",
		`write: [{post: "/{cut}"}]`:             "a write has no :cut",
		`write: [{post: "/{playr}"}]`:           `did you mean "player"`,
		`read: [{get: "/{since}"}]`:             "needs expect.within",
		`read: [{get: "/{later.amount}"}]`:      "no earlier step is called later",
		`read: [{get: /a, lookup: true}]`:       "the read has no answer",
		`read: [{get: /a, last: 2}]`:            "beside each",
		`read: [{get: "/${GRIND_TEST_UNSET}"}]`: "GRIND_TEST_UNSET, which is not set",
	} {
		if _, err := compileText(t, text); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", text, want, err)
		}
	}
}

func TestAnExportedDesignHasStandInsForItsSecrets(t *testing.T) {
	t.Setenv("KEY", "open-sesame")
	design, err := compileText(t, `read: [{get: "/{player}?key=${KEY}&password=hunter2hunter2"}]`)
	if err != nil {
		t.Fatal(err)
	}
	exported, err := design.ForExport(func(name string) string { return "<" + name + ">" })
	if err != nil {
		t.Fatal(err)
	}
	engine := &scripted{}
	err = errors.Join(exported.Prepare(t.Context(), engine, nil),
		exported.Run(t.Context(), exported.Read, thirdDay(), new(meter.Usage), exported.Expect.NewFold()))
	if want := []string{"/ann?key=<KEY>&password=<GRIND_SECRET_PASSWORD>"}; err != nil ||
		!slices.Equal(engine.sent, want) {
		t.Errorf("it sent %q, and gave %v", engine.sent, err)
	}
}
