package result_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"grind/input"
	"grind/reports/result"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// whole is a result of this release, with every part that the gate reads, and only the keys that are never left out.
func whole() *result.Result {
	age := result.Age{Weeks: 1, Load: &result.Load{}, Storage: &result.Storage{}, Examined: &result.Examined{}}
	age.Read.Latency = &result.Latency{}
	return &result.Result{Format: result.Format, Scenario: []byte("{}"), Variants: []result.Variant{{
		Name: "mine", Age: age, Ages: []result.Age{age}, Job: &result.Job{}, Check: &result.Check{},
		Cost: &result.Cost{Examined: &result.ExaminedCost{}}, Audit: result.Audit{OwnAudit: &result.OwnAudit{}},
	}}}
}

// eachKey visits every key of a decoded document, at any depth.
func eachKey(path string, value any, visit func(path string, object map[string]any, key string)) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			visit(path+key, value, key)
			eachKey(path+key+".", value[key], visit)
		}
	case []any:
		for i, item := range value {
			eachKey(fmt.Sprint(path, i, "."), item, visit)
		}
	}
}

func openDocument(t *testing.T, document any) error {
	text, err := json.Marshal(document)
	must(t, err)
	path := filepath.Join(t.TempDir(), result.File)
	must(t, os.WriteFile(path, text, 0o600))
	_, err = result.Open(path)
	return err
}

func TestAResultThatLacksAnyKeyIsRefused(t *testing.T) {
	text, err := json.Marshal(whole())
	must(t, err)
	var document any
	must(t, json.Unmarshal(text, &document))
	must(t, openDocument(t, document))

	eachKey("", document, func(path string, object map[string]any, key string) {
		value := object[key]
		delete(object, key)
		if err := openDocument(t, document); !input.IsBad(err) {
			t.Errorf("without %s: %v", path, err)
		}
		if _, isNumber := value.(float64); isNumber {
			object[key] = nil
			if err := openDocument(t, document); !input.IsBad(err) {
				t.Errorf("with null for %s: %v", path, err)
			}
		}
		object[key] = value
	})
}

func TestAResultOfAnEarlierReleaseNeedsTheKeysThatItHad(t *testing.T) {
	text, err := os.ReadFile("../testdata/0.2.0-memory.json")
	must(t, err)
	var document map[string]any
	must(t, json.Unmarshal(text, &document))
	must(t, openDocument(t, document))

	audit := document["variants"].([]any)[1].(map[string]any)["audit"].(map[string]any)
	delete(audit, "players_wrong")
	if err := openDocument(t, document); !input.IsBad(err) ||
		!strings.Contains(err.Error(), "is damaged: it lacks variants.1.audit.players_wrong") {
		t.Error(err)
	}
}
