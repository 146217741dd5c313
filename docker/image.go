package docker

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/testcontainers/testcontainers-go"

	"grind/service/store"
)

// Spec is a cluster to start.
type Spec struct {
	// Name labels all that is made for the cluster. It must be unique.
	Name  string
	Store store.Address
	Image string
	Nodes int
	// TwoDatacenters puts each of two Cassandra nodes in one of its own.
	TwoDatacenters bool
	// Customize changes each container before it is made, as a test of logins or TLS must.
	Customize []testcontainers.ContainerCustomizer
	// Login completes the URL by which the server is asked whether it is ready, for one that is customized.
	Login func(*store.URL)
}

// Image returns the image for a store: the one chosen, else the one in GRIND_<STORE>_IMAGE, else the official one.
func Image(s store.Address, chosen store.Options) string {
	official := map[store.Address]string{
		store.Cassandra: "cassandra:5.0", store.Scylla: "scylladb/scylla:2026.1", store.Mongo: "mongo:8.0",
		store.Memcached: "memcached:1.6",
	}[s]
	if repository, _, _ := strings.Cut(official, ":"); chosen.Version != "" {
		return repository + ":" + chosen.Version
	}
	return cmp.Or(chosen.Image, os.Getenv("GRIND_"+strings.ToUpper(string(s))+"_IMAGE"), official)
}

func (s Spec) port() uint16 {
	switch s.Store {
	case store.Mongo:
		return 27017
	case store.Memcached:
		return 11211
	}
	return 9042
}

const replicaSet = "grind"

// settings returns the environment and the command of a node. seed is the first node's address, or "" for itself.
func (s Spec) settings(seed string, engineMemory int64) (env map[string]string, command []string) {
	// Left alone, each node would take half of the machine or more. The rest is for the system's cache of files.
	alone := s.Nodes == 1
	memory := min(max(engineMemory>>20/4/int64(s.Nodes), 1<<10), 8<<10)
	switch s.Store {
	case store.Cassandra:
		// Releases before 5 need both sizes.
		env = map[string]string{
			"MAX_HEAP_SIZE": fmt.Sprint(memory, "M"), "HEAP_NEWSIZE": "400M",
			"JVM_EXTRA_OPTS": "-Dcassandra.skip_wait_for_gossip_to_settle=0 -Dcassandra.ring_delay_ms=2000",
		}
		if seed != "" {
			env["CASSANDRA_SEEDS"] = seed
		}
	case store.Scylla:
		command = []string{
			"--smp", "1", "--memory", fmt.Sprint(memory, "M"), "--developer-mode", "1", "--overprovisioned", "1",
		}
		if !alone { // three nodes would need more asynchronous I/O slots than most kernels allow
			command = append(command, "--reactor-backend=epoll")
		}
		if seed != "" {
			command = append(command, "--seeds", seed)
		}
	case store.Memcached:
		command = []string{"memcached", "--memory-limit=256"}
	case store.Mongo:
		// The image sets this to 0 for an allocator mode under which MongoDB 8 will not run on Linux 6.19 and later.
		env = map[string]string{"GLIBC_TUNABLES": "glibc.pthread.rseq=1"}
		command = []string{
			"mongod", "--bind_ip_all", "--wiredTigerCacheSizeGB", fmt.Sprintf("%.2f", float64(memory)/(1<<10)),
		}
		if !alone {
			command = append(command, "--replSet", replicaSet)
		}
	}
	return env, command
}
