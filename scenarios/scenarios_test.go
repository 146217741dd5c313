package scenarios_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"grind/input"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/units"
)

func load(t *testing.T, text string, overrides scenarios.Overrides) (*scenarios.Scenario, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("s.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return scenarios.Load("s.yaml", overrides)
}

func mustLoad(t *testing.T, text string, overrides scenarios.Overrides) *scenarios.Scenario {
	t.Helper()
	s, err := load(t, text, overrides)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryBuiltinRequiresTheExactDesignsToBeExact(t *testing.T) {
	for _, name := range scenarios.BuiltinNames() {
		s, err := scenarios.Load(name, scenarios.Overrides{})
		if err != nil {
			t.Fatal(err)
		}
		for _, design := range map[config.Domain][]string{
			config.XPDomain: {"ledger", "rollup-safe"}, config.Leaderboards: {"by-track", "best-safe"},
			config.Profiles: {""},
		}[s.Domain] {
			if !slices.Contains(s.Thresholds, strings.TrimPrefix(design+": audit.players_wrong == 0", ": ")) ||
				s.Name != name {
				t.Errorf("%s does not hold %s to account", name, design)
			}
		}
	}
}

func TestTheScenarioInAResultIsAScenarioFile(t *testing.T) {
	starter, _ := scenarios.StarterText("xp") // a missing one is empty, and fails below
	texts := []string{string(starter)}
	for _, name := range scenarios.BuiltinNames() {
		text, _ := scenarios.BuiltinText(name)
		texts = append(texts, string(text))
	}
	for _, text := range texts {
		want := mustLoad(t, text, scenarios.Overrides{})
		stored, _ := json.Marshal(want)
		if diff := cmp.Diff(want, mustLoad(t, string(stored), scenarios.Overrides{})); diff != "" {
			t.Error(diff)
		}
	}
}

func TestFilesAsPeopleTypeThemMeanTheSame(t *testing.T) {
	const clean = `seed: 10
traffic: {players: 10000, per_week: 50, delivery: {late: 1%}}
variants:
  - {name: a, design: rollup-grace, grace: 90m}
  - {name: b, design: rollup-grace, grace: 90m}
thresholds: ["a: audit.xp_lost == 0"]
`
	want := mustLoad(t, clean, scenarios.Overrides{})
	for name, text := range map[string]string{
		"Windows": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"markers": "---\n" + clean + "---\n",
		"letter case": strings.NewReplacer("players", "Players", "per_week", "per-week", "rollup-grace",
			"Rollup-Grace").Replace(clean),
		"other spellings": strings.NewReplacer("seed: 10", `seed: "010"`, "10000", "10k", "1%", "0.01", "90m",
			"1h 30m").Replace(clean),
		"a bare threshold": strings.Replace(clean, `["a: audit.xp_lost == 0"]`, "\n  - a: audit.xp_lost == 0", 1),
		"an anchor": strings.NewReplacer("{name: a", "&a {name: a",
			"{name: b, design: rollup-grace, grace: 90m}", "{<<: *a, name: b}").Replace(clean),
	} {
		if diff := cmp.Diff(want, mustLoad(t, text, scenarios.Overrides{})); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFaultsNameTheLineAndTheNearestKey(t *testing.T) {
	const variants = "variants: [{design: ledger}]\n"
	for text, want := range map[string]string{
		"":                            "s.yaml: the file is empty",
		"traffic: {players: 1}":       "s.yaml: variants: must list",
		variants + "traffik: {}":      `s.yaml:2: unknown key "traffik": did you mean "traffic"?`,
		variants + "colour: red":      `s.yaml:2: unknown key "colour": choose from name,`,
		variants + "seed: 1\nseed: 2": "s.yaml:3: seed: is also set on line 2",
		variants + "seed: 2.5":        `s.yaml:2: seed: "2.5" is not a whole number`,
		variants + "seed: -1":         `s.yaml:2: seed: "-1" is not a whole number`,
		variants + "traffic: 5":       "s.yaml:2: traffic: must be keys with values",
		variants + "a: b\n\tc: d":     "s.yaml:3: not valid YAML",
		variants + "traffic:\n    players: 1\n    weeks: 2\n  minis: 3\nseed: 1": "s.yaml:5: not valid YAML",
		variants + "---\nseed: 1":  "only one scenario",
		"&a {<<: *a}":              "an alias holds itself",
		variants + "store: embedd": `s.yaml:2: store: unknown store "embedd": did you mean "embedded"?`,
		variants + "traffic:\n  delivery:\n    duplicate: 1%": `s.yaml:4: traffic.delivery: ` +
			`unknown key "duplicate": did you mean "duplicates"?`,
		variants + "traffic:\n  delivery:\n    late: 5": `s.yaml:4: traffic.delivery.late: "5" is not a share`,
		variants + "traffic:\n  players:":               "s.yaml:3: traffic.players: has no value",
		variants + "traffic:\n  weeks: 1\n  players: 0": "s.yaml:4: traffic.players: must be from 1",
		variants + "traffic:\n  delivery: {late: 1%, min: 4d}": "s.yaml:3: traffic.delivery.max: " +
			"must be from min (4d)",
		variants + "xp:\n  curve: [1, 0]":                       "s.yaml:3: xp.curve: must list",
		variants + "xp:\n  curve_change: {at: 14w, curve: [2]}": "s.yaml:3: xp.curve_change.at: is after",
		"variants:\n  - design: ledger\n  - design: rolup": `s.yaml:3: variants.1.design: ` +
			`unknown design "rolup": did you mean "rollup"?`,
		"variants:\n  - design: ledger\n  - design: ledger": "s.yaml:3: variants.1.name: another variant",
		"variants:\n  - design: rollup\n    grace: 1h": "s.yaml:3: variants.0.grace: " +
			"the design rollup has no grace",
		"variants:\n  - design: rollup-safe\n    grace: 5s": "s.yaml:3: variants.0.grace: " +
			"must be longer than the clock skew",
		variants + "thresholds:\n  - audit.player_wrong == 0": `s.yaml:3: thresholds.0: ` +
			`unknown metric "audit.player_wrong": did you mean "audit.players_wrong"?`,
		variants + "thresholds:\n  - 'leger: audit.xp_lost == 0'": `s.yaml:3: thresholds.0: ` +
			`no variant is called "leger"`,
		variants + "# " + strings.Repeat("x", 1<<20): "at most 1 MiB",
	} {
		if _, err := load(t, text, scenarios.Overrides{}); err == nil || !input.IsBad(err) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%.100q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestDesignsPicksVariantsAndTheirThresholds(t *testing.T) {
	const text = `variants:
  - {design: ledger}
  - {name: short, design: rollup-grace, grace: 1m}
  - {name: long, design: rollup-grace, grace: 1d, store: embedded}
thresholds: ["ledger: audit.xp_lost == 0", "long: audit.xp_lost == 0", "audit.xp_extra == 0"]
`
	s := mustLoad(t, text, scenarios.Overrides{
		Designs: []string{"counter", "rollup-grace", "long"}, Store: "memory",
		Thresholds: []string{"counter: audit.xp_lost == 0"},
	})
	var got []string
	for _, v := range s.Variants {
		got = append(got, v.Name+" on "+v.Store.String())
	}
	want := []string{
		"counter on memory", "short on memory", "long on memory",
		"long: audit.xp_lost == 0", "audit.xp_extra == 0", "counter: audit.xp_lost == 0",
	}
	if diff := cmp.Diff(want, append(got, s.Thresholds...)); diff != "" || *s.Variants[2].Grace != units.Day {
		t.Error(diff)
	}

	_, err := load(t, strings.Replace(text, "1d", "1000d", 1), scenarios.Overrides{Designs: []string{"long"}})
	if err == nil || !strings.HasPrefix(err.Error(), "s.yaml:4:") {
		t.Errorf("a picked variant lost its line: %v", err)
	}
}

func TestAPasswordIsNotRepeated(t *testing.T) {
	_, err := scenarios.Load(scenarios.Default, scenarios.Overrides{Store: "cql://user:hunter2@127.0.0.1:port"})
	if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.HasPrefix(err.Error(), "--store:") {
		t.Errorf("got %v", err)
	}
}
