name: xp-curve-change
description: The level curve changes half-way; who is promoted or demoted, and what each design must rewrite
store: memory

traffic:
  players: 10k
  weeks: 13
  per_week: 100
  delivery: {late: 1%, max: 3d, duplicates: 0.5%}

xp:
  curve_change:
    # Quicker up to level 8 and slower from level 10 on.
    curve: [1, 2, 4, 7, 14, 25, 50, 130, 260, 400, 600, 900, 1400, 2000, 3000, 4500, 7000, 10000, 15000, 22000]
    compensate: true

variants:
  - design: ledger
  - design: rollup
  - design: rollup-safe
  - design: in-place
  - design: percent
  - design: counter

thresholds:
  - "ledger: audit.players_wrong == 0"
  - "rollup-safe: audit.players_wrong == 0"
  - "ledger: curve_change.players_left_lower == 0"
  - "rollup-safe: curve_change.players_left_lower == 0"
