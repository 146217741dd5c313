// Package postgres is the store for PostgreSQL. Each variant has a schema of its own, with the tables that its design
// needs, and all share one pool of connections.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"grind/input"
	"grind/service/store"
)

const (
	driverModule = "github.com/jackc/pgx/v5"
	// superuser is the user and the database that the official image makes.
	superuser = "postgres"
	// oldestVersion is the first whose EXPLAIN reports WAL.
	oldestVersion = 13

	poolSizeParameter = "pool_max_conns"
	defaultPoolSize   = 32
)

// The server's codes for errors that grind expects.
const (
	uniqueViolation      = "23505"
	checkViolation       = "23514"
	loginClass           = "28"
	unknownDatabase      = "3D000"
	serializationFailure = "40001"
	deadlockDetected     = "40P01"
	undefinedTable       = "42P01"
	tooManyConnections   = "53300"
	lockTimeout          = "55P03"
	statementTimeout     = "57014"
)

// Server is a pool of connections to a primary, with the schemas of one run.
type Server struct {
	pool    *pool
	isLocal bool // it is in grind's own container
	hasTLS  bool

	version string
	// settings has the server's values of reportedSettings.
	settings map[string]string

	// The statements of the built-in designs, which are the same in every schema.
	xp     *xpSchema
	boards *boardSchema

	schemas []*schema
	created []*schema
}

