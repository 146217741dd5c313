package scenarios_test

import (
	"strings"
	"testing"

	"grind/scenarios"
)

func TestAFaultInAScenarioQuotesNoCredential(t *testing.T) {
	for _, typed := range []string{
		`headers: {Authorization: "Bearer hunter2}`,
		"headers:\n      Authorization: Bearer: hunter2",
		"headers:\n      X-Mine: @hunter2",
		"headers:\n      X-Mine: *hunter2",
		"headers:\n      X-Mine: 'a'\n        hunter2",
		"headers: {Authorization Bearer hunter2}",
		"headers: {X-Mine:hunter2}",
		"headers: {Cookie: a, hunter2}",
		"headers: {'X-Mine: hunter2': a}",
		"headers: 'X-Mine: hunter2'",
		"Authorization Bearer hunter2: a",
		"write: [{post: /, json: {password: hunter2}]",
	} {
		_, err := loadText(t, "variants:\n  - store: http://127.0.0.1:1\n    "+typed+"\n", scenarios.Overrides{})
		if err == nil || !strings.Contains(err.Error(), "s.yaml:") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", typed, err)
		}
	}
}
