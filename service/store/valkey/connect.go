package valkey

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"syscall"

	driver "github.com/valkey-io/valkey-go"

	"grind/input"
	"grind/service/store"
)

const driverModule = "github.com/valkey-io/valkey-go"

// Server is a connection to one primary, with the prefixes of one run.
type Server struct {
	client  driver.Client
	options driver.ClientOption
	isLocal bool // it is in grind's own container

	title, release string // such as "Valkey" and "9.0.1"
	persistence    string
	evictionPolicy string
	replicas       int64
	room           room

	spaces  []*keySpace
	created []*keySpace
}

// Connect reaches a server, or says within seconds why it cannot. It makes nothing there.
func Connect(ctx context.Context, u store.URL, containers store.Containers) (*Server, error) {
	options, err := clientOptions(u, containers)
	if err != nil {
		return nil, err
	}
	s := &Server{options: options, isLocal: containers != nil}
	s.client, err = driver.NewClient(options)
	if err == nil {
		err = s.greet(ctx)
	}
	if err == nil {
		return s, nil
	}
	if s.client != nil { // as it is even if it could not connect
		s.client.Close()
	}
	return nil, explain(u, err)
}

func explain(u store.URL, err error) error {
	text := err.Error()
	has := func(part string) bool { return strings.Contains(text, part) }
	switch {
	case input.IsBad(err):
		return fmt.Errorf("%s: %w", u.Where(), err)
	case has("max number of clients"):
		return fmt.Errorf("%s has no connection to spare: %w\ngrind needs one. Close some of its clients, "+
			"or raise its maxclients", u.Where(), u.Hide(err))
	case has("NOAUTH") || has("WRONGPASS") || has("without any password") || has("DENIED"):
		return u.Refused(err)
	case has("NOPERM"):
		return input.Errorf("%s refused: %w\ngrind's user needs the command INFO, "+
			"and to read, write and run scripts on the keys ~grind_*", u.Where(), u.Hide(err))
	case has("DB index") || has("SELECT is not allowed"):
		return input.Errorf("%s refused: %w\nCheck the number of the database in the URL", u.Where(), u.Hide(err))
	case has("x509") || has("tls:"):
		return u.Untrusted(err, "tls_ca, tls_server_name, tls_cert and tls_key")
	case errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE):
		return fmt.Errorf("%s closed the connection: %w\nCheck whether it needs rediss:// or a client's certificate, "+
			"and that it has not reached its maxclients", u.Where(), u.Hide(err))
	}
	return u.Unreachable(err)
}

func (s *Server) greet(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, store.ConnectTimeout)
	defer cancel()
	about, err := s.info(ctx, "default")
	if err != nil {
		return err
	}
	if err := checkSuitable(about); err != nil {
		return err
	}
	s.title, s.release = "Redis", about["redis_version"]
	if release := about["valkey_version"]; release != "" {
		s.title, s.release = "Valkey", release
	}
	s.evictionPolicy = about["maxmemory_policy"]
	s.replicas = about.number("connected_slaves")
	s.room.limit = about.number("maxmemory")
	s.persistence, err = s.findPersistence(ctx, about)
	return err
}

func checkSuitable(about info) error {
	var major, minor int
	_, _ = fmt.Sscanf(about["redis_version"], "%d.%d", &major, &minor) // Valkey says 7.2; one that says none is refused
	switch {
	case about["loading"] == "1":
		return errors.New("it is still loading its data")
	case about["cluster_enabled"] == "1":
		return input.Errorf("it is a node of a cluster, and grind runs on one primary: " +
			"use a server that has cluster mode off, and let grind plan count the shards")
	case about["role"] != "master":
		return input.Errorf("it is a replica or a sentinel: give the address of the primary")
	case major < 7 || major == 7 && minor < 2:
		return input.Errorf("its version is %s, and grind needs Valkey, or Redis 7.2 or later", about["redis_version"])
	}
	return nil
}

// info is what the command INFO says, by name.
type info map[string]string

// number is 0 for a name that is missing.
func (i info) number(name string) int64 {
	n, _ := strconv.ParseInt(i[name], 10, 64)
	return n
}

func (s *Server) info(ctx context.Context, section string) (info, error) {
	text, err := s.do(ctx, "INFO", section).ToString()
	about := info{}
	for line := range strings.Lines(text) {
		if name, value, found := strings.Cut(strings.TrimSpace(line), ":"); found {
			about[name] = value
		}
	}
	return about, err
}

func (s *Server) command(words ...string) driver.Completed {
	return s.client.B().Arbitrary(words...).Build()
}

func (s *Server) do(ctx context.Context, words ...string) driver.ValkeyResult {
	return s.client.Do(ctx, s.command(words...))
}

// isAnswer reports whether an error is the server's own reply.
func isAnswer(err error) bool {
	_, answered := driver.IsValkeyErr(err)
	return answered
}

// IsTimeout reports whether the driver stopped waiting. The server never does.
func (*Server) IsTimeout(err error) bool {
	failure, isNetwork := errors.AsType[net.Error](err)
	return isNetwork && failure.Timeout()
}

// Nodes is 1: grind talks only to the primary.
func (*Server) Nodes() int { return 1 }

// Close ends the connection, and leaves the keys.
func (s *Server) Close() error {
	s.client.Close()
	return nil
}
