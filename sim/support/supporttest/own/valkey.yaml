traffic:
  fields: {currency: {one_of: [gold, gems]}, amount: {int: [-50, 200]}}
  delivery: {late: 1%, max: 3d, duplicates: 5%}
expect: {sum: amount, by: [currency]}
measure: {ages: [1]}
variants:
  - name: wallet
    write:
      - [HSET, "wallet:{player}", ":event_id", {currency: ":currency", amount: ":amount"}]
    read:
      - [HVALS, "wallet:{player}"]
    job:
      - [HLEN, "wallet:{player}"]
