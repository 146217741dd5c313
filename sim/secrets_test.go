package sim_test

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAWorkerGetsTheCredentialsThatAResultHides(t *testing.T) {
	s, err := own(t, "http://127.0.0.1:1",
		"store: URL", "store: http://127.0.0.1:1\n    settle: 2s\n    headers: {X-Signature: typed-1}",
		"post: /, json: {", "post: '/?token=typed-2', json: {pin: 123456, password: typed-3, ")
	must(t, err)
	t.Setenv("GRIND_SECRET_TOKEN", "not-to-be-sent")
	sent, carrier := asSent(t, s)
	want, _ := json.Marshal(s.Variants[0].Spec)
	if got, _ := json.Marshal(sent.Variants[0].Spec); string(got) != string(want) ||
		strings.Count(string(got), "typed-") != 3 {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	saved, _ := json.Marshal(sent)
	if strings.Contains(string(saved), "typed-") || strings.Contains(string(saved), "123456") ||
		strings.Contains(carrier, "not-to-be-sent") {
		t.Error(string(saved), carrier)
	}
}
