#!/usr/bin/env bash
# Builds stand-ins for the official Cassandra, MongoDB, memcached and Go images, for machines that can reach package registries but
# no image registry. They hold the real servers, and take the same settings and commands that grind gives the official ones.
# It needs root, a Docker engine, debootstrap, Maven, micromamba and Go.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export DOCKER_BUILDKIT=0 # BuildKit would look the base image up in a registry

mkdir "$work/cassandra" "$work/mongo" "$work/golang"
cp "$here"/cassandra/* "$work/cassandra"
cp "$here"/mongo/* "$work/mongo"

debootstrap --variant=minbase --include=libjemalloc2,memcached,ca-certificates bookworm "$work/base" >"$work/base.log" &
base=$!
mvn -q -B -f "$work/cassandra/pom.xml" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=lib
micromamba create -q -y -p "$work/cassandra/java" -c conda-forge 'openjdk=17'
micromamba create -q -y -p "$work/mongo/server" -c conda-forge 'mongodb=8'
cp "$here"/golang/* "$work/golang"
cp -rL "$(go env GOROOT)" "$work/golang/go"
# The project's modules, from this machine's own copies, so that building in that image needs no network.
(cd "$here" && go mod download && GOPROXY=file://$(go env GOMODCACHE)/cache/download GOMODCACHE=$work/golang/modules GOSUMDB=off go mod download -modcacherw)
find "$work/golang/modules" -mindepth 1 -maxdepth 1 ! -name cache -exec rm -rf {} +
# Its libraries, compiled once for that image and for this machine.
(cd "$here/../.." && GOCACHE=$work/golang/compiled CGO_ENABLED=0 go build -trimpath -o /dev/null ./cmd/grind)
mkdir -p "$(go env GOCACHE)"
cp -r "$work/golang/compiled/." "$(go env GOCACHE)"
wait $base || { tail "$work/base.log" >&2; exit 1; }

tar -C "$work/base" -c . | docker import - grind-stand-in/base
docker build -q --network none --build-arg "JAVA_OPTIONS=${STAND_IN_JAVA_OPTIONS:-}" -t grind-stand-in/cassandra "$work/cassandra"
docker build -q --network none -t grind-stand-in/mongo "$work/mongo"
docker build -q --network none -t grind-stand-in/memcached "$here/memcached"
docker build -q --network none -t grind-stand-in/golang "$work/golang"
