package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// The examples' own grind commands are run as each CI system runs them: in order, until one fails.
func TestTheCIExamples(t *testing.T) {
	for file, writes := range map[string]string{"github.yaml": "summary", "gitlab.yaml": "gate.xml"} {
		var pipeline struct {
			Jobs  map[string]struct{ Steps []struct{ Run string } }
			Grind struct{ Script []string }
		}
		text, _ := os.ReadFile("../../docs/examples/ci/" + file)
		if err := yaml.Unmarshal(text, &pipeline); err != nil {
			t.Fatal(err)
		}
		commands := pipeline.Grind.Script
		for _, step := range pipeline.Jobs["gate"].Steps {
			commands = append(commands, step.Run)
		}
		commands = slices.DeleteFunc(commands, func(c string) bool { return !strings.HasPrefix(c, "grind ") })
		for design, want := range map[string]int{"rollup-safe": 0, "ledger": 99} {
			dir := t.TempDir()
			shell := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", `
echo '{store: memory, traffic: {players: 20}, variants: [{name: mine, design: rollup-safe}],
  thresholds: [cost.total <= baseline * 999]}' > scenario.yaml
grind run scenario.yaml --out first || cp first/result.json baseline.json
echo '{store: memory, traffic: {players: 20}, variants: [{name: mine, design: `+design+
				`}], thresholds: [cost.total <= baseline * 999]}' > scenario.yaml
`+strings.Join(commands, "\n"))
			shell.Dir = dir
			shell.Env = append(os.Environ(), "GITHUB_STEP_SUMMARY=summary")
			said, err := shell.CombinedOutput()
			written, _ := os.ReadFile(filepath.Join(dir, writes))
			if exitCode(err) != want || !strings.Contains(string(written), "cost.total") {
				t.Errorf("%s with %s: %v\n%s\n%s", file, design, err, said, written)
			}
		}
	}
}
