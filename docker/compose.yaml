# Servers that outlast a run, on loopback only. Start one by name, and give grind its URL:
#
#   docker compose -f docker/compose.yaml up -d cassandra    # cql://127.0.0.1:9042
#   docker compose -f docker/compose.yaml up -d scylla       # cql://127.0.0.1:9043
#   docker compose -f docker/compose.yaml up -d mongo        # mongodb://127.0.0.1:27017
#   docker compose -f docker/compose.yaml --profile '*' down -v
name: grind

services:
  cassandra:
    profiles: [cassandra]
    image: ${GRIND_CASSANDRA_IMAGE:-cassandra:5.0}
    ports: ["127.0.0.1:9042:9042"]
    environment:
      CASSANDRA_BROADCAST_RPC_ADDRESS: 127.0.0.1
      MAX_HEAP_SIZE: 2G
      HEAP_NEWSIZE: 400M
      JVM_EXTRA_OPTS: -Dcassandra.skip_wait_for_gossip_to_settle=0 -Dcassandra.ring_delay_ms=2000 # it has no ring to wait for

  scylla:
    profiles: [scylla]
    image: ${GRIND_SCYLLA_IMAGE:-scylladb/scylla:2026.1}
    ports: ["127.0.0.1:9043:9042"]
    command: [--smp, "1", --memory, 2G, --developer-mode, "1"]

  mongo:
    profiles: [mongo]
    image: ${GRIND_MONGO_IMAGE:-mongo:8.0}
    ports: ["127.0.0.1:27017:27017"]
    command: [mongod, --bind_ip_all]
    environment:
      GLIBC_TUNABLES: glibc.pthread.rseq=1 # or MongoDB 8 will not run on Linux 6.19 and later
