package postgres

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"grind/input"
	"grind/service/custom"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

// schema is one variant's. What it needs of a domain that it lacks is empty.
type schema struct {
	name     string
	requests xp.Requests
	boards   leaderboard.Schema
	profiles profile.Layout
	own      *custom.Design

	pool    *pool
	session session
	// examination, while there is one, takes every request.
	examination atomic.Pointer[examination]
}

// tables returns those of the variant's built-in designs.
func (s *schema) tables() []*table {
	return append(append(xpTables(s.requests), boardTablesOf(s.boards)...), profileTables(s.profiles)...)
}

// definition returns the statements that make those tables.
func (s *schema) definition() string {
	var statements []string
	for _, t := range s.tables() {
		statements = append(statements, t.definition())
	}
	return strings.Join(statements, "\n\n")
}

func (s *schema) send(ctx context.Context, r *request) (pgconn.CommandTag, error) {
	if e := s.examination.Load(); e != nil {
		return e.run(ctx, r)
	}
	c, err := s.pool.acquire(ctx)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	defer s.pool.release(c)
	return c.run(ctx, r)
}

// query lends each row of a statement to visit, which may be nil.
func (s *schema) query(ctx context.Context, sql string, args values, visit func(*row)) error {
	_, err := s.send(ctx, newRequest(s.session, sql, args, visit))
	return err
}

// change runs a statement, and reports whether it changed any row.
func (s *schema) change(ctx context.Context, sql string, args values) (bool, error) {
	tag, err := s.send(ctx, newRequest(s.session, sql, args, nil))
	return err == nil && tag.RowsAffected() > 0, err
}

// script runs statements that have no parameters.
func (s *schema) script(ctx context.Context, sql string) error {
	return s.pool.with(ctx, func(c *connection) error {
		if err := c.enter(ctx, s.session); err != nil {
			return err
		}
		return c.script(ctx, sql)
	})
}

// quote makes a name safe to put in a statement.
func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Create makes a schema for each variant. Whether or not it fails, Drop removes what it made.
func (s *Server) Create(ctx context.Context, variants []store.Variant) error {
	if err := s.Reopen(ctx, variants); err != nil {
		return err
	}
	for _, made := range s.schemas {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// Never cut short, or a schema could appear after the clean-up. It fails if the name is taken.
		err := s.pool.script(context.WithoutCancel(ctx), "CREATE SCHEMA "+quote(made.name))
		if codeOf(err) != "" {
			return input.Errorf("%s refused to make the schema %s: %w\nIf that is for want of a right, log in to the "+
				"primary as a user who has CREATE on the database", s.version, made.name, err)
		} else if err != nil {
			return err
		}
		s.created = append(s.created, made)
		if err := made.script(ctx, made.definition()); err != nil {
			return fmt.Errorf("making the tables of %s: %w", made.name, err)
		}
		if err := s.createOwn(ctx, made); err != nil {
			return err
		}
	}
	return nil
}

// Reopen uses the schemas that an earlier run kept, or that another worker made.
func (s *Server) Reopen(ctx context.Context, variants []store.Variant) error {
	for _, v := range variants {
		s.schemas = append(s.schemas, &schema{
			name: v.Namespace, pool: s.pool,
			session:  session{schema: quote(v.Namespace), synchronousCommit: s.settings["synchronous_commit"]},
			requests: store.SchemaOf[xp.Requests](v),
			boards:   store.SchemaOf[leaderboard.Schema](v),
			profiles: store.SchemaOf[profile.Layout](v),
			own:      store.SchemaOf[*custom.Design](v),
		})
	}
	return s.pool.fill(ctx)
}

// Adopt implements store.Server.
func (s *Server) Adopt() { s.created = s.schemas }

// Drop removes the schemas that Create made, and no others.
func (s *Server) Drop(ctx context.Context) error {
	for len(s.created) > 0 {
		if err := s.pool.script(ctx, s.HowToDrop(s.created[0].name)); err != nil {
			var left string
			for _, made := range s.created {
				left += " " + s.HowToDrop(made.name)
			}
			return fmt.Errorf("could not clean up (%w); when the server is back, run:%s", err, left)
		}
		s.created = s.created[1:]
	}
	return nil
}

// HowToDrop is what a person would type to remove a schema.
func (*Server) HowToDrop(namespace string) string {
	return "DROP SCHEMA IF EXISTS " + quote(namespace) + " CASCADE;"
}

// manifestTable has a name that a user's own design is unlikely to want.
const manifestTable = "grind_manifest"

// SaveManifest stores a text beside the first variant's rows.
func (s *Server) SaveManifest(ctx context.Context, text string) error {
	const (
		create = "CREATE TABLE IF NOT EXISTS " + manifestTable + " (id int PRIMARY KEY, text text NOT NULL)"
		put    = "INSERT INTO " + manifestTable + " VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET text = $1"
	)
	if err := s.schemas[0].script(ctx, create); err != nil {
		return err
	}
	return s.schemas[0].query(ctx, put, values{}.text(text), nil)
}

// Manifest returns the text that was saved in a schema, or "" if there is none.
func (s *Server) Manifest(ctx context.Context, namespace string) (text string, _ error) {
	err := s.pool.query(ctx, "SELECT text FROM "+quote(namespace)+"."+manifestTable, nil,
		func(r *row) { text = r.text() })
	if codeOf(err) == undefinedTable {
		return "", nil
	}
	return text, err
}
