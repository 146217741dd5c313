//go:build databases

package valkey_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	driver "github.com/valkey-io/valkey-go"

	"grind/docker"
	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/service/store/valkey"
	"grind/sim"
	"grind/units"
)

// shared is one container of each server, started when it is first needed.
var shared = map[store.Address]*docker.Cluster{}

func TestMain(m *testing.M) {
	code := m.Run()
	for _, cluster := range shared {
		if err := cluster.Remove(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

func specOf(name store.Address) docker.Spec {
	return docker.Spec{
		Name: store.NewName(time.Now()), Store: name, Image: docker.Image(name, store.Options{}), Nodes: 1,
	}
}

func start(t testing.TB, spec docker.Spec) *docker.Cluster {
	t.Helper()
	cluster, err := docker.Start(t.Context(), spec, func(string) {})
	must(t, err)
	return cluster
}

func startOwn(t testing.TB, spec docker.Spec) *docker.Cluster {
	cluster := start(t, spec)
	t.Cleanup(func() { must(t, cluster.Remove()) })
	return cluster
}

func sharedCluster(t testing.TB, name store.Address) *docker.Cluster {
	if shared[name] == nil {
		shared[name] = start(t, specOf(name))
	}
	return shared[name]
}

func onEachServer(t *testing.T, test func(t *testing.T, name store.Address, cluster *docker.Cluster)) {
	for _, name := range []store.Address{store.Valkey, store.Redis} {
		t.Run(string(name), func(t *testing.T) { test(t, name, sharedCluster(t, name)) })
	}
}

func urlOf(cluster *docker.Cluster) string { return "redis://" + cluster.Published()[0] }

// bare is the driver with nothing of grind's round it.
type bare struct {
	t      testing.TB
	client driver.Client
}

func bareClient(t testing.TB, cluster *docker.Cluster) bare {
	client, err := driver.NewClient(driver.ClientOption{
		InitAddress: cluster.Published(), DisableCache: true, ForceSingleClient: true, PipelineMultiplex: -1,
	})
	must(t, err)
	t.Cleanup(client.Close)
	return bare{t, client}
}

func (b bare) do(words ...string) driver.ValkeyResult {
	b.t.Helper()
	reply := b.client.Do(context.Background(), b.client.B().Arbitrary(words...).Build())
	must(b.t, reply.Error())
	return reply
}

func (b bare) keys() []string {
	keys, err := b.do("KEYS", "*").AsStrSlice()
	must(b.t, err)
	return slices.Sorted(slices.Values(keys))
}

// create makes a variant on a cluster, and drops it when the test ends.
func create(t testing.TB, cluster *docker.Cluster, schema store.Schema) *valkey.Server {
	t.Helper()
	server, err := valkey.Connect(t.Context(), cluster.URL(), cluster)
	must(t, err)
	t.Cleanup(func() {
		must(t, server.Drop(context.Background()))
		must(t, server.Close())
	})
	v := store.Holding(schema)
	v.Namespace = store.NewName(time.Now())
	must(t, server.Create(t.Context(), []store.Variant{v}))
	return server
}

// boardsOn is the built-in scenario with one design, at a size that takes about a second.
func boardsOn(t testing.TB, address, design string, players units.Count) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Load("leaderboards", scenarios.Overrides{
		Store: address, Designs: []string{design}, Players: &players, Weeks: new(units.Count(2)),
		Rate: new(units.Count(400)), Duration: new(100 * units.Millisecond),
	})
	must(t, err)
	return s
}

func run(t testing.TB, s *scenarios.Scenario, options sim.Options) *result.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), s, options)
	must(t, err)
	return r
}

func saved(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "own.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
