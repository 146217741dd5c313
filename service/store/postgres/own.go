package postgres

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"grind/input"
	"grind/service/custom"
	"grind/service/redelivery"
	"grind/units"
)

// ownEngine implements custom.Engine.
type ownEngine struct {
	*schema
	version string
}

// Own returns the engine that runs a user's own steps in one variant's schema.
func (s *Server) Own(variant int) custom.Engine { return ownEngine{s.schemas[variant], s.version} }

// checkQualifiers refuses a step that names any schema of the database.
func (e ownEngine) checkQualifiers(ctx context.Context, steps ...*custom.Step) error {
	var schemas []string
	err := e.pool.query(ctx, "SELECT nspname::text FROM pg_namespace", nil, func(r *row) {
		schemas = append(schemas, r.text())
	})
	for _, step := range steps {
		err = cmp.Or(err, step.CheckQualifiers(schemas))
	}
	return err
}

// refusal puts the server's objection to a step as an error of the user's input, and leaves any other error alone.
func (e ownEngine) refusal(step *custom.Step, err error) error {
	if codeOf(err) == "" || mayPass(err) {
		return err
	}
	return step.Errorf("%s refuses this: %w", e.version, err)
}

// mayPass reports whether the server failed a statement for a reason that is not in the statement: its connection,
// a deadlock, a lack of resources or a shutdown.
func mayPass(err error) bool {
	return slices.ContainsFunc([]string{"08", "40", "53", "57"}, func(class string) bool {
		return strings.HasPrefix(codeOf(err), class)
	})
}

// createOwn runs the schema of a user's own design, if the variant has one.
func (s *Server) createOwn(ctx context.Context, in *schema) error {
	if in.own == nil {
		return nil
	}
	e := ownEngine{in, s.version}
	if err := e.checkQualifiers(ctx, in.own.Schema...); err != nil {
		return err
	}
	for _, step := range in.own.Schema {
		r := &request{session: in.session, sql: step.SQL}
		r.session.now = timestamp(in.own.Start)
		if _, err := in.send(ctx, r); err != nil {
			return e.refusal(step, err)
		}
	}
	return nil
}

type ownStatement struct {
	*schema
	step *custom.Step
	// described has the types of the parameters, and the columns that come back.
	described *pgconn.StatementDescription
	// places has, for each of those columns, its place among the step's, or -1.
	places []int
	// changes is how many of the statement's parts change rows.
	changes    int
	tellsClock bool
}

func (e ownEngine) Prepare(ctx context.Context, step *custom.Step, samples [][]custom.Value) (custom.Statement, error) {
	if err := e.checkQualifiers(ctx, step); err != nil {
		return nil, err
	}
	s := &ownStatement{
		schema: e.schema, step: step, changes: custom.SQLChanges(step.SQL),
		tellsClock: e.own != nil && e.own.HasSchemaClock(),
	}
	err := e.pool.with(ctx, func(c *connection) (err error) {
		s.described, err = c.prepare(ctx, e.session, step.SQL)
		return err
	})
	if err != nil {
		return nil, e.refusal(step, err)
	}
	for _, args := range samples {
		if _, err := s.encode(args); err != nil {
			return nil, step.Errorf("%w", err)
		}
	}
	for arg, oid := range s.described.ParamOIDs {
		step.Float32 = step.Float32 || step.BindsValue(arg) && oid == pgtype.Float4OID
	}
	if err := s.placeColumns(); err != nil {
		return nil, err
	}
	return s, nil
}

// placeColumns matches the columns that come back with those that the step wants.
func (s *ownStatement) placeColumns() error {
	step := s.step
	namesCount := slices.ContainsFunc(s.described.Fields, func(column pgconn.FieldDescription) bool {
		return column.Name == custom.CountColumn().Name
	})
	var names []string
	for _, column := range s.described.Fields {
		place := slices.IndexFunc(step.Columns, func(c custom.Column) bool {
			return c.Used && strings.EqualFold(c.Path[0], column.Name)
		})
		if place < 0 && step.SeeksCount() && !namesCount && isCount(step.SQL, column.Name) {
			place = step.ValueColumn()
			namesCount = true
		}
		step.Float32 = step.Float32 || place == step.ValueColumn() && column.DataTypeOID == pgtype.Float4OID
		names = append(names, column.Name)
		s.places = append(s.places, place)
	}
	for i, wanted := range step.Columns {
		if name := wanted.Path[0]; wanted.Required && !slices.Contains(s.places, i) {
			return step.Errorf("this returns no %s, which is needed: %s. Use AS to name a column, "+
				"or mark the step as a lookup", name, input.Suggest(name, names))
		}
	}
	return nil
}

