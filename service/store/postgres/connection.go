package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/puddle/v2"

	"grind/service/store"
)

// session is the settings of a connection that differ from request to request. The zero value asks for none.
type session struct {
	// schema is the whole search_path.
	schema string
	// synchronousCommit is "off" for the writes of a load.
	synchronousCommit string
	// now is the traffic's time, for a schema that asks for the time in a column's default or a view.
	now string
}

const setSession = `SELECT set_config('search_path', $1, false), set_config('synchronous_commit', $2, false),
	set_config('grind.now', $3, false)`

func (s session) args() [][]byte {
	return [][]byte{[]byte(s.schema), []byte(s.synchronousCommit), []byte(s.now)}
}

// request is one run of a statement.
type request struct {
	session session
	sql     string
	args    [][]byte
	// formats is that of both the arguments and the rows. nil is text.
	formats []int16
	// visit is lent each row.
	visit func(*row)
}

// newRequest makes one in the binary format.
func newRequest(in session, sql string, args values, visit func(*row)) *request {
	return &request{session: in, sql: sql, args: args.split(), formats: []int16{1}, visit: visit}
}

// statementKey has the schema, because one text means other tables in each.
type statementKey struct{ schema, sql string }

// connection is one to the server, with what has been set and prepared on it.
type connection struct {
	*pgconn.PgConn
	lease    *puddle.Resource[*connection]
	session  session
	prepared map[statementKey]*pgconn.StatementDescription
	row      row
	// wasCut is set if the server or the network ended the connection.
	wasCut bool
}

func (c *connection) isEncrypted() bool {
	_, isTLS := c.Conn().(*tls.Conn)
	return isTLS
}

// close waits a while for the server to give up a request that has timed out.
func (c *connection) close() {
	ctx, cancel := context.WithTimeout(context.Background(), store.ConnectTimeout)
	defer cancel()
	_ = c.Close(ctx) // nothing more can be done about a connection that will not close
	select {
	case <-c.CleanupDone():
	case <-ctx.Done():
		_ = c.Conn().Close()
	}
}

// noteFailure passes an error on. A failure rolls back the settings that were made in its transaction.
func (c *connection) noteFailure(ctx context.Context, err error) error {
	if err != nil {
		c.session = session{}
		c.wasCut = c.IsClosed() && ctx.Err() == nil
	}
	return err
}

// script runs statements that have no parameters.
func (c *connection) script(ctx context.Context, sql string) error {
	return c.noteFailure(ctx, c.Exec(ctx, sql).Close())
}

// rollBack runs a statement that ends in a rollback.
func (c *connection) rollBack(ctx context.Context, sql string) error {
	c.session = session{}
	return c.script(ctx, sql)
}

func (c *connection) isIn(wanted session) bool { return wanted == c.session || wanted == session{} }

// enter changes the connection's settings, in a round trip of its own.
func (c *connection) enter(ctx context.Context, wanted session) error {
	if c.isIn(wanted) {
		return nil
	}
	c.session = wanted
	_, err := c.ExecParams(ctx, setSession, wanted.args(), nil, nil, nil).Close()
	return c.noteFailure(ctx, err)
}

// prepare has the server parse a statement, once for each connection.
func (c *connection) prepare(ctx context.Context, in session, sql string) (*pgconn.StatementDescription, error) {
	key := statementKey{in.schema, sql}
	if statement := c.prepared[key]; statement != nil {
		return statement, nil
	}
	if err := c.enter(ctx, in); err != nil {
		return nil, err
	}
	statement, err := c.Prepare(ctx, "grind_"+strconv.Itoa(len(c.prepared)), sql, nil)
	if err == nil {
		c.prepared[key] = statement
	}
	return statement, c.noteFailure(ctx, err)
}

// run takes one round trip once the statement is prepared. Any change of settings travels with it.
func (c *connection) run(ctx context.Context, r *request) (pgconn.CommandTag, error) {
	statement, err := c.prepare(ctx, r.session, r.sql)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	if c.isIn(r.session) {
		tag, err := c.read(c.ExecStatement(ctx, statement, r.args, r.formats, r.formats), r.visit)
		return tag, c.noteFailure(ctx, err)
	}
	var both pgconn.Batch
	both.ExecParams(setSession, r.session.args(), nil, nil, nil)
	both.ExecPrepared(statement.Name, r.args, r.formats, r.formats)
	c.session = r.session
	results := c.ExecBatch(ctx, &both)
	var tag pgconn.CommandTag
	for _, visit := range []func(*row){nil, r.visit} {
		if err == nil && results.NextResult() {
			tag, err = c.read(results.ResultReader(), visit)
		}
	}
	return tag, c.noteFailure(ctx, cmp.Or(results.Close(), err))
}

func (c *connection) read(result *pgconn.ResultReader, visit func(*row)) (pgconn.CommandTag, error) {
	for visit != nil && result.NextRow() {
		c.row = result.Values()
		visit(&c.row)
	}
	return result.Close()
}
