package custom

import (
	"encoding/json"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestWhatIsShownOfAHeader(t *testing.T) {
	for header, want := range map[string]string{
		"Authorization: Bearer s3cr3t":             "Bearer ${GRIND_SECRET_AUTHORIZATION}",
		"Authorization: Basic czNjcg==":            "Basic ${GRIND_SECRET_AUTHORIZATION}",
		"Authorization: Bearer ${TOKEN}":           "Bearer ${TOKEN}",
		"Authorization: Bearer {player}":           "Bearer {player}",
		"Cookie: id=s3cr3t; user={player}":         "${GRIND_SECRET_COOKIE}; user={player}",
		"Cookie: id=${SESSION}; user={player}":     "id=${SESSION}; user={player}",
		"X-Signature: t={now},v1=s3cr3t":           "t={now},${GRIND_SECRET_X_SIGNATURE}",
		"X-Anything: s3cr3t{player}":               "${GRIND_SECRET_X_ANYTHING}{player}",
		"X-Anything: 7":                            "${GRIND_SECRET_X_ANYTHING}",
		"Idempotency-Key: evt-{event_id}":          "evt-{event_id}",
		"ACCEPT: application/json; charset=\"u8\"": "application/json; charset=\"u8\"",
	} {
		name, value, _ := strings.Cut(header, ": ")
		saved := Spec{Headers: Headers{name: value}}.WithoutSecrets()
		if got := saved.Headers[name]; got != want || saved.WithoutSecrets().Headers[name] != want {
			t.Errorf("%s became %s", header, got)
		}
	}
}

func TestWhatIsSavedOfAStep(t *testing.T) {
	const unchanged = ""
	for step, want := range map[string]string{
		`{"get":"/a?api_key=s3cr3t\u0026p={player}"}`: "" +
			`{"get":"/a?api_key=${GRIND_SECRET_API_KEY}\u0026p={player}"}`,
		`{"get":"/a?p=1;access%5Ftoken=s3cr3t"}`: "" +
			`{"get":"/a?p=1;access%5Ftoken=${GRIND_SECRET_ACCESS_TOKEN}"}`,
		`{"post":"/","json":{"user":{"Password":"s3cr3t"}}}`: "" +
			`{"post":"/","json":{"user":{"Password":"${GRIND_SECRET_PASSWORD}"}}}`,
		`{"post":"/","json":{"pin":1234,"auth":[{"v":"s3cr3t"}]}}`: "" +
			`{"post":"/","json":{"pin":"${GRIND_SECRET_PIN}","auth":[{"v":"${GRIND_SECRET_AUTH}"}]}}`,
		`{"post":"/","json":{"hook":"https://a:s3cr3t@b/"}}`: "" +
			`{"post":"/","json":{"hook":"https://a:${GRIND_SECRET_PASSWORD}@b/"}}`,
		`{"post":"/?token=${T}","json":{"sessionId":":event_id"}}`: unchanged,
		`{"get":"/?monkey=1","columns":{"tokens":"Tokens"}}`:       unchanged,
		`{"find":"a","sort":{"key":-1},"projection":{"token":1}}`:  unchanged,
		`{"createIndexes":"a","indexes":[{"key":{"p":"hashed"}}]}`: unchanged,
	} {
		spec := Spec{Write: &Node{}}
		if err := yaml.Unmarshal([]byte(step), spec.Write); err != nil {
			t.Fatal(err)
		}
		if want == unchanged {
			want = step
		}
		if got, _ := json.Marshal(spec.WithoutSecrets().Write); string(got) != want {
			t.Errorf("%s became %s", step, got)
		}
		if original, _ := json.Marshal(spec.Write); string(original) != step {
			t.Errorf("what is sent became %s", original)
		}
	}
}
