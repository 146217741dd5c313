#!/usr/bin/env bash
# Makes the golden results with the binary of a release: make.sh GRIND
# The test takes each run's scenario, store, seed and size from its result.
set -euo pipefail
grind=$(realpath "$1")
cd "$(dirname "$0")"
folder=$("$grind" --version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+' | head -1)
out=$(mktemp -d)
trap 'rm -r "$out"' EXIT
mkdir -p "$folder"

record() {
  local file=$1 store=$2 seed=$3 players=$4 weeks=$5 name
  name=$(basename "$file" .yaml)
  sed -E '/^faults:/,/^$/d; /^options:/d' "$file" >"$out/$name.yaml"
  # Exit code 1 is a threshold that failed, which is a result too.
  (cd "$out" && "$grind" run "$name.yaml" --store "$store" --seed "$seed" --players "$players" --weeks "$weeks" \
    --rate 2000 --duration 10ms --out result --overwrite &>/dev/null) || [[ $? == 1 ]]
  gzip -9n <"$out/result/result.json" >"$folder/$name.$store.seed$seed.json.gz"
  rm -r "$out/result"
}

builtin=../../../scenarios/builtin
for file in "$builtin"/*.yaml; do
  record "$file" memory 1 100 3
  record "$file" memory 7 40 5
  record "$file" embedded 2 20 1
  record "$file" embedded 9 8 2
done
record "$builtin/profiles.yaml" memory 3 20 40 # long enough for a profile to have more than 128 changes
