package customsim_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"grind/reports/result"
	"grind/scenarios"
	"grind/sim"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wallet is a user's service. It has both a safe and an unsafe way to write, and to roll entries up into a total.
type wallet struct {
	mu       sync.Mutex
	accounts map[string]*account
	// intercept may answer a request itself.
	intercept func(w http.ResponseWriter, r *http.Request) (isAnswered bool)
}

type account struct {
	entries []message
	seen    map[string]bool
	// total is that of the first rolled entries.
	total  int64
	rolled int
}

type message struct {
	ID     string
	Amount int64
	UpTo   int
	At     time.Time
}

func sum(entries []message) (total int64) {
	for _, e := range entries {
		total += e.Amount
	}
	return total
}

func (s *wallet) start(t *testing.T) (url string) {
	s.accounts = map[string]*account{}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return server.URL
}

func (s *wallet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.intercept != nil && s.intercept(w, r) {
		return
	}
	var m message
	if r.Method == http.MethodPost && json.NewDecoder(r.Body).Decode(&m) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	if r.URL.Path == "/add" { // which leaves time for a fault to come between the steps of a job
		defer time.Sleep(5 * time.Millisecond)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	player := r.URL.Query().Get("player")
	if s.accounts[player] == nil {
		s.accounts[player] = &account{seen: map[string]bool{}}
	}
	s.accounts[player].serve(w, r, m)
}

func (a *account) serve(w http.ResponseWriter, r *http.Request, m message) {
	answer := json.NewEncoder(w)
	switch r.URL.Path {
	case "/once":
		if a.seen[m.ID] {
			w.WriteHeader(http.StatusConflict)
			return
		}
		a.seen[m.ID] = true
		a.entries = append(a.entries, m)
	case "/always":
		a.entries = append(a.entries, m)
	case "/pending":
		_ = answer.Encode(map[string]int64{"amount": sum(a.entries[a.rolled:]), "upto": int64(len(a.entries))})
	case "/add":
		a.total += m.Amount
	case "/mark":
		a.rolled = max(a.rolled, m.UpTo)
	case "/roll":
		a.rolled = max(a.rolled, m.UpTo)
		a.total = sum(a.entries[:a.rolled])
	case "/total":
		_ = answer.Encode(map[string]int64{"amount": a.total})
	case "/balance":
		_ = answer.Encode(map[string]int64{"amount": a.total + sum(a.entries[a.rolled:])})
	case "/recent":
		since, _ := time.Parse(time.RFC3339, r.URL.Query().Get("since"))
		var recent int64
		for _, e := range a.entries {
			if e.At.After(since) {
				recent += e.Amount
			}
		}
		_ = answer.Encode(map[string]int64{"amount": recent})
	}
}

// The parts of a design.
const (
	body        = `json: {id: ":event_id", amount: ":amount", at: ":now"}`
	writeOnce   = `write: [{post: "/once?player={player}", ` + body + `}]`
	writeAlways = `write: [{post: "/always?player={player}", ` + body + `}]`
	readBalance = `read: [{get: "/balance?player={player}"}]`
	readTotal   = `read: [{get: "/total?player={player}"}]`
	readRecent  = `read: [{get: "/recent?player={player}&since={since}"}]`
	pending     = `{as: fresh, get: "/pending?player={player}"}`
	safeJob     = `job: [` + pending + `, {post: "/roll?player={player}", json: {upto: ":fresh.upto"}}]`
	unsafeJob   = `job: [` + pending + `, {post: "/add?player={player}", json: {amount: ":fresh.amount"}}, ` +
		`{post: "/mark?player={player}", json: {upto: ":fresh.upto"}}]`
)

// variant returns a line of a scenario's variants.
func variant(name string, parts ...string) string {
	return "\n  - {name: " + name + ", " + strings.Join(parts, ", ") + "}"
}

func load(t *testing.T, url, text string) *scenarios.Scenario {
	t.Helper()
	path := filepath.Join(t.TempDir(), "wallet.yaml")
	must(t, os.WriteFile(path, []byte("store: "+url+"\n"+text), 0o600))
	s, err := scenarios.Load(path, scenarios.Overrides{})
	must(t, err)
	return s
}

func run(t *testing.T, url, text string) *result.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), load(t, url, text), sim.Options{Scratch: t.TempDir()})
	must(t, err)
	return r
}
