# Only the last three days count. Each name says what the audit must find.
traffic:
  weeks: 2
  per_week: 30
  fields: {amount: {int: [1, 100000]}}
  delivery: {late: 30%, min: 1h, max: 5d, duplicates: 15%}
expect: {sum: amount, within: 3d}
measure: {ages: [1]}
store: cassandra
variants:
  - name: right.from-arrival
    schema: &moves ["CREATE TABLE moves (player text, id uuid, amount bigint, PRIMARY KEY (player, id))"]
    write: ["INSERT INTO moves (player, id, amount) VALUES (:player, :event_id, :amount) USING TTL 259200"]
    read: &select ["SELECT amount FROM moves WHERE player = :player"]
  - name: right.life-left
    schema: *moves
    write: ["INSERT INTO moves (player, id, amount) VALUES (:player, :event_id, :amount) USING TIMESTAMP :occurred_at AND TTL :ttl"]
    read: *select
  - name: expired.short
    schema: *moves
    write: ["INSERT INTO moves (player, id, amount) VALUES (:player, :event_id, :amount) USING TTL 86400"]
    read: *select
  - name: outlived.long
    schema: *moves
    write: ["INSERT INTO moves (player, id, amount) VALUES (:player, :event_id, :amount) USING TTL 604800"]
    read: *select
  - name: right.server-clock
    schema: ["CREATE TABLE moves (player text, at timestamp, id uuid, amount bigint, PRIMARY KEY (player, at, id))"]
    write: ["INSERT INTO moves (player, at, id, amount) VALUES (:player, :occurred_at, :event_id, :amount)"]
    read: ["SELECT amount FROM moves WHERE player = :player AND at > currentTimestamp() - 3d"]

  - name: right.expires-at
    store: mongo
    schema: [{createIndexes: moves, indexes: [&player {key: {player: 1}, name: player}, {key: {until: 1}, name: ttl, expireAfterSeconds: 0}]}]
    write: [{insert: moves, documents: [{_id: ":event_id", player: ":player", amount: ":amount", until: ":expires_at"}]}]
    read: &find [{find: moves, filter: {player: ":player"}}]
  - name: right.joined
    store: mongo
    schema: [{createIndexes: moves, indexes: [*player, {key: {at: 1}, name: ttl, expireAfterSeconds: 259200}]}]
    write:
      - {update: players, updates: [{q: {_id: ":player"}, u: {$set: {known: true}}, upsert: true}]}
      - {insert: moves, documents: [{_id: ":event_id", player: ":player", amount: ":amount", at: ":delivered_at"}]}
    read: [{aggregate: players, pipeline: [{$match: {_id: ":player"}}, {$lookup: {from: moves, localField: _id, foreignField: player, as: all}}], rows: /all}]
  - name: right.time-series
    store: mongo
    schema: [{create: moves, timeseries: {timeField: at, metaField: player}, expireAfterSeconds: 259200}]
    write: [{insert: moves, documents: [{id: ":event_id", player: ":player", amount: ":amount", at: ":occurred_at"}]}]
    read: &distinct [{aggregate: moves, pipeline: [{$match: {player: ":player"}}, {$group: {_id: $id, amount: {$first: $amount}}}]}]
  - name: outlived.switched-off
    store: mongo
    schema: [{create: moves, timeseries: {timeField: at, metaField: player}, expireAfterSeconds: 259200}, {collMod: moves, expireAfterSeconds: "off"}]
    write: [{insert: moves, documents: [{id: ":event_id", player: ":player", amount: ":amount", at: ":occurred_at"}]}]
    read: *distinct
  - name: right.filtered
    store: mongo
    schema: [{createIndexes: moves, indexes: [*player]}]
    write: [{insert: moves, documents: [{_id: ":event_id", player: ":player", amount: ":amount", at: ":occurred_at"}]}]
    read: [{find: moves, filter: {player: ":player", at: {$gt: ":since"}}}]
