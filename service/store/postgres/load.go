package postgres

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	bytesInCopy    = 4 << 20
	copiesInFlight = 2

	// copyHeader is the signature of the binary format, no flags and no extension.
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
)

// loader gathers rows, and sends them by COPY. The first that fails ends its context.
type loader struct {
	server  *Server
	ctx     context.Context
	sending *errgroup.Group
	pending map[destination]values
	// row is where the next is put together.
	row values
}

// destination is a table that rows are written to, or else deleted from.
type destination struct {
	schema  *schema
	table   *table
	deletes bool
}

func (s *Server) newLoader(ctx context.Context) *loader {
	l := &loader{server: s, pending: map[destination]values{}}
	l.sending, l.ctx = errgroup.WithContext(ctx)
	l.sending.SetLimit(copiesInFlight)
	return l
}

// newRow returns empty values, which are valid until the next call.
func (l *loader) newRow() values { return l.row[:0] }

func (l *loader) put(in *schema, t *table, row values) { l.add(destination{schema: in, table: t}, row) }

func (l *loader) add(to destination, row values) {
	l.row = row
	rows := l.pending[to]
	if rows == nil {
		rows = values(copyHeader)
	}
	rows = binary.BigEndian.AppendUint16(rows, uint16(len(to.table.key)+len(to.table.rest)))
	rows = append(rows, row...)
	l.pending[to] = rows
	if len(rows) >= bytesInCopy {
		l.send(to)
	}
}

// send copies by way of a temporary table, because COPY alone fails on a key that an earlier slice has stored.
// The statements are one transaction, which does not wait for the disk. Settle does.
func (l *loader) send(to destination) {
	rows := append(l.pending[to], copyTrailer...)
	delete(l.pending, to)
	t := to.table
	merge := t.insertFrom("SELECT * FROM incoming")
	if to.deletes {
		merge = fmt.Sprintf("DELETE FROM %s WHERE (%s) IN (SELECT %[2]s FROM incoming)", t.name, namesOf(t.key))
	}
	script := "SET LOCAL synchronous_commit = off; CREATE TEMPORARY TABLE incoming (LIKE " + t.name +
		") ON COMMIT DROP; COPY incoming FROM STDIN (FORMAT binary); " + merge
	l.sending.Go(func() error {
		err := l.server.pool.with(l.ctx, func(c *connection) error {
			if err := c.enter(l.ctx, to.schema.session); err != nil {
				return err
			}
			_, err := c.CopyFrom(l.ctx, bytes.NewReader(rows), script)
			return c.noteFailure(l.ctx, err)
		})
		if err != nil {
			return fmt.Errorf("loading %s.%s: %w", to.schema.name, t.name, err)
		}
		return nil
	})
}

func (l *loader) Close() error {
	for to := range l.pending {
		l.send(to)
	}
	return l.sending.Wait()
}

// Commit vacuums the variants' tables, as autovacuum would have during a slice of real time.
func (s *Server) Commit(ctx context.Context) error { return s.maintain(ctx, "VACUUM") }

// Settle gives the planner its statistics. In grind's own container it also has the load written out, so that no
// checkpoint of it runs while requests are timed.
func (s *Server) Settle(ctx context.Context) error {
	if err := s.maintain(ctx, "ANALYZE"); err != nil || !s.isLocal {
		return err
	}
	const insufficientPrivilege = "42501"
	if err := s.pool.script(ctx, "CHECKPOINT"); codeOf(err) != insufficientPrivilege {
		return err
	}
	return nil
}

// maintain runs a command on the variants' tables, and on no others.
func (s *Server) maintain(ctx context.Context, command string) error {
	const list = "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname = $1::text"
	var tables []string
	for _, in := range s.schemas {
		err := s.pool.query(ctx, list, values{}.text(in.name), func(r *row) { tables = append(tables, r.text()) })
		if err != nil {
			return err
		}
	}
	if len(tables) == 0 { // and the command would take in the whole database
		return nil
	}
	if err := s.pool.script(ctx, command+" "+strings.Join(tables, ", ")); err != nil {
		return fmt.Errorf("running %s after a load: %w", command, err)
	}
	return nil
}