// Connect reaches a server, or says within seconds why it cannot. It makes nothing there.
func Connect(ctx context.Context, u store.URL, containers store.Containers) (*Server, error) {
	config, size, err := clientConfig(u, containers)
	if err != nil {
		return nil, err
	}
	s := &Server{isLocal: containers != nil, settings: map[string]string{}, xp: newXPSchema(), boards: newBoardSchema()}
	s.pool, err = newPool(u, config, size)
	if err != nil {
		return nil, err
	}
	if err := s.greet(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func clientConfig(u store.URL, containers store.Containers) (_ *pgconn.Config, poolSize int, _ error) {
	query := url.Values{"connect_timeout": {fmt.Sprint(store.ConnectTimeout.Seconds())}}
	if len(u.Hosts) > 1 {
		query.Set("target_session_attrs", "read-write")
	}
	if containers != nil { // whatever PGSSLMODE and the like say of the user's own servers
		query.Set("sslmode", "disable")
		u.User = cmp.Or(u.User, superuser)
		u.Path = cmp.Or(u.Path, superuser)
	}
	if u.Query.Get("tls") == "true" {
		query.Set("sslmode", "verify-full")
	}
	maps.Copy(query, u.Query)
	poolSize, err := strconv.Atoi(cmp.Or(query.Get(poolSizeParameter), strconv.Itoa(defaultPoolSize)))
	if err != nil || poolSize < 1 || poolSize > 10_000 {
		return nil, 0, input.Errorf("%s in the URL must be a number from 1 to 10,000", poolSizeParameter)
	}
	query.Del(poolSizeParameter)
	query.Del("tls")

	uri := url.URL{
		Scheme: "postgres", User: url.User(cmp.Or(u.User, os.Getenv("PGUSER"), superuser)), Host: u.Where(),
		Path: "/" + u.Path, RawQuery: strings.ReplaceAll(query.Encode(), "+", "%20"),
	}
	config, err := pgconn.ParseConfig(uri.String())
	if err != nil {
		return nil, 0, input.Errorf("the URL of %s cannot be used: %w", u.Where(), u.Hide(err))
	}
	config.Password = cmp.Or(u.Password, config.Password)
	config.RuntimeParams = sessionSettings(config.RuntimeParams)
	if dialer := cmp.Or[store.Dialer](u.Dialer, containers); dialer != nil {
		config.DialFunc = dialer.DialContext
	}
	return config, poolSize, nil
}

// sessionSettings adds grind's own settings to those of the URL.
func sessionSettings(fromURL map[string]string) map[string]string {
	// A run's tables are far smaller than those that it stands for. Left alone, the planner would scan a small one
	// whole, which it never would in production.
	settings := map[string]string{"application_name": "grind", "enable_seqscan": "off", "jit": "off"}
	maps.Copy(settings, fromURL)
	// The statements, and the way in which they are checked and their answers read, rely on these.
	maps.Copy(settings, map[string]string{
		"client_encoding": "UTF8", "standard_conforming_strings": "on", "timezone": "UTC", "datestyle": "ISO",
		"bytea_output": "hex", "extra_float_digits": "1", "default_transaction_isolation": "read committed",
	})
	return settings
}

// explain says what to try after a failure to open a connection.
func explain(u store.URL, err error) error {
	switch code, text := codeOf(err), err.Error(); {
	case code == tooManyConnections:
		return tooFewConnections(u, u.Hide(err))
	case code == unknownDatabase:
		return input.Errorf("%s refused the login: %w\nName a database that exists, as in %s://user@host/database",
			u.Where(), u.Hide(err), u.Scheme)
	case strings.HasPrefix(code, loginClass):
		return u.Refused(err)
	case strings.HasPrefix(code, "42") || strings.HasPrefix(code, "22"):
		return input.Errorf("%s refused the connection: %w\nCheck the user's rights, and the parameters of the URL",
			u.Where(), u.Hide(err))
	case code == "" && (strings.Contains(text, "x509") || strings.Contains(text, "refused TLS")):
		return u.Untrusted(err, "sslmode, sslrootcert, sslcert and sslkey")
	}
	return u.Unreachable(err)
}

func tooFewConnections(u store.URL, cause error) error {
	return input.Errorf("%s has too few connections to spare: %w\nClose some, raise max_connections or the user's "+
		"connection limit, or have grind open fewer with %s in the URL", u.Where(), cause, poolSizeParameter)
}

// codeOf returns the SQLSTATE of an error, or "" if it is not the server's.
func codeOf(err error) string {
	if answer, answered := errors.AsType[*pgconn.PgError](err); answered {
		return answer.Code
	}
	return ""
}

// IsTimeout includes the server's own statement_timeout and lock_timeout.
func (*Server) IsTimeout(err error) bool {
	network, isNetwork := errors.AsType[net.Error](err)
	return isNetwork && network.Timeout() || codeOf(err) == statementTimeout || codeOf(err) == lockTimeout
}

// greet reads the server's settings, and refuses a server that grind cannot use.
func (s *Server) greet(ctx context.Context) error {
	const settings = "SELECT name, current_setting(name) FROM unnest($1::text[]) name"
	c, err := s.pool.acquire(ctx)
	if err != nil {
		return err
	}
	defer s.pool.release(c)
	ctx, cancel := context.WithTimeout(ctx, store.ConnectTimeout)
	defer cancel()
	_, err = c.run(ctx, newRequest(session{}, settings, values{}.texts(reportedSettings()), func(r *row) {
		name := r.text()
		s.settings[name] = r.text()
	}))
	if err != nil {
		return s.pool.url.Unreachable(err)
	}
	number, _, _ := strings.Cut(c.ParameterStatus("server_version"), " ")
	s.version = "PostgreSQL " + number
	s.hasTLS = c.isEncrypted()
	var major int
	_, _ = fmt.Sscanf(number, "%d", &major) // one that cannot be read is refused
	if major < oldestVersion {
		return input.Errorf("%s is too old: grind needs version %d or later", s.version, oldestVersion)
	}
	if encoding := c.ParameterStatus("server_encoding"); encoding != "UTF8" {
		return input.Errorf("the database's encoding is %s, and grind needs one that was made with ENCODING 'UTF8'",
			encoding)
	}
	return nil
}

// Nodes is 1: grind sends everything to the primary.
func (*Server) Nodes() int { return 1 }

// Close ends the connections, and leaves the schemas.
func (s *Server) Close() error {
	s.pool.connections.Close()
	return nil
}
