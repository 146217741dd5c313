//go:build databases

package docker

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"

	"grind/service/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// quickSpec is of the server that starts soonest.
func quickSpec() Spec {
	return Spec{
		Name: store.NewName(time.Now()), Store: store.Memcached, Image: Image(store.Memcached, store.Options{}),
		Nodes: 1,
	}
}

func requireNothingLeft(t *testing.T, spec Spec) {
	t.Helper()
	provider, err := connect(t.Context())
	must(t, err)
	defer func() { must(t, provider.Close()) }()
	labelled := (&Cluster{spec: spec}).labelled()
	containers, err := provider.Client().ContainerList(t.Context(),
		client.ContainerListOptions{All: true, Filters: labelled})
	must(t, err)
	networks, err := provider.Client().NetworkList(t.Context(), client.NetworkListOptions{Filters: labelled})
	must(t, err)
	if len(containers.Items) > 0 || len(networks.Items) > 0 {
		t.Errorf("%d containers and %d networks are left", len(containers.Items), len(networks.Items))
	}
}

func TestANodeIsFoundKilledRevivedAndRemoved(t *testing.T) {
	ctx, spec := t.Context(), quickSpec()
	defer requireNothingLeft(t, spec)
	cluster, err := Start(ctx, spec, func(string) {})
	must(t, err)
	defer func() { must(t, cluster.Remove()) }()
	found, err := Find(ctx, spec)
	must(t, err)
	must(t, found.answers(ctx))
	must(t, cluster.Stopped(ctx))

	noticed := make(chan struct{})
	cluster.Watch(ctx, func() { close(noticed) })
	revive, err := cluster.Stop(ctx, 0, false)
	must(t, err)
	select {
	case <-noticed:
	case <-time.After(time.Minute):
		t.Error("Watch did not notice that the node was killed")
	}
	if cluster.Stopped(ctx) == nil || cluster.answers(ctx) == nil {
		t.Error("a node that was killed seems to be up")
	}
	if _, err := Find(ctx, spec); !errors.Is(err, ErrNotFound) {
		t.Errorf("finding a cluster that is down gives %v", err)
	}
	must(t, revive(ctx))
	must(t, cluster.AwaitWhole(ctx))
}

func TestAFailedStartGivesTheNodesLastWordsAndLeavesNothing(t *testing.T) {
	spec := quickSpec()
	spec.Customize = append(spec.Customize, testcontainers.WithCmd("memcached", "--no-such-flag"))
	_, err := Start(t.Context(), spec, func(string) {})
	if err == nil || !strings.Contains(err.Error(), "no-such-flag") {
		t.Errorf("got %v", err)
	}
	requireNothingLeft(t, spec)
}
