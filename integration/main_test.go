//go:build databases

package integration

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"grind/docker"
	"grind/scenarios"
	"grind/service/custom"
	"grind/service/leaderboard"
	"grind/service/store"
	"grind/service/xp"
	"grind/units"
)

// shared is one node of each store, started when it is first needed.
var shared = map[store.Address]*docker.Cluster{}

func TestMain(m *testing.M) {
	code := m.Run()
	for _, cluster := range shared {
		if err := cluster.Remove(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	stopKubernetes()
	removeProgram()
	os.Exit(code)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stores() (all []store.Address) {
	for name := range strings.SplitSeq(cmp.Or(os.Getenv("GRIND_TEST_STORES"), "cassandra,mongo"), ",") {
		all = append(all, store.Address(name))
	}
	return all
}

func onEachStore(t *testing.T, test func(t *testing.T, name store.Address)) {
	for _, name := range stores() {
		t.Run(string(name), func(t *testing.T) { test(t, name) })
	}
}

// onSharedAtOnce is for a long test that needs only its shared cluster, and mostly waits for it.
func onSharedAtOnce(t *testing.T, test func(t *testing.T, name store.Address)) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		sharedCluster(t, name)
		t.Parallel()
		test(t, name)
	})
}

// onLastStore is for what is the same on every store, and needs containers of its own. MongoDB's start far sooner.
func onLastStore(t *testing.T, test func(t *testing.T, name store.Address)) {
	test(t, stores()[len(stores())-1])
}

func uniqueName() string { return "grind_test_" + strings.ToLower(rand.Text()[:8]) }

func specOf(name store.Address) docker.Spec {
	return docker.Spec{Name: uniqueName(), Store: name, Image: docker.Image(name, store.Options{}), Nodes: 1}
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

// urlOf is how a user would reach a cluster that grind did not start.
func urlOf(cluster *docker.Cluster) string {
	return cluster.URL().Scheme + "://" + cluster.Published()[0]
}

// everyServer is what each of the tested servers implements.
type everyServer interface {
	store.Server
	xp.Database
	leaderboard.Database
	custom.Database
}

// create makes the variants on a cluster, and drops them when the test ends.
func create(t testing.TB, cluster *docker.Cluster, variants ...store.Variant) everyServer {
	t.Helper()
	s, err := docker.Connect(t.Context(), store.Address(urlOf(cluster)), cluster)
	must(t, err)
	t.Cleanup(func() {
		must(t, s.Drop(context.Background()))
		must(t, s.Close())
	})
	for i := range variants {
		variants[i].Namespace = cmp.Or(variants[i].Namespace, uniqueName())
	}
	must(t, s.Create(t.Context(), variants))
	return s.(everyServer)
}

// bareCQL and bareMongo are the drivers with nothing of grind's round them.
func bareCQL(t testing.TB, cluster *docker.Cluster, keyspace string, coalesce time.Duration) *gocql.Session {
	config := gocql.NewCluster(cluster.URL().Hosts...)
	config.Dialer = cluster
	config.Keyspace = keyspace
	config.ProtoVersion = 4
	config.WriteCoalesceWaitTime = coalesce
	config.Timeout = time.Minute
	session, err := config.CreateSession()
	must(t, err)
	t.Cleanup(session.Close)
	return session
}

func bareMongo(t testing.TB, cluster *docker.Cluster) *driver.Client {
	client, err := driver.Connect(
		options.Client().SetHosts(cluster.URL().Hosts).SetDialer(cluster).SetMaxPoolSize(0).SetRetryWrites(
			false,
		).SetRetryReads(false),
	)
	must(t, err)
	t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	return client
}

// namespaces lists a cluster's keyspaces or databases.
func namespaces(t *testing.T, cluster *docker.Cluster) (names []string) {
	if cluster.URL().Scheme == "cql" {
		rows := bareCQL(t, cluster, "", 0).Query("SELECT keyspace_name FROM system_schema.keyspaces").Iter()
		for name := ""; rows.Scan(&name); {
			names = append(names, name)
		}
		must(t, rows.Close())
	} else {
		var err error
		names, err = bareMongo(t, cluster).ListDatabaseNames(t.Context(), bson.D{})
		must(t, err)
	}
	slices.Sort(names)
	return names
}

// small is a built-in at a size that takes seconds.
func small(t testing.TB, name string, players, weeks units.Count, overrides scenarios.Overrides) *scenarios.Scenario {
	t.Helper()
	overrides.Players, overrides.Weeks = &players, &weeks
	overrides.Rate = cmp.Or(overrides.Rate, new(units.Count(400)))
	overrides.Duration = cmp.Or(overrides.Duration, new(100*units.Millisecond))
	s, err := scenarios.Load(name, overrides)
	must(t, err)
	return s
}
