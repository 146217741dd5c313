package support_test

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"grind/scenarios/config"
	"grind/serve"
	"grind/serve/servetest"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/support"
	"grind/sim/support/supporttest"
	"grind/sim/workload"
)

// TestEveryCellRunsOrIsRefused leaves to the package integration the cells that run on a database server.
func TestEveryCellRunsOrIsRefused(t *testing.T) {
	for _, heading := range support.Stores() {
		t.Run(support.Heading(heading), func(t *testing.T) {
			t.Parallel()
			column := supporttest.Column{Heading: heading, Reach: reach(heading)}
			if drivers.Of(heading).IsDatabaseServer() {
				column.Only = func(config.Feature) bool { return false }
			}
			supporttest.Walk(t, column)
		})
	}
}

func reach(heading store.Address) func(*testing.T, workload.Domain) store.Address {
	return func(t *testing.T, domain workload.Domain) store.Address {
		switch {
		case !heading.IsURL():
			return heading
		case !heading.IsService():
			return store.Address(heading.Scheme() + "://" + listenInVain(t))
		case domain.Defines != nil:
			return store.Address(startWallets(t))
		}
		url, _ := servetest.Start(t, serve.Options{Store: store.Memory, Simulation: true})
		return store.Address(url)
	}
}

// listenInVain returns an address to which nothing may connect, since a refusal must come first.
func listenInVain(t *testing.T) string {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("grind connected before it refused") }
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// startWallets returns the URL of a service that keeps each player's entries by their ids.
func startWallets(t *testing.T) string {
	type entry struct {
		ID       string `json:"id"`
		Currency string `json:"currency"`
		Amount   int64  `json:"amount"`
	}
	var mu sync.Mutex
	wallets := map[string][]entry{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var posted entry
		isPosted := json.NewDecoder(r.Body).Decode(&posted) == nil
		mu.Lock()
		defer mu.Unlock()
		wallet := wallets[r.URL.Path]
		if !isPosted {
			_ = json.NewEncoder(w).Encode(append([]entry{}, wallet...)) // a fault may have cut the connection
		} else if !slices.Contains(wallet, posted) {
			wallets[r.URL.Path] = append(wallet, posted)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}
