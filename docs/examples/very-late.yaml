description: A fifth of all messages arrive one to three days late
store: memory
traffic:
  weeks: 26
  delivery: {late: 20%, min: 1d, max: 3d}
variants:
  - design: ledger
  - design: rollup
  - design: rollup-safe
thresholds:
  - "rollup-safe: audit.players_wrong == 0"
