# yaml-language-server: $schema=grind.schema.json
# A wallet behind an HTTP service of your own. `grind check` tries the requests, and `grind run` plays the traffic.
store: http://127.0.0.1:8080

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

variants:
  - name: service
    # headers: {Authorization: "Bearer ${TOKEN}"} # from the environment, and never in a result
    settle: 0s # how long after a write every read is sure to show it
    write:
      - post: /wallet/{player}
        json: {id: ":event_id", at: ":occurred_at", currency: ":currency", amount: ":amount"}
    read:
      - get: /wallet/{player}
        rows: /balances # a JSON Pointer to the rows
