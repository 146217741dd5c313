description: One design under several options, on two servers

traffic:
  delivery: {late: 1%, max: 3d, duplicates: 0.5%}

variants:
  - {name: size-tiered, design: ledger, store: cassandra}
  - {name: time-window, design: ledger, store: cassandra, compaction: time_window}
  - {name: documents, design: ledger, store: mongo}
  - name: covered
    design: ledger
    store: mongo
    indexes: [{collection: ledger, keys: [player, occurred_at, event_id, mini, amount]}]

thresholds: ["audit.players_wrong == 0"]
