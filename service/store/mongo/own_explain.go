package mongo

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"

	"grind/service/custom"
	"grind/service/store"
)

// explain returns the plan of each statement in the command. An insert has none, and is tried with no documents.
func (s *ownStatement) explain(ctx context.Context, args []custom.Value, verbosity string) (plans []bson.Raw, _ error) {
	args = withResultsAsZero(args)
	command := slices.DeleteFunc(append(s.command(args), s.timed...), func(e bson.E) bool {
		return e.Key == "writeConcern" || e.Key == "readConcern"
	})
	list := slices.IndexFunc(command, func(e bson.E) bool {
		return e.Key == "updates" || e.Key == "deletes" || e.Key == "documents"
	})
	var statements bson.A
	if list >= 0 {
		statements, _ = command[list].Value.(bson.A)
	}
	if s.step.Verb == "insert" {
		if len(statements) > 0 {
			command[list].Value = bson.A{}
		}
		const invalidLength = 16 // all else has been found sound by then
		err := s.RunCommand(ctx, command).Err()
		if answer, answered := errors.AsType[driver.ServerError](err); answered && answer.HasErrorCode(invalidLength) &&
			len(statements) > 0 {
			err = nil
		}
		return nil, err
	}
	for i := range max(len(statements), 1) {
		if len(statements) > 0 { // the server explains only one at a time
			command[list].Value = statements[i : i+1]
		}
		plan, err := s.RunCommand(ctx, bson.D{
			{Key: "explain", Value: command}, {Key: "verbosity", Value: verbosity},
		}).Raw()
		if err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	return plans, nil
}

func (s *ownStatement) Inspect(ctx context.Context, args []custom.Value) (facts custom.Facts, err error) {
	plans, err := s.explain(ctx, args, "queryPlanner")
	for _, plan := range plans {
		if winning := findKey(plan, "winningPlan"); strings.Contains(winning.String(), `"COLLSCAN"`) {
			facts.Scans = "has no index to use"
			facts.ScansAll = true
		}
	}
	facts.Writes = s.tableWrites()
	return facts, err
}

func itemsOf(t *custom.Template) []*custom.Template {
	if t == nil {
		return nil
	}
	return t.Items
}

// findKey returns the first value under a key, at any depth. A pipeline's plan lies deeper than a query's.
func findKey(document bson.Raw, key string) bson.RawValue {
	elements, _ := document.Elements() // the driver has checked the reply
	for _, e := range elements {
		if e.Key() == key {
			return e.Value()
		}
		if t := e.Value().Type; t == bson.TypeEmbeddedDocument || t == bson.TypeArray {
			if found := findKey(e.Value().Value, key); !found.IsZero() {
				return found
			}
		}
	}
	return bson.RawValue{}
}

type explainerKey struct{}

// examine adds what the server says that the statement costs. An examination changes nothing, so it tells the caller to
// skip a statement that would. For later steps such a write counts as applied, though a findAndModify has no document
// to give them.
func (s *ownStatement) examine(
	ctx context.Context, args []custom.Value, e *explainer, visit func([]custom.Value) error,
) (skip bool, err error) {
	if s.step.Verb == "insert" { // which has no plan
		return true, visit(make([]custom.Value, len(s.step.Columns)))
	}
	if s.outputStage() != nil {
		return true, s.withoutOutput().addCost(ctx, args, e)
	}
	err = s.addCost(ctx, args, e)
	if err == nil && !s.reads() && s.step.Verb != "findAndModify" {
		err = visit(make([]custom.Value, len(s.step.Columns)))
	}
	return !s.reads(), err
}

// outputStage returns the $merge or $out with which a pipeline writes, or nil.
func (s *ownStatement) outputStage() *custom.Template {
	stages := itemsOf(s.step.Body.Get("pipeline"))
	if len(stages) == 0 {
		return nil
	}
	last := stages[len(stages)-1]
	return cmp.Or(last.Get("$merge"), last.Get("$out"))
}

// withoutOutput drops a pipeline's last stage, since the server gives no execution statistics for one that writes.
func (s *ownStatement) withoutOutput() *ownStatement {
	statement, step, body, pipeline := *s, *s.step, *s.step.Body, *s.step.Body.Get("pipeline")
	pipeline.Items = pipeline.Items[:len(pipeline.Items)-1]
	body.Items = slices.Clone(body.Items)
	body.Items[slices.Index(body.Items, body.Get("pipeline"))] = &pipeline
	step.Body, statement.step = &body, &step
	return &statement
}

func (s *ownStatement) addCost(ctx context.Context, args []custom.Value, e *explainer) error {
	plans, err := s.explain(ctx, args, "executionStats")
	for _, plan := range plans {
		e.rows += countIn(plan, "nReturned")
		for _, stage := range stagesOf(plan) {
			e.keys += countIn(stage, "totalKeysExamined")
			e.documents += countIn(stage, "totalDocsExamined")
		}
	}
	return err
}

// stagesOf returns the parts of a plan that each have their own totals: a $lookup or a $unionWith reads apart from the
// first stage.
func stagesOf(plan bson.Raw) (stages []bson.Raw) {
	list, isPipeline := plan.Lookup("stages").ArrayOK()
	if !isPipeline {
		return []bson.Raw{plan}
	}
	values, _ := list.Values() // the driver has checked the reply
	for _, value := range values {
		stages = append(stages, value.Value)
	}
	return stages
}

func countIn(plan bson.Raw, key string) int64 {
	n, _ := findKey(plan, key).AsInt64OK()
	return n
}

// ExamineOwn is Examine for a user's own design. Its steps are explained if they use the context that they are given.
func (s *Server) ExamineOwn(
	ctx context.Context, variant int, reads func(context.Context) error,
) (store.ReadCost, error) {
	return s.examine(variant, func(e executor) error { return reads(context.WithValue(ctx, explainerKey{}, e)) })
}
