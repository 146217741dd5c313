package custom

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"grind/service/meter"
	"grind/units"
)

// Event is one of a player's, with a value for each of the design's fields.
type Event struct {
	ID     uuid.UUID
	Time   units.Time
	Values []Value
}

// Call is one write, read or run of the job for a player.
type Call struct {
	Player string
	// Since is when their account began.
	Since, Now units.Time
	// Event is what a write delivers.
	Event           *Event
	Repeat, Loading bool
	// BeforeRequest, if it is set, may end the call between two of its requests.
	BeforeRequest func() error
}

// execution is a call on its way through some steps.
type execution struct {
	*Design
	*Call
	results [][][]Value // the rows of each step that is kept
	// turn is what the step's each now stands at: a bucket, a choice, or in Int the index of a row.
	turn    Value
	witness *Witness // or nil
}

// turnsOver reports whether the step's each gives a parameter a new value at every turn.
func (s *Step) turnsOver(p *Param) bool {
	return s.each.Name != "" && s.each.source == p.source && s.each.index == p.index
}

// argument returns false for a result that has no value, and no else to stand in for it.
func (e *execution) argument(step *Step, p *Param) (Value, bool) {
	turning := step.turnsOver(p)
	switch p.source {
	case fromPlayer:
		return Value{Kind: Player, Text: e.Player}, true
	case fromPlayerUUID:
		return e.playerAs(UUID), true
	case fromPlayerNumber:
		return e.playerAs(Int), true
	case fromNow:
		return TimeOf(e.Now), true
	case fromTimeUUID:
		return e.newTimeUUID(), true
	case fromCut:
		return TimeOf(e.Now.Add(-e.Grace)), true
	case fromBucket:
		return BucketOf(p.bucket, e.moment(turning)), true
	case fromEventID:
		return Value{Kind: EventID, Text: string(e.Event.ID[:]), Int: int64(e.Event.Time)}, true
	case fromOccurredAt:
		return TimeOf(e.Event.Time), true
	case fromSince:
		return TimeOf(e.Now.Add(-e.Expect.Within)), true
	case fromExpiresAt:
		return TimeOf(e.Event.Time.Add(e.Expect.Within)), true
	case fromTTL:
		left := e.Event.Time.Add(e.Expect.Within).Sub(e.Now)
		return IntOf(max(int64((left+units.Second-1)/units.Second), 1)), true // a TTL of 0 would keep the row for ever
	case fromText:
		return e.text(step, p)
	case fromField:
		if turning {
			return e.turn, true
		}
		return e.Event.Values[p.index], true
	case fromResult:
		return e.result(p, turning)
	}
	return p.value, p.value.Kind != Absent
}

func (e *execution) playerAs(kind Kind) Value {
	converted, _ := Value{Kind: Player, Text: e.Player}.As(kind) // a player can be a UUID or a number
	return converted
}

// result returns a column of an earlier step's first row, or of the row whose turn it is.
func (e *execution) result(p *Param, isTurning bool) (Value, bool) {
	row := 0
	if isTurning {
		row = int(e.turn.Int)
	}
	if rows := e.results[p.index]; row < len(rows) && rows[row][p.column].Kind > Null {
		return rows[row][p.column], true
	}
	return p.value, p.value.Kind != Absent
}

// newTimeUUID returns one of the simulated time. Those of one millisecond sort in the order in which they were made.
func (e *execution) newTimeUUID() Value {
	id := Value{Text: e.Player, Int: int64(e.Now)}.TimeUUID()
	// CQL compares these bytes as signed, so each takes seven bits of the count.
	// The first and the last two are the player's.
	const firstByte, lastByte = 9, 13
	count := e.timeUUIDs.Add(1)
	for i := lastByte; i >= firstByte; i-- {
		id[i], count = byte(count&0x7f), count>>7
	}
	return Value{Kind: UUID, Text: string(id[:])}
}

// text fills in a CQL string.
func (e *execution) text(step *Step, p *Param) (Value, bool) {
	args, complete := e.arguments(step, p.inner)
	if !complete {
		return Value{}, false
	}
	if p.isJSON {
		return TextOf(p.text.Fill(args, inJSONString)), true
	}
	return TextOf(p.text.Fill(args, Unescaped)), true
}

func inJSONString(_, arg string) string {
	quoted := TextOf(arg).AppendJSON(nil)
	return string(quoted[1 : len(quoted)-1])
}

// moment is the time whose buckets a call names: that of the turn, or when a write's event happened, or else now.
func (e *execution) moment(isTurning bool) units.Time {
	if isTurning {
		return units.Time(e.turn.Int)
	}
	if e.Event != nil {
		return e.Event.Time
	}
	return e.Now
}

func (e *execution) arguments(step *Step, params []Param) (args []Value, complete bool) {
	args, complete = make([]Value, len(params)), true
	for i := range params {
		var known bool
		args[i], known = e.argument(step, &params[i])
		complete = complete && known
	}
	return args, complete
}

