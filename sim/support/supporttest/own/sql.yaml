traffic:
  fields: {currency: {one_of: [gold, gems]}, amount: {int: [-50, 200]}}
  delivery: {late: 1%, max: 3d, duplicates: 5%}
expect: {sum: amount, by: [currency]}
measure: {ages: [1]}
variants:
  - name: wallet
    schema:
      - CREATE TABLE wallet (player text, id uuid, currency text, amount bigint, PRIMARY KEY (player, id))
    write:
      - INSERT INTO wallet VALUES (:player, :event_id, :currency, :amount) ON CONFLICT DO NOTHING
    read:
      - SELECT currency, amount FROM wallet WHERE player = :player
    job:
      - SELECT id FROM wallet WHERE player = :player LIMIT 1
