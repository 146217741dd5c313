package postgres

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

// examination runs a variant's requests in one transaction that is rolled back, and asks the server what each costs.
type examination struct {
	mu         sync.Mutex
	connection *connection
	schema     string

	rows, blocks, walBytes, deadRows int64
}

// Examine makes reads, has each query explained, and adds up what the server examined.
func (s *Server) Examine(ctx context.Context, variant int, reads xp.Reads) (store.ReadCost, error) {
	return s.Rehearse(ctx, variant, func(context.Context) error {
		return reads(func(player string) xp.Account { return s.Account(variant, player, nil) })
	})
}

// ExamineBoards is Examine for leaderboards.
func (s *Server) ExamineBoards(
	ctx context.Context, variant int, reads func(leaderboard.Store) error,
) (store.ReadCost, error) {
	return s.Rehearse(ctx, variant, func(context.Context) error { return reads(s.Boards(variant)) })
}

// ExamineProfiles is Examine for profiles.
func (s *Server) ExamineProfiles(
	ctx context.Context, variant int, reads func(profile.Store) error,
) (store.ReadCost, error) {
	return s.Rehearse(ctx, variant, func(context.Context) error { return reads(s.Profiles(variant, false)) })
}

// ExamineOwn is Examine for a user's own design.
func (s *Server) ExamineOwn(
	ctx context.Context, variant int, requests func(context.Context) error,
) (store.ReadCost, error) {
	return s.Rehearse(ctx, variant, requests)
}

// Rehearse implements store.Rehearser.
func (s *Server) Rehearse(
	ctx context.Context, variant int, requests func(context.Context) error,
) (store.ReadCost, error) {
	in := s.schemas[variant]
	e := &examination{schema: in.name}
	err := s.pool.with(ctx, func(c *connection) error {
		if err := c.script(ctx, "BEGIN"); err != nil {
			return err
		}
		e.connection = c
		in.examination.Store(e)
		defer in.examination.Store(nil)
		return cmp.Or(requests(ctx), c.rollBack(ctx, "ROLLBACK"))
	})
	return store.ReadCost{Rows: &e.rows, Blocks: &e.blocks, WALBytes: &e.walBytes, DeadRows: &e.deadRows}, err
}

// run has a statement explained and then really runs it, for its rows and for what later statements will see.
func (e *examination) run(ctx context.Context, r *request) (tag pgconn.CommandTag, _ error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	explained, err := e.explain(ctx, r)
	if err != nil {
		return tag, err
	}
	if len(explained.changes()) == 0 {
		e.add(explained)
		return e.connection.run(ctx, r)
	}

	// The first change to a page after a checkpoint logs all of it. How often that happens depends on the server's
	// settings and on its traffic, so a try that logs no whole page is the one that counts.
	const mostTries = 4
	for try := 1; try < mostTries && explained.PageImages > 0; try++ {
		explained, err = e.explain(ctx, r)
		if err != nil {
			return tag, err
		}
	}
	e.add(explained)
	before, err := e.rowsReplaced(ctx)
	if err != nil {
		return tag, err
	}
	tag, err = e.connection.run(ctx, r)
	if err != nil {
		return tag, err
	}
	after, err := e.rowsReplaced(ctx)
	e.deadRows += after - before
	return tag, err
}

func (e *examination) add(p *plan) {
	e.rows += p.rowsExamined()
	e.blocks += p.BlocksHit + p.BlocksRead
	e.walBytes += p.WALBytes
}

// explain runs a statement under EXPLAIN ANALYZE, and undoes it.
func (e *examination) explain(ctx context.Context, r *request) (*plan, error) {
	c := e.connection
	statement, err := c.prepare(ctx, r.session, r.sql)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.enter(ctx, r.session), c.script(ctx, "SAVEPOINT explained")); err != nil {
		return nil, err
	}
	result := c.ExecParams(ctx, "EXPLAIN (ANALYZE, BUFFERS, WAL, TIMING off, FORMAT JSON) "+r.sql, r.args,
		statement.ParamOIDs, r.formats, nil).Read()
	if err := cmp.Or(result.Err, c.script(ctx, "ROLLBACK TO explained; RELEASE explained")); err != nil {
		return nil, err
	}
	return parsePlan(result.Rows[0][0])
}

// rowsReplaced is the connection's count of updated and deleted rows. Each leaves a dead one for vacuum.
func (e *examination) rowsReplaced(ctx context.Context) (rows int64, _ error) {
	const count = `SELECT coalesce(sum(pg_stat_get_xact_tuples_updated(oid) + pg_stat_get_xact_tuples_deleted(oid)), 0)
		::bigint FROM pg_class WHERE relnamespace = quote_ident($1)::regnamespace AND relkind = 'r'`
	_, err := e.connection.run(ctx, newRequest(session{}, count, values{}.text(e.schema), func(r *row) {
		rows = r.int()
	}))
	return rows, err
}

// Footprints returns the size of each variant's tables and indexes. Commit has vacuumed them.
func (s *Server) Footprints(ctx context.Context) ([]store.Footprint, error) {
	const sizes = `SELECT coalesce(sum(pg_table_size(oid)), 0)::bigint, coalesce(sum(pg_indexes_size(oid)), 0)::bigint
		FROM pg_class WHERE relnamespace = quote_ident($1)::regnamespace AND relkind = 'r' AND relname <> $2::text`
	footprints := make([]store.Footprint, len(s.schemas))
	for i, in := range s.schemas {
		f := &footprints[i]
		err := s.pool.query(ctx, sizes, values{}.text(in.name).text(manifestTable), func(r *row) {
			tables, indexes := r.int(), r.int()
			f.DiskBytes = new(tables + indexes)
			f.IndexBytes = &indexes
		})
		if err != nil {
			return nil, fmt.Errorf("asking for the size of %s: %w", in.name, err)
		}
		f.Flushed = true
		if s.isLocal {
			f.LocalBytes = f.DiskBytes
		}
	}
	return footprints, nil
}
