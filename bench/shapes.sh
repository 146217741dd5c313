#!/usr/bin/env bash
# Plays traffic of awkward shapes on one store, and prints the time and peak memory of each run. SCALE divides their sizes.
# The store "serve" is a new grind serve, with its own designs.
# Needs Linux and GNU time. Run nothing else meanwhile.
set -euo pipefail
grind=${1:?usage: shapes.sh GRIND STORE [DOMAIN...]} store=${2:?usage: shapes.sh GRIND STORE [DOMAIN...]}
shift 2
scale=${SCALE:-1}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

declare -A designs=([xp]=ledger,rollup,rollup-safe [leaderboards]=replace,best-safe [profiles]=nested,normalized)
if [[ $store == serve ]]; then
  source "$(dirname "$0")/serve.sh"
  store=$url designs=([xp]=rollup-safe [leaderboards]=best-safe [profiles]=normalized)
fi

play() {
  local shape=$1 traffic=$2 seed=${3:-77}
  echo "{seed: $seed, traffic: {$traffic}, variants: [{design: ${designs[$domain]%%,*}}], measure: {ages: [], rate: 100, duration: 1s}}" >"$scratch/shape.yaml"
  /usr/bin/time -o "$scratch/time" -f '%e %M' timeout -s INT "${LIMIT:-600}" "$grind" run "$scratch/shape.yaml" --designs "${designs[$domain]}" \
    --store "$store" --out "$scratch/out" --overwrite >"$scratch/output" 2>&1 || { echo "$domain, $shape: $(tail -n 1 "$scratch/output")"; return; }
  tail -n 1 "$scratch/time" | awk -v label="$domain, $shape" -v n="$(grep -m 1 -o '"entries": *[0-9]*' "$scratch/out/result.json" | tr -dc 0-9)" \
    '{ printf "%-36s %9d entries %6.1f s %5d MB %7.1f µs each\n", label, n, $1, $2 / 1000, $1 * 1e6 / (n ? n : 1) }'
}

for domain in "${@:-xp}"; do
  million=$((1000000 / scale))
  play "usual" "players: $((million / 1000)), weeks: 10, per_week: 100, delivery: {late: 1%}"
  play "one player" "players: 1, weeks: 10, per_week: $((million / 10)), delivery: {late: 1%}" 76 # whose one player has the mean pace
  play "one entry each" "players: $million, weeks: 1, per_week: 1, delivery: {late: 1%}"
  play "104 weeks" "players: $((million / 1000)), weeks: 104, per_week: 10, delivery: {late: 1%}"
  play "50% late" "players: $((million / 1000)), weeks: 10, per_week: 100, delivery: {late: 50%}"
done
