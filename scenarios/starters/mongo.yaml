# yaml-language-server: $schema=grind.schema.json
# Two ways to keep a wallet on MongoDB. `grind check` tries the commands, and `grind run` plays the traffic.
store: mongo # in Docker; or a mongodb:// URL

traffic:
  players: 200
  weeks: 8
  per_week: 50 # events for a player, on average
  fields: # what each event holds, beside :player, :event_id and :occurred_at
    currency: {one_of: [gold, gems], weights: [9, 1]}
    amount: {int: [-50, 200]}
  races: 2% # events in the same millisecond as the one before
  delivery: {late: 1%, max: 3d, duplicates: 0.5%}

expect: {sum: amount, by: [currency]} # what a read must give; or count, max, latest

measure: {ages: [1], rate: 200, duration: 2s}

thresholds: # exit code 99 if one fails
  - "audit.players_wrong == 0" # once every write has been acknowledged
  - "read.wrong_answers == 0" # while it is under load

variants: # each step is a command, as db.runCommand takes it
  - name: documents
    schema:
      - {createIndexes: wallet, indexes: [{key: {player: 1}, name: by_player}]}
    write:
      - insert: wallet
        documents: [{_id: ":event_id", player: ":player", at: ":occurred_at", currency: ":currency", amount: ":amount"}]
    read:
      - {find: wallet, filter: {player: ":player"}}

  - name: summed-by-server
    schema:
      - {createIndexes: wallet, indexes: [{key: {player: 1, currency: 1, amount: 1}, name: covering}]}
    write:
      - insert: wallet
        documents: [{_id: ":event_id", player: ":player", at: ":occurred_at", currency: ":currency", amount: ":amount"}]
    read:
      - aggregate: wallet
        pipeline:
          - $match: {player: ":player"}
          - $group: {_id: $currency, amount: {$sum: $amount}}
        columns: {currency: _id}
