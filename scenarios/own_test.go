package scenarios_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"grind/input"
	"grind/scenarios"
)

func loadOwn(t *testing.T, text string, overrides scenarios.Overrides) (*scenarios.Scenario, error) {
	path := filepath.Join(t.TempDir(), "own.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return scenarios.Load(path, overrides)
}

func TestAFaultInADesignNamesItsLineWithoutAServer(t *testing.T) {
	t.Setenv("TOKEN", "anything")
	wallet, _ := os.ReadFile("../docs/examples/wallet.yaml")
	const table, find = "CREATE TABLE wallet (", `{find: wallet, filter: {player: ":player"}}`
	for _, c := range [][3]string{
		{":amount)", ":amuont)", `:19: unknown parameter :amuont: did you mean "amount"?`},
		{"month = :month", "currency = :currency", ":23: a read has no :currency"},
		{"month = :month", "month = ?", ":23: name each value"},
		{"month = :month", "month = :earlier.month", ":23: no earlier step is called earlier"},
		{"month = :month", "month = '${TOKEN}'", ":23: a ${NAME} is bound"},
		{"each: month", "each: mnth", `:22: each must be`},
		{"each: month", "eech: month", `:22: unknown key "eech": did you mean "each"?`},
		{
			"query: SELECT currency, amount FROM", "query: DELETE FROM",
			":23: a statement here must begin with one of SELECT",
		},
		{"FROM wallet", "FROM other.wallet", ":23: this names the keyspace other"},
		{"FROM wallet", `FROM "Other" /* ' */ . wallet`, ":23: this names the keyspace"},
		{"currency, amount FROM", "other.f(amount) FROM", ":23: this names the keyspace other"},
		{"INTO wallet", "into system_auth.roles", ":19: this names the keyspace system_auth"},
		{table, "CREATE TABLE IF NOT EXISTS other.wallet (", ":16: this names the keyspace other"},
		{table, "USE other; " + table, ":16: this names a keyspace"},
		{table, "DROP KEYSPACE other; " + table, ":16: this names a keyspace"},
		{table, "CREATE ROLE mine; " + table, ":16: a statement here must begin"},
		{"- " + table, "- missing.cql\n      - " + table, ":16: open "},
		{
			"- " + table, "- CREATE TABLE t (a int PRIMARY KEY) WITH caching = {'keys': NONE}\n      - " + table,
			":16: a statement with a colon",
		},
		{find, `{find: wallet, $db: other}`, ":30: this names a database"},
		{find, `{aggregate: wallet, pipeline: [{$merge: {into: {db: other, coll: c}}}]}`, ":30: this names a database"},
		{
			find, `{aggregate: wallet, pipeline: [{$facet: {a: [{$lookup: {from: {db: other, coll: c}}}]}}]}`,
			":30: this names a database",
		},
		{"FROM wallet", "FROM MUTATION_FRAGMENTS(other.wallet)", ":23: this names the keyspace other"},
		{
			find, `{aggregate: wallet, pipeline: [{"$ou{player}": {db: other, coll: c}}]}`,
			":30: a parameter cannot be part of an operator",
		},
		{
			find, `{find: wallet, filter: {$where: "this.player == '{player}'"}}`,
			":30: a parameter cannot be part of JavaScript",
		},
		{find, `{dropDatabase: 1}`, ":30: a command here must be one of"},
		{find, `{find: ":player"}`, ":30: find takes the plain name"},
		{find, `{find: wallet, lookup: true}`, ":30: every step is a lookup"},
		{"{createIndexes: wallet,", "{renameCollection: other.c,", ":26: a command here"},
		{`get: "/wallet/{player}"`, `get: "http://127.0.0.1:1/"`, ":35: the path must begin with /"},
		{`get: "/wallet/{player}"`, `get: "/wallet/:player"`, ":35: in a path, write {player}"},
		{"${TOKEN}", "${NOT_SET_ANYWHERE}", "NOT_SET_ANYWHERE, which is not set"},
		{`"Bearer ${TOKEN}"`, `"{event_di}"`, `did you mean "event_id"?`},
		{"sum: amount", "sum: amont", `:10: expect.sum: the traffic has no field "amont"`},
		{"sum: amount, by: [currency]", "sum: currency", ":10: expect.sum: needs a number"},
		{"expect: {sum: amount, by: [currency]}", "", "expect: must say what a read gives"},
		{"[-50, 200]", "[200, -50]", ":8: traffic.fields.amount: must have the least and the most"},
		{"gems]", "gems], weights: [1]", ":8: traffic.fields.currency: weights must be"},
		{"one_of:", "oneof:", `:8: traffic.fields.currency: unknown key "oneof"`},
		{"{currency: {one", "{day: {int: [1, 2]}, currency: {one", ":8: traffic.fields.day: needs a name"},
		{"store: mongo", "store: embedded", ":25: variants.1.store: this store cannot hold"},
		{"variants:", "variants:\n  - design: ledger", "a run plays one domain"},
		{"read: [" + find, "read: &a [*a", "an alias that holds itself"},
	} {
		if _, err := loadOwn(t, strings.Replace(string(wallet), c[0], c[1], 1),
			scenarios.Overrides{}); !input.IsBad(err) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestAStoreFlagKeepsTheDesignsThatAreWrittenForIt(t *testing.T) {
	wallet, _ := os.ReadFile("../docs/examples/wallet.yaml")
	text := strings.Replace(string(wallet), `thresholds: [`, `thresholds: ["service: read.errors == 0", `, 1)
	s, err := loadOwn(t, text, scenarios.Overrides{Store: "cql://127.0.0.1:1"})
	if err != nil || len(s.Variants) != 1 || s.Variants[0].Name != "monthly" || len(s.Thresholds) != 1 {
		t.Errorf("%+v, %v", s, err)
	}
}

func everyScenario() map[string][]byte {
	texts := map[string][]byte{}
	for _, name := range append(scenarios.BuiltinNames(), "xp", "cql", "mongo", "http") {
		texts[name], _ = scenarios.StarterText(name)
	}
	examples, _ := filepath.Glob("../docs/examples/*.yaml")
	for _, path := range examples {
		texts[path], _ = os.ReadFile(path)
	}
	return texts
}

func TestEveryExampleLoadsAndItsResultsScenarioLoadsAgain(t *testing.T) {
	t.Setenv("TOKEN", "anything")
	for name, text := range everyScenario() {
		s, err := loadOwn(t, string(text), scenarios.Overrides{})
		if strings.HasSuffix(name, ".yaml") {
			s, err = scenarios.Load(name, scenarios.Overrides{})
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		stored, _ := json.Marshal(s)
		again, err := loadOwn(t, string(stored), scenarios.Overrides{})
		if twice, _ := json.Marshal(again); err != nil || !bytes.Equal(stored, twice) {
			t.Errorf("%s: %v:\n%s\nbecame\n%s", name, err, stored, twice)
		}
	}
}

func TestTheJSONSchemaTakesEveryExampleAndRefusesASlip(t *testing.T) {
	text, err := scenarios.JSONSchema()
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("schema.json", document) != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	validate := func(text string) error {
		var scenario any
		_ = yaml.Unmarshal([]byte(text), &scenario)
		asJSON, _ := json.Marshal(scenario)
		instance, _ := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		return schema.Validate(instance)
	}
	for name, text := range everyScenario() {
		if err := validate(string(text)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, slip := range []string{
		"variants: [{design: ledgre}]", "variants: [{wirte: []}]", "variants: []\ntraffic: {fields: {a: {oneof: [1]}}}",
		"seed: 1",
	} {
		if validate(slip) == nil {
			t.Errorf("it takes %q", slip)
		}
	}
}
