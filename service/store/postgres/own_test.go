//go:build databases

package postgres_test

import (
	"fmt"
	"strings"
	"testing"

	"grind/input"
	"grind/reports"
	"grind/scenarios"
	"grind/sim"
)

const wallet = `
store: postgres
traffic:
  fields: {currency: {one_of: [gold, gems]}, amount: {int: [1, 200]}}
  per_week: 20
  races: 10%
  delivery: {late: 5%, max: 3d, duplicates: 10%}
expect: {sum: amount, by: [currency]}
measure: {ages: []}
variants:
`

const (
	entries  = "CREATE TABLE entries (player text, id uuid, currency text, amount bigint, PRIMARY KEY (player, id))"
	addEntry = "INSERT INTO entries VALUES (:player, :event_id, :currency, :amount)"
	entered  = "SELECT currency, amount FROM entries WHERE player = :player"
)

func variant(schema, write, read string) string {
	return fmt.Sprintf("  - {name: own, schema: [%q], write: [%q], read: [%q]}\n", schema, write, read)
}

func TestTheStarterIsRightAndHasNoWarning(t *testing.T) {
	text, err := scenarios.StarterText("postgres")
	must(t, err)
	r := run(t, small(t, saved(t, "own.yaml", string(text)), 20, 2, scenarios.Overrides{}))
	for _, v := range r.Variants {
		if v.Audit.PlayersWrong > 0 || v.AllAnswers().WrongAnswers > 0 || len(v.Check.Warnings) > 0 {
			t.Errorf("%s: %s %q", v.Name, reports.Finding(r), v.Check.Warnings)
		}
	}
	summed := r.Find("summed").Examined
	balances := r.Find("balances").Examined
	if *summed.PerRead < 20 || *balances.PerRead > 2 || *summed.DeadRowsPerWrite > 0 ||
		*balances.DeadRowsPerWrite < 0.9 {
		t.Errorf("reads examine %g and %g rows, and writes leave %g and %g dead", *summed.PerRead, *balances.PerRead,
			*summed.DeadRowsPerWrite, *balances.DeadRowsPerWrite)
	}
}

func TestADesignIsWrongOnlyIfItIsBroken(t *testing.T) {
	const totals = "CREATE TABLE totals (player bigint, currency char(8), amount numeric, PRIMARY KEY (player, " +
		"currency))"
	const add = "INSERT INTO totals VALUES (:player, :currency, :amount) " +
		"ON CONFLICT (player, currency) DO UPDATE SET amount = totals.amount + excluded.amount"
	const total = "SELECT * FROM totals WHERE player = :player"
	text := wallet + strings.Replace(variant(totals, add, total), "own", "broken", 1) + fmt.Sprintf(`
  - name: receipt # a duplicate key is no row, and each row changed is one
    schema: [%q, CREATE TABLE receipts (id bigint PRIMARY KEY)]
    write: [{as: new, query: "INSERT INTO receipts VALUES (:event_id)"}, {if: new, query: %q}]
    read: [%q]
  - name: clock # a default and a step both have the traffic's time
    schema:
      - CREATE TABLE entries (player uuid, id uuid, doc jsonb, day date, at timestamptz DEFAULT now(),
        PRIMARY KEY (player, id))
    write:
      - INSERT INTO entries
        VALUES (:player, :event_id, jsonb_build_object('c', :currency::text, 'n', :amount::int), :day)
    read:
      - {as: first, lookup: true, query: "SELECT min(at) AS at, min(day) AS day FROM entries WHERE player = :player"}
      - SELECT doc->'c' AS currency, doc->'n' AS amount FROM entries WHERE player = :player AND day >= :first.day
        AND at BETWEEN :first.at AND :now AND CURRENT_TIMESTAMP = :now
`, totals, add, total)
	r := run(t, small(t, saved(t, "own.yaml", text), 10, 2, scenarios.Overrides{}))
	for _, v := range r.Variants {
		if isWrong := v.Audit.PlayersWrong > 0; isWrong != (v.Name == "broken") {
			t.Errorf("%s: %+v", v.Name, v.Audit)
		}
	}
}

