package gate_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// wallet is a service with a balance for each player. The first part of a path names the way in which it behaves.
type wallet struct {
	mu       sync.Mutex
	deposits map[string]map[string]int // by player and event
	balances map[string]int
	refused  map[string]bool
	// timingFirstAge is set while grind times the youngest accounts.
	timingFirstAge atomic.Bool
}

type deposit struct {
	ID, Player string
	Amount     int
}

func startWallet(t testing.TB) (*wallet, string) {
	w := &wallet{deposits: map[string]map[string]int{}, balances: map[string]int{}, refused: map[string]bool{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /{way}", w.write)
	routes.HandleFunc("GET /{way}/{player}", w.read)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return w, server.URL
}

// Write follows a run's progress.
func (w *wallet) Write(line []byte) (int, error) {
	if strings.HasPrefix(string(line), "Loading to week 1: done") {
		w.timingFirstAge.Store(true)
	} else if strings.HasPrefix(string(line), "Timing at week 1: done") {
		w.timingFirstAge.Store(false)
	}
	return len(line), nil
}

func (w *wallet) write(out http.ResponseWriter, request *http.Request) {
	var d deposit
	if err := json.NewDecoder(request.Body).Decode(&d); err != nil {
		http.Error(out, err.Error(), http.StatusBadRequest)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.deposits[d.Player] == nil {
		w.deposits[d.Player] = map[string]int{}
	}
	earlier, isRepeat := w.deposits[d.Player][d.ID]
	switch request.PathValue("way") {
	case "failing-writes":
		if w.timingFirstAge.Load() && !w.refused[d.ID] {
			w.refused[d.ID] = true
			http.Error(out, "busy", http.StatusInternalServerError)
			return
		}
	case "flaky":
		if d.Amount%10 == 0 && !w.refused[d.ID] {
			w.refused[d.ID] = true
			http.Error(out, "busy", http.StatusServiceUnavailable)
			return
		}
	case "counts-repeats":
		d.Amount += earlier
	case "keeps-nine-tenths":
		d.Amount = d.Amount * 9 / 10
	case "keeps-seven-tenths":
		d.Amount = d.Amount * 7 / 10
	case "racy": // it reads the balance, and writes it back a moment later
		if !isRepeat {
			w.deposits[d.Player][d.ID] = 0
			balance := w.balances[d.Player]
			w.mu.Unlock()
			time.Sleep(50 * time.Microsecond)
			w.mu.Lock()
			w.balances[d.Player] = balance + d.Amount
		}
		return
	}
	w.deposits[d.Player][d.ID] = d.Amount
}

func (w *wallet) read(out http.ResponseWriter, request *http.Request) {
	player := request.PathValue("player")
	w.mu.Lock()
	total := w.balances[player]
	amounts := slices.Collect(maps.Values(w.deposits[player]))
	w.mu.Unlock()
	for _, amount := range amounts {
		total += amount
	}
	rows := []string{fmt.Sprintf(`{"amount": %d}`, total)}
	switch request.PathValue("way") {
	case "failing-reads":
		if w.timingFirstAge.Load() {
			http.Error(out, "broken", http.StatusInternalServerError)
			return
		}
	case "wrong-under-load":
		if w.timingFirstAge.Load() && total%4 == 0 {
			rows[0] = `{"amount": 1}`
		}
	case "slow":
		time.Sleep(time.Millisecond)
	case "padded":
		rows[0] = fmt.Sprintf(`{"amount": %d, "debug": "%0500d"}`, total, 0)
	case "every-row":
		rows = nil
		for _, amount := range amounts {
			rows = append(rows, fmt.Sprintf(`{"amount": %d}`, amount))
		}
	}
	_, _ = fmt.Fprintf(out, "[%s]", strings.Join(rows, ","))
}

// walletSteps is a variant that uses the service in one way.
func walletSteps(way string) string {
	return fmt.Sprintf(`write: [{post: /%s, json: {id: ":event_id", player: ":player", amount: ":amount"}}], `+
		`read: [{get: "/%[1]s/{player}"}]`, way)
}

func walletScenario(url string) string {
	return `
store: ` + url + `
traffic: {players: 30, weeks: 2, per_week: 12, fields: {amount: {int: [10, 200]}}, delivery: {late: 2%, duplicates: 3%}}
expect: {sum: amount}
measure: {ages: [1], rate: 800, duration: 50ms}`
}
