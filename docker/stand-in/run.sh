#!/usr/bin/env bash
# Runs a command with a Docker engine of its own and the stand-in images, and removes both afterwards:
#
#   sudo docker/stand-in/run.sh make test-all
#
# The engine changes no firewall rule or forwarding setting, and publishes ports on loopback.
set -euo pipefail
state=$(mktemp -d)
export DOCKER_HOST=unix://$state/docker.sock
export GRIND_CASSANDRA_IMAGE=grind-stand-in/cassandra GRIND_MONGO_IMAGE=grind-stand-in/mongo
export GRIND_MEMCACHED_IMAGE=grind-stand-in/memcached GRIND_GO_IMAGE=grind-stand-in/golang

dockerd --host "$DOCKER_HOST" --data-root "$state/data" --exec-root "$state/exec" --pidfile "$state/pid" \
  --iptables=false --ip-masq=false --ip-forward=false --ip 127.0.0.1 >"$state/log" 2>&1 &
engine=$!
# The engine leaves that mount behind once a container has used the machine's network.
trap 'kill $engine; wait $engine || true; umount "$state/exec/netns/default" 2>/dev/null || true; rm -rf "$state"' EXIT
until docker info >/dev/null 2>&1; do
  kill -0 $engine || { tail "$state/log" >&2; exit 1; }
  sleep 0.5
done

"$(dirname "$0")/build.sh"
"$@"
