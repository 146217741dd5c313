# yaml-language-server: $schema=grind.schema.json
# Two ways to keep a wallet on Cassandra. `grind check` tries the statements, and `grind run` plays the traffic.
store: cassandra # in Docker; or scylla, or a cql:// URL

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
  - name: one-partition
    schema: # or the name of a .cql file
      - CREATE TABLE wallet (player text, at timestamp, id uuid, currency text, amount bigint, PRIMARY KEY (player, at, id))
    write:
      - INSERT INTO wallet (player, at, id, currency, amount) VALUES (:player, :occurred_at, :event_id, :currency, :amount)
    read:
      - SELECT currency, amount FROM wallet WHERE player = :player

  - name: monthly
    schema:
      - CREATE TABLE wallet (player text, month text, at timestamp, id uuid, currency text, amount bigint,
        PRIMARY KEY ((player, month), at, id))
    write:
      - INSERT INTO wallet (player, month, at, id, currency, amount)
        VALUES (:player, :month, :occurred_at, :event_id, :currency, :amount)
    read:
      - each: month # of the account so far
        query: SELECT currency, amount FROM wallet WHERE player = :player AND month = :month
