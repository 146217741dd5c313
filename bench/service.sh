#!/usr/bin/env bash
# Drives one durable service with grind and then with k6, in each domain, and prints the CPU that each spent on a request.
# The service counts the requests. Needs Linux, GNU time, curl and k6. Run nothing else meanwhile.
set -euo pipefail
grind=${1:?usage: service.sh GRIND}
export K6_NO_USAGE_REPORT=true

scratch=$(mktemp -d)
source "$(dirname "$0")/serve.sh"

requests() { curl -sf "$url/metrics" | awk '/^grind_request_duration_seconds_count/ { n += $2 } END { print n + 0 }'; }

measure() {
  local label=$1 before
  shift
  before=$(requests)
  /usr/bin/time -o "$scratch/time" -f '%U %S %e' "$@" >"$scratch/output" 2>&1 || { cat "$scratch/output"; exit 1; }
  awk -v label="$label" -v n=$(($(requests) - before)) \
    '{ printf "%-20s %7d requests in %5.1f s, %4.0f µs of CPU each\n", label, n, $3, ($1 + $2) * 1e6 / n }' "$scratch/time"
}

for scenario in xp-rollups leaderboards profiles; do
  measure "grind $scenario" "$grind" run $scenario --store "$url" --rate 2000 --duration 10s --out "$scratch/$scenario"
  grep -h 'Loading' "$scratch/output" | grep 'done'
  "$grind" export k6 $scenario --store "$url" --rate 2000 --out "$scratch/k6-$scenario" >/dev/null 2>&1
  measure "k6 $scenario" k6 run --quiet --address 127.0.0.1:0 "$scratch/k6-$scenario/script.js"
  "$grind" audit $scenario --store "$url" --out "$scratch/audit-$scenario" >/dev/null 2>&1
done
