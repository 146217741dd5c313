package custom

import (
	"strings"
	"testing"
)

func compileOneSQL(purpose Purpose, text string) (*Design, error) {
	step := &Node{Value: TextOf(text), File: "own.yaml", Line: 7}
	spec := map[Purpose]Spec{Write: {Write: step}, Read: {Read: step}, "schema": {Schema: step}}[purpose]
	amount := Field{Name: "amount", Kind: Int}
	return compile(spec, SQL, []Field{amount}, &Expect{Op: Sum, Of: amount}, func(string) string { return "secret" })
}

func TestSQLBindsOnlyItsParameters(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT :amount::int, x::text, :player;":               "SELECT $1::int, x::text, $2",
		`SELECT ':no', "a:no", E'\':no', $x$ :no $x$, :amount`: `SELECT ':no', "a:no", E'\':no', $x$ :no $x$, $1`,
		"SELECT /* :no /* :no */ :no */:amount -- :no":         "SELECT  $1",
		"SELECT a[1:n], ARRAY[:amount], b ? 'k', ${KEY}":       "SELECT a[1:n], ARRAY[$1], b ? 'k', $2",
		"SELECT now ( ), known(), 'now()', CURRENT_DATE": "SELECT ($1::timestamptz), known(), 'now()', " +
			"($2::timestamptz::date)",
		"SELECT pg_advisory_xact_lock(1), nextval('ids')": "SELECT pg_advisory_xact_lock(1), nextval('ids')",
	} {
		d, err := compileOneSQL(Write, text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := d.Write[0].SQL; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestSQLThatCouldLeaveItsSchemaIsRefused(t *testing.T) {
	for _, c := range []struct {
		purpose    Purpose
		text, want string
	}{
		{Write, "DROP TABLE users", "must begin with"},
		{Write, "SET search_path = public", "must begin with"},
		{Write, "SELECT 1; DROP TABLE users", "one statement"},
		{Write, "SELECT set_config('search_path', 'public', false)", "set_config belongs to the whole database"},
		{Write, `DELETE FROM "pg_class"`, "pg_class belongs"},
		{Write, `SELECT E'\'', PG_Terminate_Backend(1)`, "pg_terminate_backend belongs"},
		{Write, "SELECT E'a'\n'\\'', pg_reload_conf(), '\\''", "pg_reload_conf belongs"},
		{Write, "SELECT nextval('public.ids')", "plain name of a sequence"},
		{Write, "SELECT nextval(:player)", "plain name of a sequence"},
		{Write, `SELECT * FROM U&"public".users`, "write a name as it is"},
		{Write, "SELECT $1", "name each value"},
		{Write, "SELECT '${KEY}'", "without quotes"},
		{Write, "SELECT :amuont", "amount"},
		{Read, "WITH gone AS (DELETE FROM wallet RETURNING *) SELECT * FROM gone", "must not change rows"},
		{"schema", "CREATE SCHEMA other", "must begin with"},
		{"schema", "CREATE FUNCTION f() RETURNS int AS $$ SELECT 1; $$ LANGUAGE sql", "must begin with"},
		{"schema", "CREATE TABLE t (a int); ALTER TABLE t SET SCHEMA public", "another schema"},
	} {
		_, err := compileOneSQL(c.purpose, c.text)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "own.yaml") {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestOnlyASchemasNameIsRefusedAsAQualifier(t *testing.T) {
	for text, isRefused := range map[string]bool{
		"SELECT w.amount, 'public.x', public FROM wallet w": false,
		`SELECT "Public".a FROM wallet "Public"`:            false,
		`SELECT * FROM wallet, Public . users`:              true,
		`SELECT "public".f(1)`:                              true,
		`SELECT 1::public.money`:                            true,
	} {
		d, err := compileOneSQL(Write, text)
		if err != nil || (d.Write[0].CheckQualifiers([]string{"public"}) != nil) != isRefused {
			t.Errorf("%s: %v, want refused to be %t", text, err, isRefused)
		}
	}
}
