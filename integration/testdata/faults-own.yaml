# counter counts a redelivery again. added moves a total on in two steps, and rolled in one.
traffic: {weeks: 1, per_week: 20, fields: {amount: {int: [1, 100000]}}}
expect: {sum: amount}
measure: {reads_per_write: 1}
faults: [{do: any}]
variants:
  - name: cql-counter
    store: cassandra
    schema: ["CREATE TABLE totals (player text PRIMARY KEY, amount counter)"]
    write: ["UPDATE totals SET amount = amount + :amount WHERE player = :player"]
    read: ["SELECT amount FROM totals WHERE player = :player"]
  - name: cql-rolled
    store: cassandra
    period: 6h
    grace: 2d
    schema:
      - &ledger CREATE TABLE ledger (player text, at timestamp, id uuid, amount bigint, PRIMARY KEY (player, at, id))
      - CREATE TABLE rollups (player text, cut timestamp, amount bigint, PRIMARY KEY (player, cut))
    write: &insert ["INSERT INTO ledger (player, at, id, amount) VALUES (:player, :occurred_at, :event_id, :amount)"]
    read:
      - &latest
        as: rolled
        else: {cut: 1970-01-01T00:00:00Z}
        query: SELECT cut, amount FROM rollups WHERE player = :player ORDER BY cut DESC LIMIT 1
      - &since SELECT amount FROM ledger WHERE player = :player AND at >= :rolled.cut
    job:
      - *latest
      - &between {as: fresh, query: "SELECT amount FROM ledger WHERE player = :player AND at >= :rolled.cut AND at < :cut"}
      - {as: total, fold: [rolled, fresh]}
      - {if: fresh, query: "INSERT INTO rollups (player, cut, amount) VALUES (:player, :cut, :total.amount)"}
  - name: cql-added
    store: cassandra
    period: 6h
    grace: 2d
    schema:
      - *ledger
      - CREATE TABLE cuts (player text PRIMARY KEY, cut timestamp)
      - CREATE TABLE totals (player text PRIMARY KEY, amount counter)
    write: *insert
    read:
      - &cut {as: rolled, lookup: true, else: {cut: 1970-01-01T00:00:00Z}, query: "SELECT cut FROM cuts WHERE player = :player"}
      - SELECT amount FROM totals WHERE player = :player
      - *since
    job:
      - *cut
      - *between
      - {each: fresh, query: "UPDATE totals SET amount = amount + :fresh.amount WHERE player = :player"}
      - INSERT INTO cuts (player, cut) VALUES (:player, :cut)

  - name: mongodb-counter
    store: mongo
    write: [&add {update: totals, updates: [{q: {_id: ":player"}, u: {$inc: {amount: ":amount"}}, upsert: true}]}]
    read: [&total {find: totals, filter: {_id: ":player"}}]
  - name: mongodb-rolled
    store: mongo
    period: 6h
    grace: 2d
    schema: &index [{createIndexes: ledger, indexes: [{key: {player: 1, at: 1}, name: by_time}]}]
    write: &write [{insert: ledger, documents: [{_id: ":event_id", player: ":player", at: ":occurred_at", amount: ":amount"}]}]
    read:
      - &rolled {as: rolled, find: rollups, filter: {_id: ":player"}, else: {cut: 1970-01-01T00:00:00Z}}
      - &after {find: ledger, filter: {player: ":player", at: {$gte: ":rolled.cut"}}}
    job:
      - *rolled
      - &fresh {as: fresh, find: ledger, filter: {player: ":player", at: {$gte: ":rolled.cut", $lt: ":cut"}}}
      - {as: total, fold: [rolled, fresh]}
      - {if: fresh, update: rollups, updates: [{q: {_id: ":player"}, u: {cut: ":cut", amount: ":total.amount"}, upsert: true}]}
  - name: mongodb-added
    store: mongo
    period: 6h
    grace: 2d
    schema: *index
    write: *write
    read: [&mark {as: rolled, lookup: true, find: cuts, filter: {_id: ":player"}, else: {cut: 1970-01-01T00:00:00Z}}, *total, *after]
    job:
      - *mark
      - *fresh
      - {each: fresh, update: totals, updates: [{q: {_id: ":player"}, u: {$inc: {amount: ":fresh.amount"}}, upsert: true}]}
      - {update: cuts, updates: [{q: {_id: ":player"}, u: {cut: ":cut"}, upsert: true}]}
