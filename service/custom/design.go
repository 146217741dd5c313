package custom

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync/atomic"

	"grind/input"
	"grind/service/meter"
	"grind/units"
)

// Purpose is what some steps are for.
type Purpose string

// The values of Purpose.
const (
	Write Purpose = "write"
	Read  Purpose = "read"
	Job   Purpose = "job"
)

// Spec is a design as a variant spells it.
type Spec struct {
	Schema *Node `yaml:"schema" json:"schema,omitempty"`
	Write  *Node `yaml:"write" json:"write,omitempty"`
	Read   *Node `yaml:"read" json:"read,omitempty"`
	Job    *Node `yaml:"job" json:"job,omitempty"`
	// Headers go with every request to a service.
	Headers Headers `yaml:"headers" json:"headers,omitempty"`
	// Settle is how long the audit waits after the last write, for a store that is eventually consistent.
	Settle units.Duration `yaml:"settle" json:"settle,omitempty"`
}

// IsSet reports whether the variant is a design of the user's own.
func (s Spec) IsSet() bool { return cmp.Or(s.Schema, s.Write, s.Read, s.Job) != nil }

// Design is a Spec that has been checked.
type Design struct {
	Language Language
	Fields   []Field
	Expect   *Expect
	// Schema is the statements or commands that make the tables.
	Schema           []*Step
	Write, Read, Job []*Step
	// Grace is how far a job's :cut is behind its :now.
	Grace units.Duration
	// Start and End span the traffic, with its last deliveries and jobs. They are set before the schema is made.
	Start, End units.Time

	// timeUUIDs counts those that have been made in place of now().
	timeUUIDs atomic.Int64

	dialect dialect
	spec    Spec
	// environment gives the value of a ${NAME}.
	environment func(name string) string
	secrets     []string // each value from the environment, and then its ${NAME}
}

// Compile checks all that can be without a server. Its errors name their lines.
func Compile(spec Spec, language Language, fields []Field, expect *Expect) (*Design, error) {
	return compile(spec, language, fields, expect, os.Getenv)
}

func compile(
	spec Spec, language Language, fields []Field, expect *Expect, environment func(name string) string,
) (*Design, error) {
	dialect, isKnown := dialects()[language]
	if !isKnown {
		return nil, input.Errorf("no store takes steps in the language %q", language)
	}
	d := &Design{
		Language: language, dialect: dialect, Fields: fields, Expect: expect, spec: spec, environment: environment,
	}
	invalid := []error{d.compileSchema(spec.Schema)}
	for _, part := range []struct {
		purpose Purpose
		nodes   *Node
		steps   *[]*Step
	}{{Write, spec.Write, &d.Write}, {Read, spec.Read, &d.Read}, {Job, spec.Job, &d.Job}} {
		for _, n := range part.nodes.Each() {
			s := &scope{Design: d, purpose: part.purpose, earlier: *part.steps}
			invalid = append(invalid, s.compile(n))
			*part.steps = append(*part.steps, s.step)
		}
	}
	if len(d.Read) > 0 && !slices.ContainsFunc(d.Read, func(s *Step) bool { return s.answers }) {
		invalid = append(invalid, spec.Read.Errorf("every step is a lookup, so the read has no answer"))
	}
	if dialect.hasOwnClock && expect.Within > 0 && len(d.Read) > 0 && errors.Join(invalid...) == nil &&
		!d.readsByTheClock() {
		invalid = append(invalid,
			spec.Read.Errorf("with expect.within, the read must send {since} or {now}: "+
				"a service cannot know the traffic's time"))
	}
	if err := errors.Join(invalid...); err != nil {
		return nil, input.Errorf("%w", err)
	}
	return d, nil
}

func (d *Design) readsByTheClock() bool {
	return slices.ContainsFunc(d.Read, func(s *Step) bool { return slices.ContainsFunc(s.Params, Param.MovesOn) })
}

// Buckets returns the kinds of bucket that the read names.
func (d *Design) Buckets() (kinds []Kind) {
	for _, step := range d.Read {
		for _, p := range step.Params {
			if kind, is := p.Bucket(); is && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

// Steps returns those that go to the store, but for the schema's.
func (d *Design) Steps() []*Step {
	return slices.DeleteFunc(slices.Concat(d.Write, d.Read, d.Job), func(s *Step) bool { return s.folds != nil })
}

// Engine is a store that can run steps.
type Engine interface {
	// Prepare has the server look at a step, if it can, and runs nothing. Each sample is a set of arguments.
	// A refusal is an error of the user's input, in the server's own words.
	Prepare(ctx context.Context, step *Step, samples [][]Value) (Statement, error)
}

// Expirer is an Engine whose rows can expire. Each request sees the rows that are alive at its own simulated time.
type Expirer interface {
	// Lifetimes returns how long the design keeps the rows that expire. It has a 0 if each row brings its own lifetime.
	Lifetimes() []units.Duration
}

// Sweeper is an Expirer that can delete the rows that have expired.
type Sweeper interface {
	// RemoveExpired frees the room of the rows that no request from some time on can see.
	RemoveExpired(ctx context.Context, now units.Time) error
}

// Statement is a step that is ready. It is safe for concurrent use.
type Statement interface {
	// Run makes one request. It lends visit each row, with a value for each of the step's Columns.
	Run(ctx context.Context, request *Request, visit func(row []Value) error) error
	// Show returns what would be sent, for a person to read.
	Show(args []Value) string
	// Inspect asks the server how the statement goes about its work.
	Inspect(ctx context.Context, args []Value) (Facts, error)
}

// Request is one run of a statement.
type Request struct {
	Args []Value
	// Now is the simulated time, by which rows expire.
	Now units.Time
	// Repeat is set for a redelivery. Loading is set while nothing is timed, so that a write need not wait for a
	// journal.
	Repeat, Loading bool
	// Usage takes the rows and bytes that come back, and the rows written.
	Usage *meter.Usage
	// Witness, unless it is nil, wants the reply.
	Witness *Witness
}

// Facts is what a server says of a statement.
type Facts struct {
	// Scans says why it looks through more than it returns, if it does. ScansAll is set if that is every player's rows.
	Scans    string
	ScansAll bool
	Writes   []TableWrite
}

// TableWrite is how a statement writes to one table or collection.
type TableWrite struct {
	Table string
	// Partition and Key are the arguments that pick the rows that lie together, and then one row among them.
	// A store without partitions has only Key.
	Partition, Key []int
	// Fresh is set if the server makes up part of the key, so that every write is a new row.
	Fresh bool
	// Overwrites is set if a second write to a row takes the first's place, or is dropped.
	Overwrites bool
	// InEventOrder is set if that goes by when they happened, and not by when they arrived.
	InEventOrder bool
	// Appends is set if each write makes the row larger.
	Appends bool
	// Expires is set if the rows have a TTL. Their Lifetime is 0 if each write gives its own.
	Expires  bool
	Lifetime units.Duration
	// Encode returns an argument as the server stores it.
	Encode func(arg int, v Value) []byte
}
