name: xp-rollups
description: What a daily rollup saves on reads, and the XP that it loses to late messages

traffic:
  players: 10k
  weeks: 13
  per_week: 100
  delivery: {late: 1%, max: 3d, duplicates: 0.5%}

variants:
  - design: ledger
  - design: rollup
  - design: rollup-safe

thresholds:
  - "ledger: audit.players_wrong == 0"
  - "rollup-safe: audit.players_wrong == 0"
