// Command wallet-service is a small service to try grind on. It keeps balances in memory, and counts each id once.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

type balance struct {
	Currency string `json:"currency"`
	Amount   int64  `json:"amount"`
}

type wallets struct {
	mu       sync.Mutex
	seen     map[string]bool
	balances map[string]map[string]int64
	careless bool
}

func (s *wallets) add(w http.ResponseWriter, r *http.Request) {
	var entry struct {
		ID string `json:"id"`
		balance
	}
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<16)).Decode(&entry); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	player := r.PathValue("player")
	if s.balances[player] == nil {
		s.balances[player] = map[string]int64{}
	}
	if !s.seen[entry.ID] || s.careless {
		s.seen[entry.ID] = true
		s.balances[player][entry.Currency] += entry.Amount
	}
	w.WriteHeader(http.StatusNoContent)
}

func (s *wallets) show(w http.ResponseWriter, r *http.Request) {
	var answer struct {
		Balances []balance `json:"balances"`
	}
	s.mu.Lock()
	for currency, amount := range s.balances[r.PathValue("player")] {
		answer.Balances = append(answer.Balances, balance{currency, amount})
	}
	s.mu.Unlock()
	_ = json.NewEncoder(w).Encode(answer) // whoever has hung up needs no answer
}

func main() {
	s := &wallets{seen: map[string]bool{}, balances: map[string]map[string]int64{}}
	address := flag.String("listen", "127.0.0.1:8080", "where to serve")
	flag.BoolVar(&s.careless, "careless", false, "count a redelivery again")
	flag.Parse()
	mux := http.NewServeMux()
	mux.HandleFunc("POST /wallet/{player}", s.add)
	mux.HandleFunc("GET /wallet/{player}", s.show)

	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("serving at http://%s", listener.Addr())
	token := os.Getenv("TOKEN")
	server := http.Server{ReadHeaderTimeout: 5 * time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if token != "" && r.Header.Get("Authorization") != "Bearer "+token {
				http.Error(w, "wrong token", http.StatusUnauthorized)
				return
			}
			mux.ServeHTTP(w, r)
		})}
	log.Fatal(server.Serve(listener))
}
