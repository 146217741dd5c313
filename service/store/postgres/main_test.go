//go:build databases

package postgres_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"grind/docker"
	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/service/store/postgres"
	"grind/sim"
	"grind/units"
)

// shared is the container of every test that needs no settings of its own.
var shared *docker.Cluster

func TestMain(m *testing.M) {
	var err error
	shared, err = docker.Start(context.Background(), newSpec(), func(string) {})
	code := 1
	if err == nil {
		code = m.Run()
		err = shared.Remove()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newName() string { return store.NewName(time.Now()) }

func newSpec() docker.Spec {
	return docker.Spec{
		Name: newName(), Store: store.Postgres, Image: docker.Image(store.Postgres, store.Options{}), Nodes: 1,
	}
}

// sharedURL is how a user would reach the shared container.
func sharedURL() string { return "postgres://postgres@" + shared.Published()[0] + "/postgres" }

func connect(t testing.TB, url string) *postgres.Server {
	t.Helper()
	server, err := docker.Connect(t.Context(), store.Address(url), nil)
	must(t, err)
	t.Cleanup(func() {
		must(t, server.Drop(context.Background()))
		must(t, server.Close())
	})
	return server.(*postgres.Server)
}

// create makes a variant that holds some schemas, and drops it when the test ends.
func create(t testing.TB, schemas ...store.Schema) (_ *postgres.Server, namespace string) {
	t.Helper()
	server := connect(t, sharedURL()+"?pool_max_conns=8&synchronous_commit=off") // which makes many small writes quick
	namespace = newName()
	must(t, server.Create(t.Context(), []store.Variant{{Namespace: namespace, Schemas: schemas}}))
	return server, namespace
}

// bare is the driver with nothing of grind's round it.
func bare(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close(context.Background())) })
	return conn
}

func execute(t testing.TB, conn *pgx.Conn, sql string) {
	t.Helper()
	_, err := conn.Exec(context.Background(), sql)
	must(t, err)
}

func ask[Answer int64 | string](t testing.TB, conn *pgx.Conn, sql string) (answer Answer) {
	t.Helper()
	must(t, conn.QueryRow(context.Background(), sql).Scan(&answer))
	return answer
}

// small is a scenario at a size that takes seconds.
func small(t testing.TB, name string, players, weeks units.Count, overrides scenarios.Overrides) *scenarios.Scenario {
	t.Helper()
	overrides.Players = &players
	overrides.Weeks = &weeks
	overrides.Rate = new(units.Count(400))
	overrides.Duration = new(100 * units.Millisecond)
	s, err := scenarios.Load(name, overrides)
	must(t, err)
	return s
}

func saved(t testing.TB, name, text string) (path string) {
	path = filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// run requires every request to succeed, and every sample to be examined.
func run(t *testing.T, s *scenarios.Scenario) *result.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), s, sim.Options{Cluster: shared})
	must(t, err)
	for _, v := range r.Variants {
		if v.Store != store.Memory && (v.HasErrors() || v.Read.Count == 0) {
			t.Errorf("%s: %d reads, and the errors %q and %q", v.Name, v.Read.Count, v.Read.FirstError,
				v.Write.FirstError)
		}
		if v.Store == store.Postgres && v.Examined.WALBytesPerWrite == nil {
			t.Fatalf("%s: %q", v.Name, r.Notes)
		}
	}
	return r
}
