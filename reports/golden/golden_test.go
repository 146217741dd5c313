package golden

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"grind/reports/result"
	"grind/scenarios"
	"grind/sim"
	"grind/units"
)

// varying matches the keys that depend on the machine, the moment or the release.
var varying = regexp.MustCompile(`^(command|started_at|versions|hardware|notes|seconds)\b|` +
	`\.(seconds|\w+_ms|rounds|load|database|own_writes|files_per_read|disk_bytes|bytes_per_row|share_of_ram)\b`)

// intended lists every change that has been made on purpose since the golden results.
var intended = []struct {
	why  string
	keys *regexp.Regexp
	// applies says whether a golden run is one that the change can reach.
	applies func(golden *result.Result) bool
	// A figure may have moved by a share of what it was, plus a fixed amount.
	share, plus float64
}{
	{
		why: "rollup-safe thins its repairs, so that no lateness makes its cost unbounded",
		keys: regexp.MustCompile(`^variants\.rollup-safe(-local)?\.(ages\.\d+\.)?` +
			`(read\.\w+_per_read|job\.(rows_read|rows_written|round_trips)|cost\.\w+|storage\.\w*rows)$`),
		applies: func(golden *result.Result) bool { return golden.Traffic.Late > 0 },
		share:   0.05,
	},
	{
		why: "a profile files the marks of all but its last 128 changes apart, so that it counts a redelivery once",
		keys: regexp.MustCompile(`^variants\.(nested|normalized)\.(ages\.\d+\.)?` +
			`(write\.\w+_per_write|cost\.(write|total))$`),
		applies: func(golden *result.Result) bool { return golden.Traffic.Entries > 128*golden.Traffic.Players },
		share:   0.25,
		plus:    1.5,
	},
}

func TestEveryBuiltInGivesItsGoldenResults(t *testing.T) {
	for _, name := range scenarios.BuiltinNames() {
		for _, store := range []string{"memory", "embedded"} {
			paths, err := filepath.Glob(filepath.Join("testdata", "*", name+"."+store+".*.json.gz"))
			must(t, err)
			if len(paths) < 2 {
				t.Errorf("%s lacks golden results on %s: make them with testdata/make.sh", name, store)
			}
			for _, path := range paths {
				t.Run(strings.TrimSuffix(filepath.Base(path), ".json.gz"), func(t *testing.T) {
					t.Parallel()
					checkAgainst(t, path, store)
				})
			}
		}
	}
}

func checkAgainst(t *testing.T, path, store string) {
	goldenText := unzip(t, path)
	var golden result.Result
	must(t, json.Unmarshal(goldenText, &golden))
	found, err := sim.Run(t.Context(), scenarioOf(t, &golden, store), sim.Options{Scratch: t.TempDir()})
	must(t, err)
	foundText, err := json.Marshal(found)
	must(t, err)

	want := leavesOf(t, goldenText)
	got := leavesOf(t, foundText)
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if !varying.MatchString(key) && got[key] != want[key] && !isIntended(t, &golden, key, want[key], got[key]) {
			t.Errorf("%s was %q, and is %q", key, want[key], got[key])
		}
	}
}

func isIntended(t *testing.T, golden *result.Result, key, was, is string) bool {
	before, errBefore := strconv.ParseFloat(was, 64)
	after, errAfter := strconv.ParseFloat(is, 64)
	if errBefore != nil || errAfter != nil {
		return false
	}
	for _, change := range intended {
		isNear := math.Abs(after-before) <= change.share*before+change.plus
		if isNear && change.applies(golden) && change.keys.MatchString(key) {
			t.Logf("%s was %s, and is %s: %s", key, was, is, change.why)
			return true
		}
	}
	return false
}

// needsServers matches what make.sh removes from a scenario, so that it runs on any store.
var needsServers = regexp.MustCompile(`(?m)^faults:.*\n(.+\n)*|^options:.*\n`)

// scenarioOf returns today's built-in scenario, with the seed and size of a golden result.
func scenarioOf(t *testing.T, golden *result.Result, store string) *scenarios.Scenario {
	text, err := scenarios.BuiltinText(golden.Name)
	must(t, err)
	path := filepath.Join(t.TempDir(), golden.Name+".yaml")
	must(t, os.WriteFile(path, needsServers.ReplaceAll(text, nil), 0o600))
	settings, err := golden.Settings()
	must(t, err)
	var duration units.Duration
	must(t, duration.UnmarshalText([]byte(settings.Measure.Duration)))
	scenario, err := scenarios.Load(path, scenarios.Overrides{
		Store:    store,
		Seed:     &golden.Seed,
		Players:  new(units.Count(golden.Traffic.Players)),
		Weeks:    new(units.Count(golden.Traffic.Weeks)),
		Rate:     new(units.Count(settings.Measure.Rate)),
		Duration: &duration,
	})
	must(t, err)
	return scenario
}

// leavesOf returns the values in a JSON document by their paths, such as variants.ledger.audit.players_wrong.
// A list also has its length, so that an item that is added shows. A new key does not.
func leavesOf(t *testing.T, text []byte) map[string]string {
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	var document map[string]any
	must(t, decoder.Decode(&document))
	leaves := map[string]string{}
	for key, value := range document {
		addLeaves(leaves, key, value)
	}
	return leaves
}

func addLeaves(leaves map[string]string, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			addLeaves(leaves, path+"."+key, child)
		}
	case []any:
		leaves[path+".length"] = strconv.Itoa(len(value))
		for i, item := range value {
			key := strconv.Itoa(i)
			if path == "variants" {
				key = item.(map[string]any)["name"].(string)
			}
			addLeaves(leaves, path+"."+key, item)
		}
	default:
		leaves[path] = fmt.Sprint(value)
	}
}

func unzip(t *testing.T, path string) []byte {
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	reader, err := gzip.NewReader(file)
	must(t, err)
	text, err := io.ReadAll(reader)
	must(t, err)
	return text
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
