// Package mongo is the store for MongoDB. Each variant has a database of its own, with the collections of
// schema.json that its design needs.
package mongo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"grind/input"
	"grind/service/store"
)

const driverModule = "go.mongodb.org/mongo-driver/v2"

// The server's codes for errors that grind expects.
const (
	unauthorized = 13
	duplicateKey = 11000
	notAllowed   = 8000 // Atlas, on its shared tiers
)

// Server is a connection to a deployment, with the databases of one run.
type Server struct {
	client  *driver.Client
	config  *options.ClientOptions
	isLocal bool // it is in grind's own containers

	version, topology string
	nodes             int // that hold data; 0 if that cannot be told

	databases []*database
	created   []*database
	unflushed bool
}

// Connect reaches a deployment, or says within seconds why it cannot. It makes nothing there.
func Connect(ctx context.Context, u store.URL, containers store.Containers) (*Server, error) {
	config, err := clientConfig(u, containers)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, isLocal: containers != nil}
	s.client, err = driver.Connect(config)
	if err != nil {
		return nil, u.Hide(err)
	}
	if err := s.greet(ctx); err != nil {
		return nil, errors.Join(explain(u, err), s.Close())
	}
	return s, nil
}

func clientConfig(u store.URL, containers store.Containers) (*options.ClientOptions, error) {
	uri := url.URL{
		Scheme: u.Scheme, Host: u.Where(), Path: "/" + u.Path,
		RawQuery: strings.ReplaceAll(u.Query.Encode(), "+", "%20"),
	}
	if u.Password != "" {
		uri.User = url.UserPassword(u.User, u.Password)
	} else if u.User != "" {
		uri.User = url.User(u.User)
	}
	// The URL may change what is set before it, but not what is set after.
	config := options.Client().
		SetConnectTimeout(store.ConnectTimeout).SetServerSelectionTimeout(store.ConnectTimeout).SetMaxPoolSize(0).
		ApplyURI(uri.String()).
		SetRetryWrites(false).SetRetryReads(false).SetMaxAdaptiveRetries(0)
	if err := config.Validate(); err != nil {
		return nil, input.Errorf("the URL of %s cannot be used: %w", u.Where(), u.Hide(err))
	}
	if config.ReadPreference != nil && config.ReadPreference.Mode() != readpref.PrimaryMode {
		return nil, input.Errorf("take readPreference out of the URL: most designs must read their own writes, " +
			"and a variant of profiles chooses with read_from")
	}
	if concern := config.WriteConcern; concern != nil && concern.W == 0 {
		return nil, input.Errorf("take w=0 out of the URL: a write with no acknowledgement can be neither timed nor " +
			"audited")
	}
	if dialer := cmp.Or[store.Dialer](u.Dialer, containers); dialer != nil {
		config.SetDialer(dialer)
	}
	return config, nil
}

func explain(u store.URL, err error) error {
	switch text := strings.ToLower(err.Error()); { // a failed handshake is kept only as words
	case isRefusal(err) || strings.Contains(text, "auth error"):
		return u.Refused(err)
	case strings.Contains(text, "x509"):
		return u.Untrusted(err, "tlsCAFile and tlsCertificateKeyFile")
	}
	return u.Unreachable(err)
}

func isRefusal(err error) bool {
	answer, answered := errors.AsType[driver.ServerError](err)
	return answered && (answer.HasErrorCode(unauthorized) || answer.HasErrorCode(notAllowed))
}

// IsTimeout includes the server's own timeouts: the driver tells it the deadline of each request that has no cursor,
// and it gives up just before then.
func (*Server) IsTimeout(err error) bool { return driver.IsTimeout(err) }

// administer runs a command that has no argument.
func (s *Server) administer(ctx context.Context, command string) *driver.SingleResult {
	return s.client.Database("admin").RunCommand(ctx, bson.D{{Key: command, Value: 1}})
}

func (s *Server) greet(ctx context.Context) error {
	var hello struct {
		Hosts    []string `bson:"hosts"`
		Passives []string `bson:"passives"`
		Message  string   `bson:"msg"`
	}
	var build struct {
		Version string `bson:"version"`
	}
	if err := s.administer(ctx, "hello").Decode(&hello); err != nil {
		return err
	}
	if err := s.administer(ctx, "buildInfo").Decode(&build); err != nil {
		return err
	}
	s.version = "MongoDB " + build.Version
	switch members := len(hello.Hosts) + len(hello.Passives); {
	case hello.Message == "isdbgrid":
		s.topology = "sharded cluster, with collections that are not sharded"
	case members > 0:
		s.topology = fmt.Sprintf("replica set of %d", members)
		s.nodes = members
	default:
		s.topology, s.nodes = "standalone", 1
	}
	return nil
}

// Nodes is how many nodes hold data, or 0 if that cannot be told.
func (s *Server) Nodes() int { return s.nodes }

// Close ends the connections, and leaves the databases.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), store.ConnectTimeout)
	defer cancel()
	return s.client.Disconnect(ctx)
}
