package mongo

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"

	"grind/service/custom"
	"grind/service/store"
)

// ownEngine implements custom.Engine.
type ownEngine struct {
	*database
	version string
	ttl     ttlRules
}

// Own returns the engine that runs a user's own steps in one variant's database.
func (s *Server) Own(variant int) custom.Engine { return s.ownEngine(s.databases[variant]) }

func (s *Server) ownEngine(d *database) ownEngine { return ownEngine{d, s.version, ttlRulesOf(d.Own)} }

// refusalOf explains an error that the server has answered with, and passes any other on.
func (e ownEngine) refusalOf(step *custom.Step, err error) error {
	if answer, answered := errors.AsType[driver.ServerError](err); answered && len(answer.ErrorCodes()) > 0 &&
		!driver.IsNetworkError(err) {
		return step.Errorf("%s refuses this: %w", e.version, err)
	}
	if invalid, is := errors.AsType[invalidValue](err); is {
		return step.Errorf("%w", invalid)
	}
	return err
}

// createOwn runs a design's schema in its database.
func (s *Server) createOwn(ctx context.Context, d *database) error {
	e := s.ownEngine(d)
	if err := e.checkExpiry(); err != nil {
		return err
	}
	for _, step := range d.Own.Schema {
		command := fill(step.Body, d.Own.Args(step, nil), plain)
		if _, err := bson.Marshal(command); err != nil {
			return d.Own.Hide(e.refusalOf(step, err))
		}
		keptByServer(command)
		// Never cut short, or a database could appear after it was dropped.
		if err := cmp.Or(ctx.Err(), d.RunCommand(context.WithoutCancel(ctx), command).Err()); err != nil {
			return d.Own.Hide(e.refusalOf(step, err))
		}
	}
	// The server would make a collection at its first write, but until then it has no plan for a statement.
	for _, step := range d.Own.Steps() {
		const namespaceExists = 48
		err := cmp.Or(ctx.Err(), d.CreateCollection(context.WithoutCancel(ctx), step.Body.Items[0].Value.Text))
		if answer, answered := errors.AsType[driver.ServerError](err); err != nil &&
			(!answered || !answer.HasErrorCode(namespaceExists)) {
			return e.refusalOf(step, err)
		}
	}
	return nil
}

type ownStatement struct {
	ownEngine
	step *custom.Step
	// timed and loading are what the variant adds to the command, which the driver does not for one that is spelt out.
	timed, loading bson.D
}

func (s *ownStatement) returnsCursor() bool {
	return s.step.Verb == "find" || s.step.Verb == "aggregate"
}
func (s *ownStatement) reads() bool { return s.returnsCursor() || s.step.Verb == "count" }

func (e ownEngine) Prepare(ctx context.Context, step *custom.Step, samples [][]custom.Value) (custom.Statement, error) {
	s := &ownStatement{ownEngine: e, step: step}
	if !s.reads() && step.Verb != "findAndModify" &&
		slices.ContainsFunc(step.Columns, func(c custom.Column) bool { return c.Required }) {
		return nil, step.Errorf("%s returns no document for a later step to use: findAndModify does", step.Verb)
	}
	add := func(key string, value any) {
		if step.Body.Get(key) == nil {
			s.timed = append(s.timed, bson.E{Key: key, Value: value})
		}
	}
	switch step.Verb {
	case "find":
		add("batchSize", int32(store.PageRows))
	case "aggregate":
		add("cursor", bson.D{{Key: "batchSize", Value: int32(store.PageRows)}})
	}
	if s.reads() {
		add("readConcern", bson.D{{Key: "level", Value: e.ReadConcern}})
	} else if concern := (bson.D{{Key: "w", Value: e.acknowledged.W}}); e.acknowledged.Journal == nil {
		add("writeConcern", concern)
	} else {
		add("writeConcern", append(concern, bson.E{Key: "j", Value: *e.acknowledged.Journal}))
	}
	// A load waits only for the primary, and reads what that has. Settle waits for the others.
	for _, added := range s.timed {
		if quick, is := map[string]bson.E{
			"readConcern": {Key: "level", Value: "local"}, "writeConcern": {Key: "w", Value: 1},
		}[added.Key]; is {
			added.Value = bson.D{quick}
		}
		s.loading = append(s.loading, added)
	}
	for _, args := range samples {
		if _, err := bson.Marshal(s.command(withResultsAsZero(args))); err != nil {
			return nil, e.refusalOf(step, err)
		}
		if _, err := s.explain(ctx, args, "queryPlanner"); err != nil {
			return nil, e.refusalOf(step, err)
		}
	}
	return s, nil
}

