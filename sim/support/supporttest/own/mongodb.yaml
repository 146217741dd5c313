traffic:
  fields: {currency: {one_of: [gold, gems]}, amount: {int: [-50, 200]}}
  delivery: {late: 1%, max: 3d, duplicates: 5%}
expect: {sum: amount, by: [currency]}
measure: {ages: [1]}
variants:
  - name: wallet
    schema:
      - {createIndexes: wallet, indexes: [{key: {player: 1}, name: by_player}]}
    write:
      - {insert: wallet, documents: [{_id: ":event_id", player: ":player", currency: ":currency", amount: ":amount"}]}
    read:
      - {find: wallet, filter: {player: ":player"}}
    job:
      - {find: wallet, filter: {player: ":player"}, limit: 1}
