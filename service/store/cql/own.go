package cql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"grind/input"
	"grind/service/custom"
	"grind/service/store"
)

// ownEngine implements custom.Engine.
type ownEngine struct {
	*keyspace
	version string
}

// Own returns the engine that runs a user's own steps in one variant's keyspace.
func (s *Server) Own(variant int) custom.Engine { return ownEngine{s.keyspaces[variant], s.version} }

// createOwn runs a design's schema in its keyspace.
func (s *Server) createOwn(ctx context.Context, k *keyspace) error {
	for _, step := range k.Own.Schema {
		// Never cut short, or a table could appear after its keyspace was dropped.
		query := k.ttl.at(k.session.Query(step.CQL), k.Own.Start)
		if err := cmp.Or(ctx.Err(), query.ExecContext(context.WithoutCancel(ctx))); isRefusal(err) {
			return step.Errorf("%s refuses this: %w", s.version, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

type ownStatement struct {
	*keyspace
	step  *custom.Step
	binds []gocql.ColumnInfo
	// places has, for each column that comes back, its place among the step's, or -1.
	// The driver counts each part of a tuple as one.
	places []int
	// stamped has a write take grind's real time, as most drivers would, unless it says USING TIMESTAMP. Two nodes'
	// clocks could put one player's writes in the wrong order. But a compare-and-set takes the server's, and then so
	// must the design's other writes.
	stamped bool
}

func (e ownEngine) Prepare(ctx context.Context, step *custom.Step, samples [][]custom.Value) (custom.Statement, error) {
	described, err := e.session.StatementMetadata(ctx, step.CQL, "")
	if isRefusal(err) {
		return nil, step.Errorf("%s refuses this: %w", e.version, err)
	} else if err != nil {
		return nil, err
	}
	if len(described.BindColumns) != len(step.Params) {
		return nil, step.Errorf("%s finds %d values to bind here, and grind %d: write each as :name, "+
			"after a space or a bracket", e.version, len(described.BindColumns), len(step.Params))
	}
	s := &ownStatement{keyspace: e.keyspace, step: step, binds: described.BindColumns}
	s.stamped = e.Own == nil || !slices.ContainsFunc(e.Own.Steps(), func(other *custom.Step) bool {
		return slices.Contains(custom.Words(other.CQL), "IF")
	})
	for _, args := range samples {
		for i, column := range s.binds {
			if _, err := encode(column, args[i]); err != nil {
				return nil, step.Errorf("%s has %s as %s, which :%s cannot be bound to: %w", e.version, column.Name,
					typeName(column.TypeInfo), step.Params[i].Name, err)
			}
		}
	}
	for arg, column := range s.binds {
		step.Float32 = step.Float32 || step.BindsValue(arg) && column.TypeInfo.Type() == gocql.TypeFloat
	}
	if err := s.placeColumns(described.ResultColumns); err != nil {
		return nil, err
	}
	return s, nil
}

// placeColumns matches the columns that come back with those that the step wants.
func (s *ownStatement) placeColumns(returned []gocql.ColumnInfo) error {
	step := s.step
	counted := -1
	namesCount := slices.ContainsFunc(returned, func(c gocql.ColumnInfo) bool {
		return placeOf(step, c.Name) == step.ValueColumn()
	})
	if step.SeeksCount() && !namesCount {
		counted = countColumn(step.CQL, returned)
	}
	var names []string
	for i, column := range returned {
		place := placeOf(step, column.Name)
		if i == counted && place < 0 {
			place = step.ValueColumn()
		}
		step.Float32 = step.Float32 || place == step.ValueColumn() && column.TypeInfo.Type() == gocql.TypeFloat
		names = append(names, column.Name)
		s.places = append(s.places, place)
		if tuple, is := column.TypeInfo.(gocql.TupleTypeInfo); is && place >= 0 {
			return step.Errorf("%s is a tuple, and must be a single value", column.Name)
		} else if is {
			s.places = append(s.places, slices.Repeat([]int{-1}, len(tuple.Elems)-1)...)
		}
	}
	for i, wanted := range step.Columns {
		if name := wanted.Path[0]; wanted.Required && !slices.Contains(s.places, i) {
			return step.Errorf("this returns no %s, which is needed: %s. Use AS to name a column, "+
				"or mark the step as a lookup", name, input.Suggest(name, names))
		}
	}
	return nil
}

func placeOf(step *custom.Step, name string) int {
	return slices.IndexFunc(step.Columns, func(c custom.Column) bool {
		return c.Used && strings.EqualFold(c.Path[0], name)
	})
}

func (s *ownStatement) Run(ctx context.Context, r *custom.Request, visit func([]custom.Value) error) error {
	// an examination changes nothing, and takes a write to be applied
	if s.step.Verb != "SELECT" && tracerIn(ctx) != nil {
		return visit(make([]custom.Value, len(s.step.Columns)))
	}
	bound := make([]encoded, len(r.Args))
	values := make([]any, len(r.Args))
	for i := range bound {
		var err error
		bound[i], err = encode(s.binds[i], r.Args[i])
		if err != nil {
			return input.Errorf("binding :%s to %s: %w", s.step.Params[i].Name, s.binds[i].Name, err)
		}
		values[i] = &bound[i]
		if s.step.Verb != "SELECT" {
			r.Usage.BytesWritten += int64(len(bound[i]))
		}
	}
	query := s.ttl.at(s.session.Query(s.step.CQL, values...), r.Now).Trace(tracerIn(ctx))
	if s.step.Verb != "SELECT" {
		query = query.DefaultTimestamp(s.stamped)
		r.Usage.RowsWritten++
		if !s.step.ReturnsRows() {
			// a compare-and-set returns columns that preparing does not tell of
			return query.NoSkipMetadata().ExecContext(ctx)
		}
		// For later steps, a write has one row if it was applied. Only a compare-and-set answers at all.
		outcome := map[string]any{}
		rows := query.NoSkipMetadata().IterContext(ctx)
		answered := rows.MapScan(outcome)
		if err := rows.Close(); err != nil || answered && outcome["[applied]"] == false {
			return err
		}
		return visit(make([]custom.Value, len(s.step.Columns)))
	}

	row := make([]custom.Value, len(s.step.Columns))
	cells := make([]cell, len(s.places))
	into := make([]any, len(s.places))
	for i, place := range s.places {
		cells[i].bytes, into[i] = &r.Usage.BytesRead, &cells[i]
		if place >= 0 {
			cells[i].into = &row[place]
		}
	}
	rows := query.IterContext(ctx)
	for rows.Scan(into...) {
		r.Usage.RowsRead++
		if err := visit(row); err != nil {
			return cmp.Or(rows.Close(), err)
		}
	}
	return rows.Close()
}

func (s *ownStatement) Show(args []custom.Value) string {
	var values []string
	for i, column := range s.binds {
		values = append(values,
			fmt.Sprintf("%s %s = %s", column.Name, typeName(column.TypeInfo), literal(column, args[i])))
	}
	return strings.Join(strings.Fields(s.step.CQL), " ") + "\n  with " + strings.Join(values, ", ")
}

func (s *ownStatement) Inspect(ctx context.Context, _ []custom.Value) (facts custom.Facts, err error) {
	words := " " + strings.Join(custom.Words(s.step.CQL), " ") + " "
	described, err := s.session.StatementMetadata(ctx, s.step.CQL, "")
	if s.step.Verb == "SELECT" {
		facts.ScansAll = len(described.PKBindColumnIndexes) == 0
		if strings.Contains(words, " ALLOW FILTERING ") {
			facts.Scans = "has ALLOW FILTERING"
		} else if !strings.Contains(words, " WHERE ") {
			facts.Scans = "has no WHERE"
		}
		return facts, err
	}
	var tables []string
	for _, column := range s.binds {
		if !slices.Contains(tables, column.Table) && s.step.Verb != "DELETE" {
			tables = append(tables, column.Table)
		}
	}
	for i := 0; i < len(tables) && err == nil; i++ {
		var write custom.TableWrite
		write, err = s.inspectWrite(ctx, tables[i], words)
		facts.Writes = append(facts.Writes, write)
	}
	return facts, err
}

func (s *ownStatement) inspectWrite(ctx context.Context, table, words string) (custom.TableWrite, error) {
	adds := strings.Contains(words, " + ") || strings.Contains(words, " - ") || strings.Contains(words, " ] = ")
	write := custom.TableWrite{Table: table, Overwrites: !adds, Partition: []int{}, Encode: func(
		arg int, v custom.Value,
	) []byte {
		data, _ := encode(s.binds[arg], v) // Prepare has tried the extremes
		return data
	}}
	write.Lifetime, write.Expires = s.lifetimeIn(table)
	for arg, column := range s.binds {
		write.InEventOrder = write.InEventOrder || column.Name == timestampMarker && s.step.Params[arg].IsEventTime()
	}
	columns := s.session.Query("SELECT column_name, kind FROM system_schema.columns WHERE keyspace_name = ? AND "+
		"table_name = ?", s.Namespace, table).IterContext(ctx)
	for name, kind := "", ""; columns.Scan(&name, &kind); {
		arg := slices.IndexFunc(s.binds, func(c gocql.ColumnInfo) bool { return c.Table == table && c.Name == name })
		switch isKey := kind == "partition_key" || kind == "clustering"; {
		case isKey && arg < 0:
			write.Fresh = write.Fresh || strings.Contains(words, "UUID ( ) ")
		case isKey && s.step.Params[arg].IsFresh():
			write.Fresh = true
		case kind == "partition_key":
			write.Partition = append(write.Partition, arg)
		case isKey:
			write.Key = append(write.Key, arg)
		}
	}
	return write, columns.Close()
}

type tracerKey struct{}

func tracerIn(ctx context.Context) gocql.Tracer {
	tracer, _ := ctx.Value(tracerKey{}).(gocql.Tracer)
	return tracer
}

// ExamineOwn is Examine for a user's own design. Its reads are traced if they use the context that they are given.
func (s *Server) ExamineOwn(ctx context.Context, _ int, reads func(context.Context) error) (store.ReadCost, error) {
	return s.examine(ctx, func(tracer gocql.Tracer) error { return reads(context.WithValue(ctx, tracerKey{}, tracer)) })
}
