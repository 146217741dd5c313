# yaml-language-server: $schema=grind.schema.json
# Two ways to keep a wallet on PostgreSQL. `grind check` tries the statements, and `grind run` plays the traffic.
store: postgres # in Docker; or a postgres:// URL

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
  - name: summed
    schema: # or the name of a .sql file
      - CREATE TABLE entries (player text, id uuid, at timestamptz, currency text, amount bigint, PRIMARY KEY (player, id))
    write:
      - INSERT INTO entries VALUES (:player, :event_id, :occurred_at, :currency, :amount) ON CONFLICT DO NOTHING
    read:
      - SELECT currency, sum(amount) AS amount FROM entries WHERE player = :player GROUP BY currency

  - name: balances
    schema:
      - CREATE TABLE receipts (id uuid PRIMARY KEY)
      - CREATE TABLE balances (player text, currency text, amount bigint, PRIMARY KEY (player, currency))
    write: # one statement, and so one transaction
      - |
        WITH receipt AS (INSERT INTO receipts VALUES (:event_id) ON CONFLICT DO NOTHING RETURNING id)
        INSERT INTO balances SELECT :player, :currency, :amount FROM receipt
        ON CONFLICT (player, currency) DO UPDATE SET amount = balances.amount + excluded.amount
    read:
      - SELECT currency, amount FROM balances WHERE player = :player