// withResultsAsZero gives a value to each result, none of which is known before the design is run.
func withResultsAsZero(args []custom.Value) []custom.Value {
	args = slices.Clone(args)
	for i := range args {
		if args[i].Kind == custom.Absent {
			args[i] = custom.IntOf(0)
		}
	}
	return args
}

func (s *ownStatement) command(args []custom.Value) bson.D {
	return fill(s.step.Body, args, plain).(bson.D)
}

func (s *ownStatement) Run(ctx context.Context, r *custom.Request, visit func([]custom.Value) error) error {
	added := s.timed
	if r.Loading {
		added = s.loading
	}
	command := append(alive{s.ttl, r.Now}.command(s.command(r.Args)), added...)
	rows := newRowReader(s.step, r, visit)
	if e, examining := ctx.Value(explainerKey{}).(*explainer); examining {
		if skip, err := s.examine(ctx, r.Args, e, visit); skip || err != nil {
			return err
		}
	}
	if !s.returnsCursor() {
		reply, err := s.sendPastExpired(ctx, command, r.Now)
		// The server tries again only if the filter is just the key.
		if isOnlyDuplicate(err) && !r.Repeat && s.isLoneUpdate() {
			r.Usage.RoundTrips++
			reply, err = s.RunCommand(ctx, command).Raw()
		}
		return s.takeReply(r, reply, err, rows)
	}
	cursor, err := s.RunCommandCursor(ctx, command)
	if err != nil {
		return err
	}
	defer cursor.Close(ctx) //nolint:errcheck // a drained cursor is closed already, and the server expires any other
	for cursor.SetBatchSize(store.PageRows); cursor.Next(ctx); {
		if err := rows.document(cursor.Current); err != nil {
			return err
		}
	}
	return cursor.Err()
}

// isLoneUpdate reports whether a command that failed has changed nothing, and might now find its document.
func (s *ownStatement) isLoneUpdate() bool {
	updates := s.step.Body.Get("updates")
	return s.step.Verb == "findAndModify" || updates != nil && len(updates.Items) == 1
}

// isOnlyDuplicate is false if the write that is already there is not known to be safe.
func isOnlyDuplicate(err error) bool {
	failed, _ := errors.AsType[driver.WriteException](err)
	return driver.IsDuplicateKeyError(err) && failed.WriteConcernError == nil
}

// takeReply takes a duplicate key for an acknowledgement, as a program that makes its writes safe to repeat would. If
// the key was another event's, the audit finds that.
func (s *ownStatement) takeReply(r *custom.Request, reply bson.Raw, err error, rows *rowReader) error {
	if s.step.Verb != "count" {
		r.Usage.RowsWritten++
		for _, arg := range r.Args {
			r.Usage.BytesWritten += int64(max(len(arg.Text), 8))
		}
	}
	switch {
	case isOnlyDuplicate(err):
		return nil
	case err != nil:
		return err
	case s.step.Verb == "count":
		counted, _ := bson.Marshal(bson.D{{Key: "count", Value: reply.Lookup("n")}})
		return rows.document(counted)
	}
	if document, found := reply.Lookup("value").DocumentOK(); found { // from findAndModify
		return rows.document(document)
	}
	// For later steps, any other write has one row if it changed anything.
	if s.step.ReturnsRows() && s.step.Verb != "findAndModify" && changedAny(s.step.Verb, reply) {
		return rows.visit(rows.row)
	}
	return nil
}

// changedAny reads the reply to a write. For an update, n also counts the documents that matched and stayed the same.
func changedAny(verb string, reply bson.Raw) bool {
	counter := "n"
	if verb == "update" {
		counter = "nModified"
	}
	changed, _ := reply.Lookup(counter).AsInt64OK()
	return changed > 0 || !reply.Lookup("upserted").IsZero()
}

func (s *ownStatement) Show(args []custom.Value) string {
	text, _ := bson.MarshalExtJSON(s.command(args), false, false) // the server has taken its like
	return string(text)
}
