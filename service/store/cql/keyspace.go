package cql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"grind/input"
	"grind/service/store"
	"grind/service/xp"
	"grind/units"
)

// stampedPlayers is how many have their last timestamp remembered.
// By the time that so many others have written, a player's clock has moved on.
const stampedPlayers = 50_000

// keyspace is one variant's keyspace, with a session of its own.
type keyspace struct {
	variantSpec
	session *gocql.Session
	ttl     ttlClock // of a user's design

	mu         sync.Mutex
	lastStamps *simplelru.LRU[string, int64] // by player
}

// Create makes a keyspace for each variant. Whether or not it fails, Drop removes what it made.
func (s *Server) Create(ctx context.Context, variants []store.Variant) error {
	err := s.open(ctx, variants, func(v variantSpec) error {
		// Never cut short, or a keyspace could appear after it was dropped.
		err := s.admin.Query(s.createKeyspace(v)).ExecContext(context.WithoutCancel(ctx))
		if isRefusal(err) && s.avoidsTablets { // this ScyllaDB has no tablets, or enforces them
			s.avoidsTablets = false
			err = s.admin.Query(s.createKeyspace(v)).ExecContext(context.WithoutCancel(ctx))
		}
		if !isRefusal(err) {
			s.created = append(s.created, v)
		}
		for _, create := range s.createTables(v) {
			err = cmp.Or(err, ctx.Err())
			if err == nil {
				table := tableOf(create)
				qualified := tableName.ReplaceAllLiteralString(create, "TABLE "+v.Namespace+"."+table)
				err = s.admin.Query(qualified).ExecContext(context.WithoutCancel(ctx))
			}
		}
		if isRefusal(err) {
			return input.Errorf("%s refused to make the keyspace %s: %w", s.version, v.Namespace, err)
		}
		return err
	})
	for _, k := range s.keyspaces {
		if k.Own != nil && err == nil {
			err = s.createOwn(ctx, k)
		}
	}
	return err
}

// tablesIn asks the server for a keyspace's tables, since a user's schema may make any. It leaves out the manifest.
func (s *Server) tablesIn(ctx context.Context, namespace string) (tables []string, _ error) {
	const statement = "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?"
	rows := s.local(statement).Bind(namespace).IterContext(ctx)
	for name := ""; rows.Scan(&name); {
		if name != "manifest" {
			tables = append(tables, name)
		}
	}
	return tables, rows.Close()
}

// Reopen uses the keyspaces that an earlier run kept.
func (s *Server) Reopen(ctx context.Context, variants []store.Variant) error {
	return s.open(ctx, variants, func(variantSpec) error { return nil })
}

// Adopt implements store.Server.
func (s *Server) Adopt() {
	for _, k := range s.keyspaces {
		s.created = append(s.created, k.variantSpec)
	}
}

func (s *Server) open(ctx context.Context, variants []store.Variant, prepare func(variantSpec) error) error {
	for _, given := range variants {
		v := specOf(given)
		v.Consistency = cmp.Or(v.Consistency, "LOCAL_QUORUM")
		v.Replication = cmp.Or(v.Replication, units.Count(min(len(s.hosts), 3)))
		needed := map[string]units.Count{"TWO": 2, "THREE": 3}[v.Consistency]
		switch {
		case v.Replication > units.Count(len(s.hosts)):
			return input.Errorf("replication is %d, but the datacenter %s has only %d nodes", v.Replication,
				s.datacenter, len(s.hosts))
		case needed > v.Replication:
			return input.Errorf("consistency %s needs %d copies, but replication is %d", v.Consistency, needed,
				v.Replication)
		}
		ttl, err := s.ttlClockFor(ctx, v.Own)
		if err != nil {
			return err
		}
		if err := prepare(v); err != nil {
			return err
		}
		config := s.config
		config.Keyspace = v.Namespace
		config.Consistency = gocql.ParseConsistency(v.Consistency)
		config.HostFilter = gocql.DataCenterHostFilter(s.datacenter)
		config.PoolConfig.HostSelectionPolicy = gocql.TokenAwareHostPolicy(gocql.RoundRobinHostPolicy(),
			gocql.ShuffleReplicas())
		config.ProtoVersion = ttl.protocol()
		session, err := config.CreateSession()
		if err != nil {
			return fmt.Errorf("opening the keyspace %s with version %d of the protocol: %w", v.Namespace,
				config.ProtoVersion, err)
		}
		lastStamps, _ := simplelru.NewLRU[string, int64](stampedPlayers, nil) // only a size of 0 is refused
		s.keyspaces = append(s.keyspaces, &keyspace{variantSpec: v, session: session, ttl: ttl, lastStamps: lastStamps})
	}
	return nil
}

// Account returns a player's rows in one variant's keyspace. Its writes are stamped with the clock's time.
func (s *Server) Account(variant int, player string, clock xp.Clock) xp.Account {
	return account{keyspace: s.keyspaces[variant], statements: s.statements, player: player, clock: clock}
}

// Drop removes the keyspaces that Create made, and no others.
func (s *Server) Drop(ctx context.Context) (err error) {
	var left []variantSpec
	for _, v := range s.created {
		if !s.isScylla && majorVersion(s.version) >= 5 {
			// A snapshot would keep the rows on the disk. If any of this fails, the drop is still worth making.
			tables, _ := s.tablesIn(ctx, v.Namespace)
			for _, table := range tables {
				_ = s.changeBriefly(ctx, "ALTER TABLE "+v.Namespace+`."`+table+`"`+" WITH allow_auto_snapshot = false")
			}
		}
		if dropErr := s.changeBriefly(ctx, "DROP KEYSPACE IF EXISTS "+v.Namespace); dropErr != nil {
			left = append(left, v)
			err = errors.Join(err, fmt.Errorf("could not clean up (%w); when the server is back, run: %s", dropErr,
				s.HowToDrop(v.Namespace)))
		}
	}
	s.created = left
	return err
}

// changeBriefly makes a change that is safe to repeat. After each, the driver would wait a minute for a node that is
// down to agree, and leave no time for the rest. Cut short, that wait gives no error.
func (s *Server) changeBriefly(ctx context.Context, statement string) error {
	limited, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	err := s.admin.Query(statement).ExecContext(limited)
	if errors.Is(err, context.DeadlineExceeded) { // the change itself is slow
		return s.admin.Query(statement).ExecContext(ctx)
	}
	return err
}

// HowToDrop is what a person would type to remove a keyspace.
func (*Server) HowToDrop(namespace string) string { return "DROP KEYSPACE " + namespace + ";" }

// SaveManifest stores a text beside the first variant's rows.
func (s *Server) SaveManifest(ctx context.Context, text string) error {
	session := s.keyspaces[0].session
	const statement = "CREATE TABLE IF NOT EXISTS manifest (id int PRIMARY KEY, text text)"
	if err := session.Query(statement).ExecContext(ctx); err != nil {
		return err
	}
	return session.Query("INSERT INTO manifest (id, text) VALUES (0, ?)", text).Consistency(gocql.All).ExecContext(ctx)
}

// Manifest returns the text that was saved in a keyspace, or "" if there is none.
func (s *Server) Manifest(ctx context.Context, namespace string) (text string, err error) {
	err = s.admin.Query("SELECT text FROM "+namespace+".manifest WHERE id = 0").ScanContext(ctx, &text)
	if refusal, refused := errors.AsType[gocql.RequestError](err); errors.Is(err, gocql.ErrNotFound) ||
		refused && refusal.Code() == gocql.ErrCodeInvalid {
		return "", nil
	}
	return text, err
}
