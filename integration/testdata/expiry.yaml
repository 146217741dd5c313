# No expiry is meant, so a design is right only if it keeps every event. Each name says what the audit must find.
traffic:
  weeks: 2
  per_week: 20
  fields: {amount: {int: [1, 100000]}, life: {one_of: [3600, 7776000]}, until: {one_of: [2026-01-12T00:00:00Z, 2026-06-01T00:00:00Z]}}
  delivery: {late: 10%, max: 2d, duplicates: 10%}
expect: {sum: amount}
measure: {ages: [1]}
store: cassandra
variants:
  - name: expired.literal
    schema: [&moves "CREATE TABLE moves (player text, id uuid, amount bigint, PRIMARY KEY (player, id))"]
    write: ["INSERT INTO moves (player, id, amount) VALUES (:player, :event_id, :amount) USING TTL 86400"]
    read: &select ["SELECT amount FROM moves WHERE player = :player"]
  - name: expired.altered
    schema: [*moves, "ALTER TABLE moves WITH default_time_to_live = 86400"]
    write: ["UPDATE moves SET amount = :amount WHERE player = :player AND id = :event_id"]
    read: *select
  - name: expired.parameter
    schema: [*moves]
    write: ["BEGIN BATCH UPDATE moves USING TTL :life SET amount = :amount WHERE player = :player AND id = :event_id; APPLY BATCH"]
    read: *select
  - name: right.renewed-by-job
    schema: ["CREATE TABLE moves (player text, id uuid, amount bigint, PRIMARY KEY (player, id)) WITH default_time_to_live = 90000"]
    write: ["INSERT INTO moves (player, id, amount) VALUES (:player, :event_id, :amount)"]
    job: &renew
      - {as: old, query: "SELECT id, amount FROM moves WHERE player = :player"}
      - {each: old, query: "INSERT INTO moves (player, id, amount) VALUES (:player, :old.id, :old.amount) USING TTL 0"}
    read: *select
  - name: expired.written-by-job
    schema: [*moves, "CREATE TABLE days (player text, id uuid, amount bigint, PRIMARY KEY (player, id))"]
    write: ["INSERT INTO moves (player, id, amount) VALUES (:player, :event_id, :amount)"]
    job:
      - {as: old, query: "SELECT id, amount FROM moves WHERE player = :player"}
      - {each: old, query: "INSERT INTO days (player, id, amount) VALUES (:player, :old.id, :old.amount) USING TTL 432000"}
      - DELETE FROM moves WHERE player = :player
    read: ["SELECT amount FROM days WHERE player = :player", "SELECT amount FROM moves WHERE player = :player"]
  - name: expired-receipt.cql
    schema: &counted ["CREATE TABLE seen (id uuid PRIMARY KEY)", "CREATE TABLE moves (player text PRIMARY KEY, amount counter)"]
    write:
      - {as: claim, query: "INSERT INTO seen (id) VALUES (:event_id) IF NOT EXISTS USING TTL 3600"}
      - &add {if: claim, query: "UPDATE moves SET amount = amount + :amount WHERE player = :player"}
    read: *select
  - name: right.long-receipt
    schema: *counted
    write: [{as: claim, query: "INSERT INTO seen (id) VALUES (:event_id) IF NOT EXISTS USING TTL 259200"}, *add]
    read: *select

  - name: right.ninety-days
    store: mongo
    schema: [{createIndexes: moves, indexes: [&player {key: {player: 1}, name: player}, {key: {at: 1}, name: ttl, expireAfterSeconds: 7776000}]}]
    write: &insert [{insert: moves, documents: [{_id: ":event_id", player: ":player", amount: ":amount", at: ":occurred_at", life: ":life", until: ":until"}]}]
    read: &find [{find: moves, filter: {player: ":player"}}]
  - name: expired.modified
    store: mongo
    schema:
      - {createIndexes: moves, indexes: [*player, {key: {at: 1}, name: ttl, expireAfterSeconds: 7776000}]}
      - {collMod: moves, index: {keyPattern: {at: 1}, expireAfterSeconds: {$numberLong: "86400"}}}
    write: &stamp [{update: moves, updates: [{q: {_id: ":event_id"}, u: {$set: {player: ":player", amount: ":amount"}, $currentDate: {at: true}}, upsert: true}]}]
    read: *find
  - name: expired.date-field
    store: mongo
    schema: [{createIndexes: moves, indexes: [*player, {key: {until: 1}, name: ttl, expireAfterSeconds: 0}]}]
    write: *insert
    read: [{aggregate: moves, pipeline: [{$match: {player: ":player"}}, {$group: {_id: null, amount: {$sum: $amount}}}]}]
  - name: expired.partial
    store: mongo
    schema: [{createIndexes: moves, indexes: [*player, {key: {at: 1}, name: ttl, expireAfterSeconds: 86400, partialFilterExpression: {life: {$gt: 0}}}]}]
    write: *insert
    read: *find
  - name: right.partial
    store: mongo
    schema: [{createIndexes: moves, indexes: [*player, {key: {at: 1}, name: ttl, expireAfterSeconds: 86400, partialFilterExpression: {life: 0}}]}]
    write: *insert
    read: *find
  - name: expired-receipt.insert
    store: mongo
    schema: &hour [{createIndexes: seen, indexes: [{key: {at: 1}, name: ttl, expireAfterSeconds: 3600}]}]
    write:
      - &claim {as: claim, insert: seen, documents: [{_id: ":event_id", at: ":now"}]}
      - &inc {if: claim, update: moves, updates: [{q: {_id: ":player"}, u: {$inc: {amount: ":amount"}}, upsert: true}]}
    read: &total [{find: moves, filter: {_id: ":player"}}]
  - name: expired-receipt.upsert
    store: mongo
    schema: *hour
    write: [{as: claim, update: seen, updates: [{q: {_id: ":event_id"}, u: {$setOnInsert: {at: ":now"}}, upsert: true}]}, *inc]
    read: *total
  - name: right.long-receipts
    store: mongo
    schema: [{createIndexes: seen, indexes: [{key: {at: 1}, name: ttl, expireAfterSeconds: 259200}]}]
    write: [*claim, *inc]
    read: *total
