#!/usr/bin/env bash
# Builds stand-ins for the official Cassandra and MongoDB images, for machines that can reach package registries but
# no image registry. They hold the real servers, and take the same settings and commands that grind gives the official ones.
# It needs root, a Docker engine, debootstrap, Maven and micromamba.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export DOCKER_BUILDKIT=0 # BuildKit would look the base image up in a registry

mkdir "$work/cassandra" "$work/mongo"
cp "$here"/cassandra/* "$work/cassandra"
cp "$here"/mongo/* "$work/mongo"

debootstrap --variant=minbase --include=libjemalloc2 bookworm "$work/base" >"$work/base.log" &
base=$!
mvn -q -B -f "$work/cassandra/pom.xml" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=lib
micromamba create -q -y -p "$work/cassandra/java" -c conda-forge 'openjdk=17'
micromamba create -q -y -p "$work/mongo/server" -c conda-forge 'mongodb=8'
wait $base || { tail "$work/base.log" >&2; exit 1; }

tar -C "$work/base" -c . | docker import - grind-stand-in/base
docker build -q --network none -t grind-stand-in/cassandra "$work/cassandra"
docker build -q --network none -t grind-stand-in/mongo "$work/mongo"
