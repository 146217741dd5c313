package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/puddle/v2"
	"golang.org/x/sync/errgroup"

	"grind/service/store"
)

// pool lends connections. It never pings one and never retries, so a request is all that a timing has in it.
type pool struct {
	connections *puddle.Pool[*connection]
	url         store.URL
	size        int
}

func newPool(u store.URL, config *pgconn.Config, size int) (*pool, error) {
	connections, err := puddle.NewPool(&puddle.Config[*connection]{
		MaxSize: int32(size),
		Constructor: func(ctx context.Context) (*connection, error) {
			conn, err := pgconn.ConnectConfig(ctx, config)
			if err != nil {
				return nil, explain(u, err)
			}
			return &connection{PgConn: conn, prepared: map[statementKey]*pgconn.StatementDescription{}}, nil
		},
		Destructor: (*connection).close,
	})
	return &pool{connections: connections, url: u, size: size}, err
}

func (p *pool) acquire(ctx context.Context) (*connection, error) {
	lease, err := p.connections.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	c := lease.Value()
	c.lease = lease
	return c, nil
}

// release keeps a connection only if it is open and outside any transaction.
func (p *pool) release(c *connection) {
	const idle = 'I'
	if !c.IsClosed() && c.TxStatus() == idle {
		c.lease.Release()
		return
	}
	if c.wasCut { // so the server may have restarted, and each of the others would fail a request of its own
		p.connections.Reset()
	}
	c.lease.Destroy()
}

// with lends a connection to a function.
func (p *pool) with(ctx context.Context, use func(*connection) error) error {
	c, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer p.release(c)
	return use(c)
}

// script runs statements that have no parameters, as one transaction.
func (p *pool) script(ctx context.Context, sql string) error {
	return p.with(ctx, func(c *connection) error { return c.script(ctx, sql) })
}

// query runs a statement that belongs to no variant.
func (p *pool) query(ctx context.Context, sql string, args values, visit func(*row)) error {
	return p.with(ctx, func(c *connection) error {
		_, err := c.run(ctx, newRequest(session{}, sql, args, visit))
		return err
	})
}

// fill opens every connection, so that none is opened while requests are timed and a limit is met before any load.
// It asks first, so as not to take the last connections from the server's other users only to give up.
func (p *pool) fill(ctx context.Context) error {
	const spare = `SELECT current_setting('max_connections')::bigint
		- current_setting('superuser_reserved_connections')::bigint
		- coalesce(current_setting('reserved_connections', true)::bigint, 0)
		- (SELECT count(*) FROM pg_stat_activity WHERE datid IS NOT NULL AND usesysid IS NOT NULL)`
	var room int64
	if err := p.query(ctx, spare, nil, func(r *row) { room = r.int() }); err != nil {
		return err
	}
	room += int64(p.connections.Stat().TotalResources())
	if room < int64(p.size) {
		return tooFewConnections(p.url, fmt.Errorf("grind opens %d, and there is room for %d", p.size, max(room, 0)))
	}

	const atOnce = 4
	opening, ctx := errgroup.WithContext(ctx)
	opening.SetLimit(atOnce)
	for range p.size - int(p.connections.Stat().TotalResources()) {
		opening.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return p.connections.CreateResource(ctx)
		})
	}
	return opening.Wait()
}
