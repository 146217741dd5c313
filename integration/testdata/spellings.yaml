# Sound designs, written in unusual ways. All but the last must be called right.
traffic:
  weeks: 1
  per_week: 12
  fields: {chest: {one_of: [0A1B2C3D-1111-4222-8333-ABCDEFABCDEF, 0a1b2c3d-1111-4222-8333-000000000000]}, coins: {int: [1, 90]}}
  delivery: {duplicates: 10%}
expect: {count: true, by: [chest]}
measure: {ages: []}
store: cassandra
variants:
  - name: right.count-of-column
    schema: &purse ["CREATE TABLE purse (who text, chest uuid, id uuid, coins bigint, tags map<text, int>, PRIMARY KEY (who, chest, id))"]
    write: ["INSERT INTO purse (who, chest, id, coins, tags) VALUES ('eu''s:{player}', :chest, :event_id, (bigint):coins + (bigint):coins, {'a':1, 'b':blobAsInt(0x00000001)})"]
    read: ["SELECT chest, count(id) FROM purse WHERE who = 'eu''s:{player}' GROUP BY chest"]
  - name: right.count-as
    schema: *purse
    write: ["INSERT INTO purse JSON '{\"who\": \"{player}\", \"chest\": \"{chest}\", \"id\": \"{event_id}\"}'"]
    read: ["SELECT max(coins), COUNT(*) AS \"N\", chest FROM purse WHERE who=:player GROUP BY chest"]
  - name: right.counter
    schema: ["CREATE TABLE seen (id uuid PRIMARY KEY)", "CREATE TABLE purse (who text, chest text, n counter, PRIMARY KEY (who, chest))"]
    write:
      - {as: claim, query: "INSERT INTO seen (id) VALUES (:event_id) IF NOT EXISTS"}
      - {if: claim, query: "UPDATE purse SET n = n + 1 WHERE who = :player AND chest = :chest"}
    read: ["SELECT * FROM purse WHERE who = :player"]
  - name: right.server-ids
    schema: ["CREATE TABLE seen (id uuid PRIMARY KEY)", "CREATE TABLE purse (who text, at timeuuid, chest text, PRIMARY KEY (who, at))"]
    write:
      - {as: claim, query: "INSERT INTO seen (id) VALUES (:event_id) IF NOT EXISTS"}
      - {if: claim, query: "INSERT INTO purse (who, at, chest) VALUES (:player, now(), :chest)"}
    read: ["SELECT chest FROM purse WHERE who = :player AND at <= maxTimeuuid(:now)"]
  - name: right.extended
    store: mongo
    write: &insert
      - insert: purse
        documents:
          - {_id: ":event_id", who: ":player", chest: {$uuid: ":chest"}, coins: {$numberDecimal: ":coins"}, rev: {$numberLong: 1},
             shop: {$oid: 0123456789abcdef01234567}, made: {$date: {$numberLong: "5000"}}, data: {$binary: {base64: AQI=, subType: "00"}}}
    read:
      - find: purse
        filter: {who: ":player", rev: 1, coins: {$type: decimal}, shop: {$type: objectId}, made: 1970-01-01T00:00:05Z, data: {$type: binData}}
  - name: right.count-stage
    store: mongo
    write: *insert
    read: [{each: chest, aggregate: purse, pipeline: [{$match: {who: ":player", chest: {$uuid: ":chest"}}}, {$count: n}, {$set: {chest: ":chest"}}]}]
  - name: right.copies-grouped
    store: mongo
    write: [{insert: purse, documents: [{event: ":event_id", who: ":player", chest: ":chest"}]}]
    read: [{aggregate: purse, pipeline: [{$match: {who: ":player"}}, {$group: {_id: $event, chest: {$first: $chest}, copies: {$sum: 1}}}]}]
  - name: right.by-object-id
    store: mongo
    write:
      - {as: old, find: purse, filter: {event: ":event_id"}}
      - {delete: purse, deletes: [{q: {_id: ":old._id"}, limit: 1}]}
      - {insert: purse, documents: [{event: ":event_id", who: ":player", chest: ":chest"}]}
    read: [{aggregate: purse, pipeline: [{$match: {who: ":player"}}, {$group: {_id: $chest, n: {$sum: 1}}}, {$project: {chest: $_id, total: $n}}]}]
  - name: no-count.increments
    store: mongo
    write:
      - {as: claim, insert: seen, documents: [{_id: ":event_id"}]}
      - {if: claim, update: purse, updates: [{q: {who: ":player", chest: ":chest"}, u: {$inc: {n: 1}}, upsert: true}]}
    read: [{find: purse, filter: {who: ":player"}}]
