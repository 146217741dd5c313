package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// Every secret has this mark in it, which no escaping changes.
const secretMark = "Zq7x"

const scenarioWithSecrets = `
traffic: {players: 4, weeks: 1, per_week: 5, fields: {kind: {one_of: [gold]}, amount: {int: [1, 9]}}}
expect: {latest: kind, by: [amount]}
measure: {duration: 50ms, rate: 200}
variants:
  - name: echo
    store: %s
    headers: {Authorization: "Bearer ${TOKEN}", X-Mine: Zq7x-header, X-Short: Zq7x}
    write: [{post: "/?api_key=Zq7x%%2Fquery", json: {password: "Zq7x<body>", amount: ":amount"}}]
    read: [{get: "/{player}?token=Zq7x-read"}]
`

// echoOf is all the secrets of a request, in several encodings.
func echoOf(r *http.Request) string {
	var body struct{ Password string }
	_ = json.NewDecoder(r.Body).Decode(&body) // a read has none
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	return strings.Join([]string{
		token, url.QueryEscape(token), html.EscapeString(token),
		base64.StdEncoding.EncodeToString([]byte("ann:" + token)),
		r.Header.Get("X-Mine"), r.URL.Query().Get("api_key"), r.URL.Query().Get("token"), body.Password,
	}, " ")
}

func TestNoOutputHasASecretThatAServiceRepeats(t *testing.T) {
	token := "/" + secretMark + `<&>"+/` + secretMark
	inBase64 := base64.StdEncoding.EncodeToString([]byte("ann:" + token))[8:16]
	var requests atomic.Int64
	for name, answer := range map[string]func(http.ResponseWriter, *http.Request){
		"refuses all": func(w http.ResponseWriter, r *http.Request) {
			text, _ := json.Marshal(map[string]string{"error": echoOf(r)})
			http.Error(w, strings.ReplaceAll(string(text), "/", `\/`), http.StatusForbidden)
		},
		"fails later": func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet && requests.Add(1) > 8 {
				http.Error(w, echoOf(r), http.StatusBadRequest)
				return
			}
			_, _ = io.WriteString(w, "[]")
		},
		"is not JSON": func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, echoOf(r)) },
		"has it as a value": func(w http.ResponseWriter, r *http.Request) {
			_ = json.NewEncoder(w).Encode([]map[string]string{{"kind": echoOf(r), "amount": "1"}})
		},
		"has it as a group": func(w http.ResponseWriter, r *http.Request) {
			_ = json.NewEncoder(w).Encode([]map[string]string{{"kind": "gold", "amount": echoOf(r)}})
		},
		"has no rows": func(w http.ResponseWriter, r *http.Request) {
			_ = json.NewEncoder(w).Encode(map[string]string{"seen": echoOf(r)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			service := httptest.NewServer(http.HandlerFunc(answer))
			defer service.Close()
			text := fmt.Sprintf(scenarioWithSecrets, service.URL)
			switch name {
			case "has it as a group":
				text = strings.NewReplacer("{latest: kind, by: [amount]}", "{count: true, by: [kind]}", `-read"`,
					`-read", columns: {kind: amount}`).Replace(text)
			case "has no rows":
				text = strings.Replace(text, `-read"`, `-read", rows: /rows`, 1)
			}
			all := everyOutput(t, text, "TOKEN="+token)
			for _, leak := range []string{secretMark, inBase64} {
				if at := strings.Index(all, leak); at >= 0 {
					t.Errorf("a secret is in %s", all[max(at-200, 0):min(at+50, len(all))])
				}
			}
			if !strings.Contains(all, "${TOKEN}") {
				t.Errorf("nothing was hidden in %s", all)
			}
		})
	}
}

// everyOutput joins all that grind prints and saves for a scenario.
func everyOutput(t *testing.T, scenario, variable string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "s.yaml"), []byte(scenario), 0o600); err != nil {
		t.Fatal(err)
	}
	var all bytes.Buffer
	for _, args := range []string{
		"run s.yaml --out out", "check s.yaml", "run s.yaml --workers 2 --worker-image grind --dry-run",
		"report out --format markdown", "report out --format junit", "report out --format csv",
	} {
		command := exec.CommandContext(t.Context(), "grind", strings.Fields(args)...)
		command.Dir = dir
		command.Env = append(os.Environ(), variable)
		output, _ := command.CombinedOutput() // most of these services make it fail
		all.Write(output)
	}
	for _, name := range []string{"result.json", "report.html"} {
		saved, _ := os.ReadFile(filepath.Join(dir, "out", name)) // a run that is refused saves none
		all.Write(saved)
	}
	return all.String()
}
