# midnight loses late messages. with-grace is right at any moment, and nightly only once its job has run.
traffic: {weeks: 2, per_week: 40, delivery: {late: 2%, max: 1d, duplicates: 2%}}
expect: {sum: amount}
measure: {ages: [1]}
store: mongo
variants:
  - name: with-grace
    grace: 25h
    schema: &schema [{createIndexes: ledger, indexes: [{key: {player: 1, at: 1}, name: by_time}]}]
    write: &write [{insert: ledger, documents: [{_id: ":event_id", player: ":player", at: ":occurred_at", amount: ":amount"}]}]
    read: &read
      - &rolled {as: rolled, find: rollups, filter: {_id: ":player"}, else: {cut: 1970-01-01T00:00:00Z}}
      - {find: ledger, filter: {player: ":player", at: {$gte: ":rolled.cut"}}}
    job: &job
      - *rolled
      - {as: fresh, find: ledger, filter: {player: ":player", at: {$gte: ":rolled.cut", $lt: ":cut"}}}
      - {as: total, fold: [rolled, fresh]}
      - {if: fresh, update: rollups, updates: [{q: {_id: ":player"}, u: {cut: ":cut", amount: ":total.amount"}, upsert: true}]}
  - {name: midnight, schema: *schema, write: *write, read: *read, job: *job}
  - {name: nightly, grace: 25h, schema: *schema, write: *write, read: [*rolled], job: *job}
