name: xp-designs
description: All eight designs, with racing writes and veteran players, so that each weakness shows

traffic:
  players: 2k
  weeks: 13
  per_week: 100
  races: 5%
  veterans: {players: 25%, xp: 3.5M}
  delivery: {late: 1%, max: 3d, duplicates: 0.5%}

variants:
  - design: ledger
  - design: rollup
  - design: rollup-grace
  - design: rollup-safe
  - design: write-through
  - design: in-place
  - design: percent
  - design: counter

thresholds:
  - "ledger: audit.players_wrong == 0"
  - "rollup-safe: audit.players_wrong == 0"