func TestACountMayHaveAnyName(t *testing.T) {
	text := strings.Replace(wallet, "sum: amount", "count: true", 1) +
		variant(entries, addEntry, "SELECT currency, count(*) AS n FROM entries WHERE player = :player GROUP BY 1")
	r := run(t, small(t, saved(t, "own.yaml", text), 10, 1, scenarios.Overrides{}))
	if r.Variants[0].Audit.PlayersWrong > 0 {
		t.Error(reports.Finding(r))
	}
}

func check(t *testing.T, variant string) (warnings string, _ error) {
	s := small(t, saved(t, "own.yaml", wallet+variant), 10, 1, scenarios.Overrides{
		Store: sharedURL() + "?pool_max_conns=2",
	})
	checked, err := sim.Check(t.Context(), s, sim.Options{})
	if err != nil {
		return "", err
	}
	return strings.Join(checked.Reviews[0].Warnings, "\n"), nil
}

func TestCheckWarnsOfScansAndLostRows(t *testing.T) {
	keyed := func(key string) string { return strings.Replace(entries, "(player, id)", key, 1) }
	for _, c := range []struct{ variant, want string }{
		{variant(entries, addEntry, entered), ""},
		{variant(strings.Replace(entries, "player text", "player varchar(99)", 1), addEntry, entered), ""},
		{variant(keyed("(id)")+"; CREATE INDEX ON entries (player)", addEntry, entered), ""},
		{variant(keyed("(id)"), addEntry, entered), "is a sequential scan of entries"},
		{variant(keyed("(id, player)"), addEntry, entered), "scans all of entries"},
		{variant(keyed("(player, currency)"), addEntry+" ON CONFLICT DO NOTHING", entered), "lacks :event_id"},
		{variant(strings.Replace(keyed("(player, n)"), "amount bigint", "amount bigint, n serial", 1), addEntry,
			entered),
			"not safe to repeat"},
	} {
		warnings, err := check(t, c.variant)
		must(t, err)
		if !strings.Contains(warnings, c.want) || c.want == "" && warnings != "" {
			t.Errorf("%swant %q, got %q", c.variant, c.want, warnings)
		}
	}
}

func TestAStepThatReachesOutsideItsSchemaIsRefused(t *testing.T) {
	conn := bare(t, sharedURL())
	execute(t, conn, `CREATE SCHEMA "Live"; CREATE TABLE "Live".users AS SELECT 1 AS id;
		CREATE TABLE public.users AS SELECT 1 AS id`)
	for _, c := range []struct{ variant, want string }{
		{variant(entries, "DELETE FROM public.users", entered), "names the schema public"},
		{variant(entries, "DELETE FROM PUBLIC /* x */ . users", entered), "names the schema public"},
		{variant(entries, `WITH d AS (DELETE FROM "Live".users) `+addEntry, entered), "names the schema Live"},
		{variant(entries, "DELETE FROM postgres.public.users", entered), "names the schema public"},
		{variant(entries, "DELETE FROM users", entered), `relation "users" does not exist`},
		{variant(entries+"; ALTER TABLE public.users DROP id", addEntry, entered), "names the schema public"},
		{variant(entries, addEntry, "SELECT currency FROM entries"), "returns no amount"},
		{variant(strings.Replace(entries, "id uuid", "id int", 1), addEntry, entered), ":event_id as integer"},
	} {
		if _, err := check(t, c.variant); !input.IsBad(err) || !strings.Contains(err.Error(), c.want) ||
			!strings.Contains(err.Error(), "own.yaml") {
			t.Errorf("%swant %q, got %v", c.variant, c.want, err)
		}
	}
	if left := ask[int64](t, conn, `SELECT count(*) FROM public.users JOIN "Live".users USING (id)`); left != 1 {
		t.Error("a row outside the schema is gone")
	}
}
