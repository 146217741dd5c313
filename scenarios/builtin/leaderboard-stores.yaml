name: leaderboard-stores
description: The usual way to keep boards on each store, side by side, with what an acknowledged write is worth on each

store: valkey

traffic:
  players: 10k
  weeks: 4
  per_week: 3
  races: 5%
  delivery: {late: 1%, max: 3d, duplicates: 0.5%}

leaderboards:
  tracks: 100
  modes: 12
  replays: 50%
  launch: {players: 50%, plays: 2}

variants: # one node of each, in Docker; choose some with --designs
  - {name: valkey, design: sorted-set, persistence: everysec}
  - {name: valkey-synced, design: sorted-set, persistence: always}
  - {name: postgres, design: indexed, store: postgres}
  - {name: mongo, design: best-safe, store: mongo}
  - {name: cassandra, design: best-safe, store: cassandra}

measure:
  ages: [1]

thresholds:
  - "audit.players_wrong == 0"
  - "read.wrong_answers == 0"
