package cql

import (
	"cmp"
	"fmt"

	"grind/service/store"
)

const port = 9042

func cassandraSettings(node store.Node) store.NodeSettings {
	env := map[string]string{
		// Releases before 5 need both sizes.
		"MAX_HEAP_SIZE": fmt.Sprint(node.MemoryMiB, "M"), "HEAP_NEWSIZE": "400M",
		"JVM_EXTRA_OPTS": "-Dcassandra.skip_wait_for_gossip_to_settle=0 -Dcassandra.ring_delay_ms=2000",
	}
	if node.Seed != "" {
		env["CASSANDRA_SEEDS"] = node.Seed
	}
	if node.Datacenter != "" {
		env["CASSANDRA_DC"] = node.Datacenter
		env["CASSANDRA_ENDPOINT_SNITCH"] = "GossipingPropertyFileSnitch"
		env["CASSANDRA_LISTEN_ADDRESS"] = node.IP
		// Left alone, the first node would take its address on the other network for its seed.
		env["CASSANDRA_SEEDS"] = cmp.Or(node.Seed, node.IP)
	}
	return store.NodeSettings{Env: env}
}

func scyllaSettings(node store.Node) store.NodeSettings {
	command := []string{
		"--smp", "1", "--memory", fmt.Sprint(node.MemoryMiB, "M"), "--developer-mode", "1", "--overprovisioned", "1",
	}
	if node.ClusterSize > 1 { // three nodes would need more asynchronous I/O slots than most kernels allow
		command = append(command, "--reactor-backend=epoll")
	}
	if node.Seed != "" {
		command = append(command, "--seeds", node.Seed)
	}
	return store.NodeSettings{Command: command}
}