// turns goes through what a step's each stands for. Buckets come newest first.
func (e *execution) turns(step *Step) func(yield func(Value) bool) {
	return func(yield func(Value) bool) {
		switch each := &step.each; {
		case each.Name == "":
			yield(Value{})
		case each.source == fromBucket:
			for bucket := BucketOf(each.bucket, e.Now); yield(bucket) && units.Time(bucket.Int) > e.Since; {
				bucket = BucketOf(each.bucket, units.Time(bucket.Int-1))
			}
		case each.source == fromField:
			slices.Values(e.Fields[each.index].Choices)(yield)
		default:
			for row := 0; row < len(e.results[each.index]) && yield(IntOf(int64(row))); row++ {
			}
		}
	}
}

// Run takes a call through the design's Write, Read or Job, once they are prepared. It adds the cost to usage, and a
// read's rows to answer.
func (d *Design) Run(ctx context.Context, steps []*Step, call *Call, usage *meter.Usage, answer *Fold) error {
	e := execution{Design: d, Call: call, results: make([][][]Value, len(steps)), witness: newWitnessIn(ctx)}
	hasRows := func(result int) bool { return len(e.results[result]) > 0 }
	for i, step := range steps {
		if slices.ContainsFunc(step.unlessRows, hasRows) ||
			slices.ContainsFunc(step.needs, func(result int) bool { return !hasRows(result) }) {
			continue
		}
		if err := e.run(ctx, i, step, usage, answer); err != nil {
			return d.Hide(fmt.Errorf("%s: %w", step.Where(), err))
		}
	}
	return nil
}

func (e *execution) run(ctx context.Context, i int, step *Step, usage *meter.Usage, answer *Fold) (err error) {
	if step.folds != nil {
		fold := e.Expect.NewFold()
		for _, result := range step.folds {
			for _, row := range e.results[result] {
				err = errors.Join(err, fold.Add(row))
			}
		}
		e.results[i] = fold.Rows()
		return err
	}
	rows, turns := 0, 0
	visit := func(row []Value) error {
		rows++
		if step.kept {
			e.results[i] = append(e.results[i], slices.Clone(row))
		}
		if step.answers {
			if err := answer.Add(row); err != nil {
				return err
			}
			e.witness.see(row)
		}
		return nil
	}
	for e.turn = range e.turns(step) {
		if args, complete := e.arguments(step, step.Params); complete {
			if err := e.beforeRequest(); err != nil {
				return err
			}
			usage.RoundTrips++
			request := &Request{Args: args, Now: e.Now, Repeat: e.Repeat, Loading: e.Loading, Usage: usage}
			if step.answers {
				request.Witness = e.witness
			}
			if err := step.statement.Run(ctx, request, visit); err != nil {
				return err
			}
		}
		turns++
		if turns == step.last || step.until > 0 && rows >= step.until {
			break
		}
	}
	return nil
}

// Args returns a step's arguments for a call, on its first turn. That of a result is its else, or else Absent.
func (d *Design) Args(step *Step, call *Call) []Value {
	e := execution{Design: d, Call: call, results: make([][][]Value, len(d.Write)+len(d.Read)+len(d.Job))}
	if call == nil { // as for a schema
		e.Call = &Call{}
	}
	for e.turn = range e.turns(step) {
		break
	}
	args, _ := e.arguments(step, step.Params)
	return args
}

// Prepare readies every step on a store. The calls, which have events, are samples of what is to come.
func (d *Design) Prepare(ctx context.Context, engine Engine, calls []Call) (err error) {
	for _, step := range d.Steps() {
		var samples [][]Value
		for i := range calls {
			samples = append(samples, d.Args(step, &calls[i]))
		}
		var refusal error
		step.statement, refusal = engine.Prepare(ctx, step, samples)
		if refusal != nil {
			err = errors.Join(err, d.Hide(refusal))
		}
		d.Expect.Float32 = d.Expect.Float32 || step.Float32
	}
	return err
}

// Show returns the first request of each of some steps, with ${NAME} for what is from the environment, and a result's
// name for its value.
func (d *Design) Show(steps []*Step, call *Call) (requests []string) {
	for _, step := range steps {
		if step.folds != nil {
			continue
		}
		args := d.Args(step, call)
		for i, p := range step.Params {
			if p.source == fromEnvironment || p.IsResult() {
				args[i] = Value{Kind: Absent, Text: p.Name}
			}
		}
		requests = append(requests, d.Redact(step.statement.Show(args)))
	}
	return requests
}

// Inspect returns what the server says of a step that is prepared.
func (d *Design) Inspect(ctx context.Context, step *Step, call *Call) (Facts, error) {
	facts, err := step.statement.Inspect(ctx, d.Args(step, call))
	return facts, d.Hide(err)
}

func (c *Call) beforeRequest() error {
	if c.BeforeRequest == nil {
		return nil
	}
	return c.BeforeRequest()
}
