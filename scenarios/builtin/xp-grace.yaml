name: xp-grace
description: XP lost and rows read against the grace period and the rollup period
store: memory

traffic:
  players: 10k
  weeks: 13
  per_week: 100
  delivery: {late: 1%, max: 3d, duplicates: 0.5%}

variants:
  - design: ledger
  - design: rollup-safe
  - {name: hourly-grace-0s, design: rollup-grace, period: 1h, grace: 0s}
  - {name: hourly-grace-1m, design: rollup-grace, period: 1h, grace: 1m}
  - {name: hourly-grace-1h, design: rollup-grace, period: 1h, grace: 1h}
  - {name: hourly-grace-6h, design: rollup-grace, period: 1h, grace: 6h}
  - {name: hourly-grace-1d, design: rollup-grace, period: 1h, grace: 1d}
  - {name: hourly-grace-3d, design: rollup-grace, period: 1h, grace: 3d}
  - {name: daily-grace-0s, design: rollup-grace, period: 1d, grace: 0s}
  - {name: daily-grace-1m, design: rollup-grace, period: 1d, grace: 1m}
  - {name: daily-grace-1h, design: rollup-grace, period: 1d, grace: 1h}
  - {name: daily-grace-6h, design: rollup-grace, period: 1d, grace: 6h}
  - {name: daily-grace-1d, design: rollup-grace, period: 1d, grace: 1d}
  - {name: daily-grace-3d, design: rollup-grace, period: 1d, grace: 3d}
  - {name: weekly-grace-0s, design: rollup-grace, period: 1w, grace: 0s}
  - {name: weekly-grace-1m, design: rollup-grace, period: 1w, grace: 1m}
  - {name: weekly-grace-1h, design: rollup-grace, period: 1w, grace: 1h}
  - {name: weekly-grace-6h, design: rollup-grace, period: 1w, grace: 6h}
  - {name: weekly-grace-1d, design: rollup-grace, period: 1w, grace: 1d}
  - {name: weekly-grace-3d, design: rollup-grace, period: 1w, grace: 3d}

thresholds:
  - "ledger: audit.players_wrong == 0"
  - "rollup-safe: audit.players_wrong == 0"
