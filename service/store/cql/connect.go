// Package cql is the store for Cassandra and ScyllaDB. Each variant has a keyspace of its own, with the tables of
// schema.cql that its design needs, and makes the prepared statements of queries.cql.
package cql

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"grind/input"
	"grind/secret"
	"grind/service/store"
)

const (
	driverModule      = "github.com/apache/cassandra-gocql-driver/v2"
	protocolVersion   = 4 // the newest that both servers speak
	serialConsistency = gocql.LocalSerial
	requestTimeout    = 30 * time.Second
	// A session that is closed while its heartbeat reconnects waits for ever, for a refresh of the schema that it has
	// just stopped.
	longestClose = 2 * time.Second
)

// Server is a connection to a cluster, with the keyspaces of one run.
type Server struct {
	config     gocql.ClusterConfig
	containers store.Containers // nil for a cluster that grind did not start
	admin      *gocql.Session
	statements statements

	version                 string
	isScylla, avoidsTablets bool
	datacenter              string
	datacenters             []string          // all of them, if grind started more than one
	hosts                   []*gocql.HostInfo // of that datacenter

	keyspaces []*keyspace
	created   []variantSpec
}

// Connect reaches a cluster, or says within seconds why it cannot. It makes nothing there.
func Connect(ctx context.Context, u store.URL, containers store.Containers) (*Server, error) {
	config, err := clusterConfig(u)
	if err != nil {
		return nil, err
	}
	config.Dialer = gatherer{cmp.Or[store.Dialer](u.Dialer, containers, &net.Dialer{Timeout: store.ConnectTimeout})}
	s := &Server{config: *config, containers: containers, statements: readStatements(), datacenter: u.Query.Get("dc")}
	s.admin, err = config.CreateSession()
	if err != nil {
		return nil, explain(u, err)
	}
	if err := cmp.Or(s.findHosts(), s.findVersion(ctx)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func clusterConfig(u store.URL) (*gocql.ClusterConfig, error) {
	config := gocql.NewCluster(u.Hosts...)
	config.ProtoVersion = protocolVersion
	config.SerialConsistency = serialConsistency
	config.PageSize = store.PageRows
	config.ConnectTimeout = store.ConnectTimeout
	config.Timeout = requestTimeout
	config.WriteCoalesceWaitTime = 0 // or each request would wait for a timer, and the server be billed for it
	config.DefaultTimestamp = false  // a write that has no simulated time takes the server's, as compare-and-set does
	config.RetryPolicy = nil
	config.ReconnectInterval = time.Second
	if _, port, err := net.SplitHostPort(u.Hosts[0]); err == nil {
		config.Port, _ = strconv.Atoi(port) // for the nodes that the driver discovers; the URL has been checked
	}
	if u.User != "" {
		config.Authenticator = gocql.PasswordAuthenticator{Username: u.User, Password: u.Password}
	}
	if u.Path != "" {
		return nil, input.Errorf("a cql:// URL names no keyspace: grind makes its own, and touches no other")
	}

	known := []string{"dc", "tls", "tls_ca", "tls_cert", "tls_key", "tls_server_name"}
	useTLS := false
	for key := range u.Query {
		if !slices.Contains(known, key) {
			return nil, input.Errorf("the cql:// URL has an unknown parameter %q: %s", secret.Key(key),
				input.Suggest(key, known))
		}
		useTLS = useTLS || strings.HasPrefix(key, "tls_")
	}
	if u.Query.Has("tls") {
		asked, err := strconv.ParseBool(u.Query.Get("tls"))
		if err != nil || useTLS && !asked {
			return nil, input.Errorf("in the cql:// URL, tls must be true or false, and true beside any tls_ parameter")
		}
		useTLS = asked
	}
	if useTLS {
		config.SslOpts = &gocql.SslOptions{
			Config: &tls.Config{ServerName: u.Query.Get("tls_server_name")}, EnableHostVerification: true,
			CaPath: u.Query.Get("tls_ca"), CertPath: u.Query.Get("tls_cert"), KeyPath: u.Query.Get("tls_key"),
		}
	}
	return config, nil
}

// explain goes by the words of an error, because the driver does not keep its causes.
func explain(u store.URL, err error) error {
	switch text := strings.ToLower(err.Error()); {
	case strings.Contains(text, "password") || strings.Contains(text, "authentic"):
		return u.Refused(err)
	case strings.Contains(text, "x509") || strings.Contains(text, "ca certs"):
		return u.Untrusted(err, "tls_ca, tls_server_name, tls_cert and tls_key")
	}
	return u.Unreachable(err)
}

func (s *Server) findHosts() error {
	byDatacenter := map[string][]*gocql.HostInfo{}
	for _, host := range s.admin.GetHosts() {
		byDatacenter[host.DataCenter()] = append(byDatacenter[host.DataCenter()], host)
	}
	names := slices.Sorted(maps.Keys(byDatacenter))
	if s.containers != nil && len(names) > 1 {
		s.datacenters = names
	}
	if s.datacenter == "" && len(names) == 1 {
		s.datacenter = names[0]
	}
	s.hosts = byDatacenter[s.datacenter]
	if len(s.hosts) == 0 {
		return input.Errorf("name one of the cluster's datacenters with ?dc= in the URL: %s",
			input.Suggest(s.datacenter, names))
	}
	return nil
}

func (s *Server) findVersion(ctx context.Context) error {
	var release string
	if err := s.local("SELECT release_version FROM system.local").ScanContext(ctx, &release); err != nil {
		return fmt.Errorf("asking the server for its version: %w", err)
	}
	// ScyllaDB gives a fixed Cassandra release there, and its own in a table that Cassandra lacks.
	s.isScylla = s.local("SELECT version FROM system.versions WHERE key = 'local'").ScanContext(ctx, &release) == nil
	if !s.isScylla {
		s.version = "Cassandra " + release
		return nil
	}
	s.version, s.avoidsTablets = "ScyllaDB "+release, true
	return nil
}

func majorVersion(version string) int {
	major, _, _ := strings.Cut(version[strings.LastIndexByte(version, ' ')+1:], ".")
	n, _ := strconv.Atoi(major) // 0 if it is not a number
	return n
}

// isRefusal tells a server that will not do something from one that cannot answer at all.
func isRefusal(err error) bool {
	refusal, answered := errors.AsType[gocql.RequestError](err)
	return answered && refusal.Code() >= gocql.ErrCodeSyntax // the codes below it are of availability and timeouts
}

// IsTimeout includes the server's own timeouts: it gives up on a request after a few seconds, long before grind would.
func (*Server) IsTimeout(err error) bool {
	answer, answered := errors.AsType[gocql.RequestError](err)
	return errors.Is(err, gocql.ErrTimeoutNoResponse) ||
		answered && (answer.Code() == gocql.ErrCodeReadTimeout || answer.Code() == gocql.ErrCodeWriteTimeout)
}

// local is a query of a node's own tables.
func (s *Server) local(statement string) *gocql.Query {
	return s.admin.Query(statement).Consistency(gocql.One)
}

// Nodes is how many nodes of the datacenter are up.
func (s *Server) Nodes() (up int) {
	for _, host := range s.hosts {
		if host.IsUp() {
			up++
		}
	}
	return up
}

// Close ends the connections, and leaves the keyspaces. It abandons a session that will not close.
func (s *Server) Close() error {
	var closing sync.WaitGroup
	for _, k := range s.keyspaces {
		closing.Go(k.session.Close)
	}
	closing.Go(s.admin.Close)
	closed := make(chan struct{})
	go func() { closing.Wait(); close(closed) }()
	select {
	case <-closed:
	case <-time.After(longestClose):
	}
	return nil
}
