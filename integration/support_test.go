//go:build databases

package integration

import (
	"errors"
	"testing"

	"grind/docker"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim"
	"grind/sim/support/supporttest"
	"grind/sim/workload"
)

// TestEveryCellOnAServerRunsOrIsRefused walks the columns that the package support cannot. The one cell with a
// partition takes minutes, and is TestTwoDatacentersLoseEachOtherAtAMinuteToMidnight.
func TestEveryCellOnAServerRunsOrIsRefused(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		cluster := sharedCluster(t, name)
		t.Run("in containers", func(t *testing.T) {
			column := columnOf(name, cluster)
			column.Options = sim.Options{Cluster: cluster}
			column.Nodes = 1
			column.Only = func(f config.Feature) bool { return f != config.Elections && f != config.Partitions }
			supporttest.Walk(t, column)
		})
		t.Run("by URL", func(t *testing.T) {
			url := store.Address(urlOf(cluster))
			supporttest.Walk(t, columnOf(url, cluster))
		})
		if !drivers.Of(name).Elections {
			return
		}
		t.Run("on three nodes", func(t *testing.T) {
			spec := specOf(name)
			spec.Nodes = 3
			column := columnOf(name, nil)
			column.Options = sim.Options{Cluster: startOwn(t, spec)}
			column.Nodes = 3
			column.Only = func(f config.Feature) bool { return f == config.Elections }
			supporttest.Walk(t, column)
		})
	})
}

func columnOf(address store.Address, cluster *docker.Cluster) supporttest.Column {
	return supporttest.Column{
		Heading: address,
		Reach:   func(*testing.T, workload.Domain) store.Address { return address },
		RemoveDataset: func(t *testing.T, dataset string) {
			server, err := docker.Connect(t.Context(), store.Address(urlOf(cluster)), cluster)
			must(t, err)
			must(t, server.Reopen(t.Context(), []store.Variant{{Namespace: dataset + "_1_1"}}))
			server.Adopt()
			must(t, errors.Join(server.Drop(t.Context()), server.Close()))
		},
	}
}
