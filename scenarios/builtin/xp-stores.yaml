name: xp-stores
description: The usual way to keep XP on each store, side by side, with what an acknowledged write is worth on each

store: postgres

traffic:
  players: 2k
  weeks: 13
  per_week: 100
  races: 2%
  delivery: {late: 1%, max: 3d, duplicates: 0.5%}

variants: # one node of each, in Docker; choose some with --designs
  - {name: postgres, design: transaction}
  - {name: mongo, design: rollup-safe, store: mongo}
  - {name: cassandra, design: rollup-safe, store: cassandra}

measure:
  ages: [1, 4]

thresholds:
  - "audit.players_wrong == 0"
  - "read.wrong_answers == 0"
