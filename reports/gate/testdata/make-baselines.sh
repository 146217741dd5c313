#!/usr/bin/env bash
# Makes the baselines that the built-in scenarios must keep passing, with the binary of a release:
#   make-baselines.sh GRIND STORE SCENARIO...
# The tests take the sizes from the baselines.
set -euo pipefail
grind=$1 store=$2
shift 2
folder=$(dirname "$0")/$("$grind" --version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+' | head -1)
out=$(mktemp -d)
trap 'rm -r "$out"' EXIT
mkdir -p "$folder"

size=(--players 300)
if [[ $store == cassandra || $store == mongo ]]; then
  size=(--players 100 --weeks 2)
fi
for scenario in "$@"; do
  "$grind" run "$scenario" --store "$store" "${size[@]}" --rate 400 --duration 100ms --out "$out" --overwrite >/dev/null
  gzip -9n <"$out/result.json" >"$folder/$scenario.$store.json.gz"
done
