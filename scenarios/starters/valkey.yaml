# yaml-language-server: $schema=grind.schema.json
# Two ways to keep a wallet on Valkey. `grind check` tries the commands, and `grind run` plays the traffic.
store: valkey # in Docker; or redis, or a redis:// URL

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

variants: # each step is a command as a list, or a script with its keys; grind puts a prefix on every key
  - name: entries
    write:
      - [HSET, "wallet:{player}", ":event_id", {currency: ":currency", amount: ":amount"}] # a map is sent as JSON
    read:
      - [HVALS, "wallet:{player}"]

  - name: balances
    write:
      - script: |
          if redis.call('SADD', KEYS[1], ARGV[1]) == 1 then
            redis.call('HINCRBY', KEYS[2], ARGV[2], ARGV[3])
          end
        keys: ["receipts:{player}", "balances:{player}"]
        args: [":event_id", ":currency", ":amount"]
    read:
      - command: [HGETALL, "balances:{player}"]
        reply: [currency, amount] # the names of each row's values
