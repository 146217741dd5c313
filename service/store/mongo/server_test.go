//go:build databases

package mongo_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"grind/docker"
	"grind/service/store"
	"grind/service/store/mongo"
	"grind/service/xp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, cluster *docker.Cluster) store.Server {
	t.Helper()
	server, err := docker.Connect(t.Context(), store.Mongo, cluster)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server
}

func ledgerIn(namespace string) []store.Variant {
	v := store.Holding(xp.Requests{Write: []xp.Request{xp.RequestAppendGrant}})
	v.Namespace = namespace
	return []store.Variant{v}
}

func TestAReplicaSetFromTheRecipe(t *testing.T) {
	ctx := t.Context()
	cluster, err := docker.Start(ctx, docker.Spec{
		Name: store.NewName(time.Now()), Store: store.Mongo, Image: docker.Image(store.Mongo, store.Options{}),
		Nodes: 3,
	}, func(string) {})
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Remove()) })
	// The bare client sees what the server has, with nothing of grind's in between.
	bare, err := driver.Connect(options.Client().SetHosts(cluster.URL().Hosts).SetDialer(cluster))
	must(t, err)
	defer func() { must(t, bare.Disconnect(ctx)) }()

	t.Run("describes itself as a plan reads it", func(t *testing.T) {
		server := connect(t, cluster)
		must(t, server.Reopen(ctx, ledgerIn("described")))
		described := server.Describe(0)
		nodes, copies := mongo.Driver().Sizing.Measured(described.Settings)
		if server.Nodes() != 3 || nodes != 3 || copies != 3 || described.Freshness != store.FreshWithoutFaults {
			t.Errorf("%d nodes, planned as %g with %g copies: %+v", server.Nodes(), nodes, copies, described)
		}
	})

	t.Run("drops only the database that it made", func(t *testing.T) {
		exists := func() bool {
			names, err := bare.ListDatabaseNames(ctx, bson.D{})
			must(t, err)
			return slices.Contains(names, "taken")
		}
		maker := connect(t, cluster)
		latecomer := connect(t, cluster)
		must(t, maker.Create(ctx, ledgerIn("taken")))
		if err := latecomer.Create(ctx, ledgerIn("taken")); err == nil || !strings.Contains(err.Error(), "exists") {
			t.Errorf("making it again gives %v", err)
		}
		must(t, latecomer.Drop(ctx))
		if !exists() {
			t.Error("it was dropped by a server that did not make it")
		}
		must(t, maker.Drop(ctx))
		if exists() {
			t.Error("its maker left it behind")
		}
	})

	t.Run("elects another primary", func(t *testing.T) {
		primary := func() string {
			var hello struct {
				Me string `bson:"me"`
			}
			// While the client learns of an election, a command may fail, or reach the node that has just given way.
			_ = bare.Database("admin").RunCommand(ctx, bson.D{{Key: "hello", Value: 1}}).Decode(&hello)
			return hello.Me
		}
		before := primary()
		if before == "" {
			t.Fatal("there is no primary")
		}
		must(t, connect(t, cluster).(store.Elector).StepDown(ctx, 120))
		deadline := time.Now().Add(time.Minute)
		for slices.Contains([]string{"", before}, primary()) {
			if time.Now().After(deadline) {
				t.Fatalf("no node took over from %s", before)
			}
			must(t, store.Pause(ctx, 100*time.Millisecond))
		}
	})
}
