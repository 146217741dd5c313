package scenarios_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"grind/scenarios"
	"grind/service/store"
	"grind/units"
)

func loadText(t *testing.T, text string, overrides scenarios.Overrides) (*scenarios.Scenario, error) {
	path := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return scenarios.Load(path, overrides)
}

const sideBySide = `
store: Cassandra
options: {consistency: local one, write_concern: 1, compression: ZSTD}
variants:
  - {name: plain, design: ledger}
  - {name: windows, design: ledger, compaction: Time-Window, consistency: all, version: 4.10}
  - {name: documents, design: ledger, store: mongo, indexes: [{collection: ledger, keys: [player, -occurred_at]}]}
  - {name: inside, design: ledger, store: embedded}
thresholds: ["windows: read.errors == 0"]
`

func optionsOf(s *scenarios.Scenario) map[string]store.Options {
	byName := map[string]store.Options{}
	for _, v := range s.Variants {
		byName[v.Name] = v.Options
	}
	return byName
}

func TestEachVariantTakesTheOptionsOfItsStore(t *testing.T) {
	s, err := loadText(t, sideBySide, scenarios.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]store.Options{
		"plain":   {Consistency: "LOCAL_ONE", Compression: "zstd"},
		"windows": {Consistency: "ALL", Compression: "zstd", Compaction: "time_window", Version: "4.10"},
		"documents": {
			WriteConcern: "1", Compression: "zstd",
			Indexes: []store.Index{{Collection: "ledger", Keys: []string{"player", "-occurred_at"}}},
		},
		"inside": {},
	}
	saved, _ := json.Marshal(s)
	again, err := loadText(t, string(saved), scenarios.Overrides{})
	if diff := cmp.Diff(want, optionsOf(s)); diff != "" || err != nil || !cmp.Equal(s.Variants, again.Variants) ||
		again.Traffic.Players != s.Traffic.Players {
		t.Errorf("%s\nand from a result: %v", diff, err)
	}

	s, err = loadText(t, sideBySide, scenarios.Overrides{
		Options: store.Options{Consistency: "quorum", Image: "mine:1"}, Designs: []string{"windows"},
	})
	if err == nil || !strings.Contains(err.Error(), "options.write_concern") {
		t.Errorf("an option that nothing takes: %v", err)
	}
	if got := optionsOf(s)["windows"]; got.Consistency != "QUORUM" || got.Image != "mine:1" || got.Version != "" {
		t.Errorf("flags must win: %+v", got)
	}
}

func TestSeveralStoresEachGetEveryVariantAndItsThresholds(t *testing.T) {
	s, err := loadText(t, sideBySide, scenarios.Overrides{
		Store: "memory", MoreStores: []string{"mongo", "cql://127.0.0.1:1"}, Designs: []string{"windows"},
	})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]store.Options{
		"windows@memory": {},
		"windows@mongo":  {WriteConcern: "1", Compression: "zstd"},
		"windows@cql3":   {Consistency: "ALL", Compression: "zstd", Compaction: "time_window"},
	}
	thresholds := []string{
		"windows@memory: read.errors == 0", "windows@mongo: read.errors == 0", "windows@cql3: read.errors == 0",
	}
	if diff := cmp.Diff(want, optionsOf(s)) + cmp.Diff(thresholds, s.Thresholds); diff != "" {
		t.Error(diff)
	}
}

func TestInvalidOptionsAreNamedWithTheirLine(t *testing.T) {
	for variant, want := range map[string]string{
		"store: cassandra, consistency: quorom": `s.yaml:2: variants.0.consistency: ` +
			`cannot be "quorom": did you mean "QUORUM"?`,
		"store: mongo, consistency: ONE":                               "the store mongo takes no such option",
		"store: 'cql://127.0.0.1:1', nodes: 3":                         "variants.0.nodes",
		"store: mongo, compression: lz4":                               "choose from snappy, zstd, zlib, none",
		"store: mongo, write_concern: 0":                               "variants.0.write_concern",
		"store: mongo, write_concern: 2":                               "set nodes to 3",
		"store: scylla, replication: 3":                                "set nodes to 3",
		"store: scylla, nodes: 2":                                      "must be 1 or 3",
		"store: mongo, image: a, version: 1":                           "put the version in its name",
		"store: mongo, image: --privileged":                            "must be an image's name",
		"store: mongo, indexes: [{collection: ledgers, keys: [mini]}]": `did you mean "ledger"?`,
		"store: mongo, indexes: [{collection: ledger, keys: [amont]}]": `did you mean "amount"?`,
		"store: 'cql://ann:hunter2@db' oops":                           "not valid YAML",
	} {
		_, err := loadText(t, "variants:\n  - {design: ledger, "+variant+"}\n", scenarios.Overrides{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "s.yaml:2") ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", variant, err, want)
		}
	}
}

func TestOnlyWhatIsLeftOpenIsFittedToAServer(t *testing.T) {
	load := func(overrides scenarios.Overrides) *scenarios.Scenario {
		s, err := scenarios.Load(scenarios.Default, overrides)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	inside := load(scenarios.Overrides{})
	one := load(scenarios.Overrides{Store: "cassandra"})
	if inside.Chosen != "" || inside.Traffic.Players != 10_000 || one.Traffic.Players >= 10_000 ||
		one.Measure.Rate >= inside.Measure.Rate || !strings.Contains(one.Chosen, "players") {
		t.Errorf("%q, and on a server %q", inside.Chosen, one.Chosen)
	}
	if three := load(scenarios.Overrides{
		Store: "cassandra", Options: store.Options{Nodes: 3},
	}); three.Traffic.Players > one.Traffic.Players/2 {
		t.Errorf("on three nodes: %s", three.Chosen)
	}
	given := load(scenarios.Overrides{Store: "mongo", Players: new(units.Count(7)), Rate: new(units.Count(9))})
	file, err := loadText(t, "store: mongo\ntraffic: {players: 10k}\nvariants: [{design: ledger}]",
		scenarios.Overrides{})
	if given.Traffic.Players != 7 || given.Measure.Rate != 9 || err != nil || file.Traffic.Players != 10_000 ||
		strings.Contains(file.Chosen, "players") {
		t.Errorf("%q; %q; %v", given.Chosen, file.Chosen, err)
	}
}
