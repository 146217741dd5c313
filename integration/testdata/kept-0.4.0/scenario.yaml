# Release 0.4.0 ran this with --keep on each store. The files beside it are all that it left there.
events: events.csv
xp: {curve: [100, 250]}
variants:
  - design: ledger
  - {design: rollup, period: 12h}
  - {design: rollup-safe, compression: none}
measure: {ages: [], rate: 40, duration: 100ms}
