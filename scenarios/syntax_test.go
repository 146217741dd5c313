package scenarios_test

import (
	"strings"
	"testing"

	"grind/scenarios"
)

func TestANumberIsNeverReadAsAnother(t *testing.T) {
	const scenario = `traffic: {fields: {a: FIELD}}
expect: {count: true}
variants: [{name: s, store: "http://127.0.0.1:1", write: [{post: /, json: {zip: VALUE}}], read: [{get: /}]}]`
	for _, c := range []struct{ field, value, want string }{
		{"{one_of: [1, 010]}", "1", "s.yaml:1: traffic.fields.a.one_of: a number that begins with 0 is octal"},
		{"{float: [1, 010]}", "1", "s.yaml:1: traffic.fields.a.float.1: a number that begins with 0"},
		{"{int: [1, 010]}", "01234", "s.yaml:3: variants.0.write: a number that begins with 0"},
		{"{int: [1, 010]}", "12345678901234567890123", "more digits than can be kept"},
		{"{one_of: [007, 09, 0, '010']}", "['01234', 9007199254740993, 10000000000000000000000, -5]", ""},
	} {
		_, err := loadText(t, strings.NewReplacer("FIELD", c.field, "VALUE", c.value).Replace(scenario),
			scenarios.Overrides{})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s and %s: got %v, want %q", c.field, c.value, err, c.want)
		}
	}
}

func TestAFaultThatCannotBeSeenIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"traffic:\n\tplayers: 5\n":                  "indent with spaces",
		"traffic:\n  players:\u00A05\n  weeks: 2\n": "line 2 has a no-break space",
		"```yaml\nseed: 1\n```\n":                   "Markdown fence",
	} {
		if _, err := loadText(t, text, scenarios.Overrides{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
