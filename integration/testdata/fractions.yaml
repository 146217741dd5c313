# Amounts with more digits than a 32-bit float holds. Each name says what the audit must find.
traffic:
  weeks: 1
  per_week: 30
  fields: {amount: {float: [-1000000, 1000000]}}
  delivery: {duplicates: 10%}
expect: {sum: amount}
measure: {ages: []}
store: cassandra
variants:
  - name: right.summed-in-32-bits
    schema: ["CREATE TABLE moves (player text, id uuid, amount float, PRIMARY KEY (player, id))"]
    write: &insert ["INSERT INTO moves (player, id, amount) VALUES (:player, :event_id, :amount)"]
    read: &sum ["SELECT sum(amount) AS amount FROM moves WHERE player = :player"]
  - name: right.decimal
    schema: ["CREATE TABLE moves (player text, id uuid, amount decimal, PRIMARY KEY (player, id))"]
    write: *insert
    read: *sum
  - name: right.incremented
    store: mongo
    write:
      - {as: claim, insert: seen, documents: [{_id: ":event_id"}]}
      - {if: claim, update: moves, updates: [{q: {_id: ":player"}, u: {$inc: {amount: ":amount"}}, upsert: true}]}
    read: [{find: moves, filter: {_id: ":player"}}]
  - name: rounding.to-tenths
    store: mongo
    write: [{insert: moves, documents: [{_id: ":event_id", player: ":player", amount: {$numberDecimal: ":amount"}}]}]
    read: [{aggregate: moves, pipeline: [{$match: {player: ":player"}}, {$group: {_id: null, amount: {$sum: {$round: [$amount, 1]}}}}]}]