// isCount reports whether a statement gives a name to a count().
func isCount(statement, name string) bool {
	named := regexp.MustCompile(` count \( [^()]* \) (:: \w+ )?(as )?"?` + regexp.QuoteMeta(name) + ` `)
	return named.MatchString(strings.Join(custom.SQLWords(statement), " ") + " ")
}

func (s *ownStatement) encode(args []custom.Value) ([][]byte, error) {
	encoded := make([][]byte, len(args))
	for i, arg := range args {
		var err error
		kind := typeOf(s.described.ParamOIDs[i])
		encoded[i], err = kind.encode(arg)
		if err != nil {
			return nil, fmt.Errorf("the server takes :%s as %s, which it cannot be: %w",
				s.step.Params[i].Name, kind.name, err)
		}
	}
	return encoded, nil
}

func (s *ownStatement) sessionFor(now units.Time, loading bool) session {
	in := s.session
	if loading {
		in.synchronousCommit = "off"
	}
	if s.tellsClock {
		in.now = timestamp(now)
	}
	return in
}

// Run takes a duplicate key for an acknowledgement, as a program that makes its writes safe to repeat would. If the key
// was another event's, the audit finds that.
func (s *ownStatement) Run(ctx context.Context, r *custom.Request, visit func([]custom.Value) error) error {
	args, err := s.encode(r.Args)
	if err != nil {
		return input.Errorf("%w", err)
	}
	cells := make([]custom.Value, len(s.step.Columns))
	var refused error
	tag, err := s.send(ctx, &request{
		session: s.sessionFor(r.Now, r.Loading), sql: s.step.SQL, args: args,
		visit: func(returned *row) {
			if refused == nil {
				refused = s.decode(*returned, cells, r)
			}
			if refused == nil {
				refused = visit(cells)
			}
		},
	})
	switch {
	case codeOf(err) == uniqueViolation:
		return nil
	case codeOf(err) == deadlockDetected || codeOf(err) == serializationFailure:
		return &redelivery.Transient{Err: err}
	case err != nil || refused != nil:
		return cmp.Or(err, refused)
	}
	s.countWrites(tag, args, r)
	if len(s.described.Fields) == 0 && !tag.Select() {
		for i := int64(0); i < tag.RowsAffected() && err == nil; i++ {
			err = visit(cells)
		}
	}
	return err
}

func (s *ownStatement) decode(returned row, cells []custom.Value, r *custom.Request) (err error) {
	r.Usage.RowsRead++
	for i, text := range returned {
		column := &s.described.Fields[i]
		kind := typeOf(column.DataTypeOID)
		r.Usage.BytesRead += kind.sizeOf(text)
		if place := s.places[i]; place >= 0 {
			cells[place], err = kind.decode(text)
			if err != nil {
				return fmt.Errorf("reading %s: %w", column.Name, err)
			}
		}
	}
	return nil
}

// countWrites takes each query of a WITH to have written one row, since the server counts only the main statement's.
func (s *ownStatement) countWrites(tag pgconn.CommandTag, args [][]byte, r *custom.Request) {
	if s.changes == 0 {
		return
	}
	r.Usage.RowsWritten += int64(s.changes)
	if !tag.Select() {
		r.Usage.RowsWritten += tag.RowsAffected() - 1
	}
	for i, arg := range args {
		r.Usage.BytesWritten += typeOf(s.described.ParamOIDs[i]).sizeOf(arg)
	}
}

func (s *ownStatement) Show(args []custom.Value) string {
	shown := strings.Join(strings.Fields(s.step.SQL), " ")
	separator := "\n  with "
	for i, arg := range args {
		kind := typeOf(s.described.ParamOIDs[i])
		shown += fmt.Sprintf("%s$%d %s = %s", separator, i+1, kind.name, kind.show(arg))
		separator = ", "
	}
	return shown
}
