package docker

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"

	"grind/service/store"
	"grind/service/store/drivers"
)

// planned returns a cluster as it would be with nodes at some addresses. It reaches no engine.
func planned(t *testing.T, spec Spec, addresses ...string) *Cluster {
	t.Helper()
	spec.Name = "c"
	driver, err := spec.driver()
	if err != nil {
		t.Fatal(err)
	}
	c := &Cluster{spec: spec, driver: driver}
	for i, address := range addresses {
		c.nodes = append(c.nodes, node{
			advertised: netip.AddrPortFrom(netip.MustParseAddr(address), driver.Container.Port),
			published:  fmt.Sprint("127.0.0.1:", 5001+i),
		})
	}
	return c
}

func TestWhichImageIsChosen(t *testing.T) {
	t.Setenv("GRIND_MONGO_IMAGE", "mirror/mongo:7")
	t.Setenv("GRIND_SCYLLA_IMAGE", "")
	for want, got := range map[string]string{
		"scylladb/scylla:2026.1": Image(store.Scylla, store.Options{}),
		"scylladb/scylla:6.2":    Image(store.Scylla, store.Options{Version: "6.2"}),
		"mirror/mongo:7":         Image(store.Mongo, store.Options{}),
		"mongo:6":                Image(store.Mongo, store.Options{Version: "6"}),
		"mine:1":                 Image(store.Mongo, store.Options{Image: "mine:1"}),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAStoreIsNeverTakenForAnother(t *testing.T) {
	for _, address := range []store.Address{
		"", "unheard-of", "unheard-of://127.0.0.1:1", "http://127.0.0.1:1", store.Embedded,
	} {
		if _, err := Connect(t.Context(), address, nil); err == nil || strings.Contains(err.Error(), "no answer") {
			t.Errorf("connecting to %q: %v", address, err)
		}
		if _, err := (Spec{Store: address}).driver(); err == nil {
			t.Errorf("%q has a recipe", address)
		}
	}
	if _, err := (Spec{Store: store.Mongo, TwoDatacenters: true}).driver(); err == nil {
		t.Error("a store that has no datacenters can be started in two")
	}
}

func TestEveryContainerIsLabelledAndPublishedOnlyOnLoopback(t *testing.T) {
	for _, d := range drivers.Where(func(d store.Driver) bool { return d.Container != nil }) {
		request := planned(t, Spec{Store: d.Address(), Nodes: 1}).nextNodeRequest(0, netip.Prefix{})
		var host container.HostConfig
		request.HostConfigModifier(&host)
		bindings := host.PortBindings[network.MustParsePort(fmt.Sprint(d.Container.Port, "/tcp"))]
		if len(host.PortBindings) != 1 || len(bindings) != 1 || !bindings[0].HostIP.IsLoopback() {
			t.Errorf("%s is published on %v", d.Name, host.PortBindings)
		}
		if request.Labels[Label] != "c" {
			t.Errorf("%s has the labels %v", d.Name, request.Labels)
		}
	}
}

func TestNodesShareAQuarterOfTheMemoryWithinLimits(t *testing.T) {
	for _, c := range []struct {
		engineGiB int64
		nodes     int
		wantMiB   int64
	}{{16, 1, 4096}, {24, 3, 2048}, {4, 3, 1024}, {256, 1, 8192}} {
		if got := (Spec{Nodes: c.nodes}).nodeMemoryMiB(c.engineGiB << 30); got != c.wantMiB {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestALaterNodeIsSeededByTheFirst(t *testing.T) {
	spec := Spec{Store: store.Cassandra, Nodes: 3}
	first := planned(t, spec).nextNodeRequest(0, netip.Prefix{})
	third := planned(t, spec, "10.0.0.2", "10.0.0.3").nextNodeRequest(0, netip.Prefix{})
	if first.Env["CASSANDRA_SEEDS"] != "" || third.Env["CASSANDRA_SEEDS"] != "10.0.0.2" || third.Name != "c-3" {
		t.Errorf("%s has %v, and %s has %v", first.Name, first.Env, third.Name, third.Env)
	}
}

func TestTwoDatacentersMeetOnTheLink(t *testing.T) {
	spec := Spec{Store: store.Cassandra, Nodes: 2, TwoDatacenters: true}
	addresses := []string{"10.9.0.2", "10.9.0.3"}
	for i, datacenter := range spec.Datacenters() {
		request := planned(t, spec, addresses[:i]...).nextNodeRequest(0, netip.MustParsePrefix("10.9.0.0/24"))
		got := []string{
			request.Env["CASSANDRA_DC"], request.Env["CASSANDRA_LISTEN_ADDRESS"], request.Env["CASSANDRA_SEEDS"],
		}
		if !slices.Equal(got, []string{datacenter, addresses[i], addresses[0]}) || request.Networks[0] != "c_link" {
			t.Errorf("node %d has %v on %v", i, got, request.Networks)
		}
		u := planned(t, spec, addresses...).urlBy(Route{Datacenter: datacenter})
		if u.Where() != addresses[i]+":9042" || u.Query.Get("dc") != datacenter {
			t.Errorf("%s is reached at %+v", datacenter, u)
		}
	}
	const want = "docker rm -fv c-1 c-2 && docker network rm c c_link"
	if got := planned(t, spec).HowToRemove(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAClusterRoutesOnlyToItsOwnNodes(t *testing.T) {
	cluster := planned(t, Spec{Store: store.Mongo, Nodes: 2}, "10.0.0.2", "10.0.0.3")
	if got, err := cluster.Route("10.0.0.3:27017"); got != "127.0.0.1:5002" {
		t.Errorf("the second node is at %q (%v)", got, err)
	}
	if got, err := cluster.Route("10.0.0.3:27018"); err == nil {
		t.Errorf("another port leads to %s", got)
	}
}
