package sim_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"grind/reports"
	"grind/scenarios"
	"grind/serve"
	"grind/serve/servetest"
	"grind/sim"
	"grind/sim/progress/progresstest"
	"grind/units"
)

// unreliable stands in front of a service, and fails every so many requests in one of several ways.
type unreliable struct {
	service http.Handler
	every   int64

	requests, failures atomic.Int64
}

func inFrontOf(t *testing.T, address string, every int64) (*unreliable, string) {
	target, err := url.Parse(address)
	must(t, err)
	front := &unreliable{service: httputil.NewSingleHostReverseProxy(target), every: every}
	server := httptest.NewServer(front)
	t.Cleanup(server.Close)
	return front, server.URL
}

func (u *unreliable) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if u.requests.Add(1)%u.every != 0 {
		u.service.ServeHTTP(w, r)
		return
	}
	switch u.failures.Add(1) % 4 {
	case 0:
		http.Error(w, "restarting", http.StatusServiceUnavailable)
	case 1:
		http.Error(w, "slow down", http.StatusTooManyRequests)
	case 2: // the request is lost
		panic(http.ErrAbortHandler)
	case 3: // its reply is
		u.service.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}
}

// strictWallet answers 409 to an id that it has seen.
type strictWallet struct {
	mu      sync.Mutex
	seen    map[string]bool
	players map[string][]entry
}

func (s *strictWallet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var e entry
	_ = json.NewDecoder(r.Body).Decode(&e)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.Method == http.MethodGet:
		_ = json.NewEncoder(w).Encode(map[string]any{"rows": append([]entry{}, s.players[r.FormValue("player")]...)})
	case s.seen[e.ID]:
		w.WriteHeader(http.StatusConflict)
	default:
		s.seen[e.ID] = true
		s.players[e.Player] = append(s.players[e.Player], e)
	}
}

func TestPassingFailuresAreRedeliveredAndEachIsInTheResult(t *testing.T) {
	for _, workers := range []int{1, 2} {
		wallet := httptest.NewServer(&strictWallet{seen: map[string]bool{}, players: map[string][]entry{}})
		defer wallet.Close()
		front, address := inFrontOf(t, wallet.URL, 23)
		s, err := own(t, address, "weeks: 6", "weeks: 2", "duplicates: 1%", "duplicates: 10%")
		must(t, err)
		r, _ := onWorkers(t, s, workers)
		v := r.Variants[0]
		counted := v.Loaded.Retries
		for _, a := range v.Ages {
			counted += a.Failed()
		}
		// What is not counted is failed reads of the warm-up, which are not sent again, and second failures of a timed
		// write.
		if failures := front.failures.Load(); v.Audit.PlayersWrong > 0 || v.Loaded.Entries != r.Traffic.Entries ||
			counted > failures || counted < failures-int64(10*workers) {
			t.Errorf("%d of %d failures are in the result, and %d players are wrong", counted, failures,
				v.Audit.PlayersWrong)
		}
		if !strings.Contains(strings.Join(reports.Warnings(r), "\n"), "retries while nothing was being timed") {
			t.Error(reports.Warnings(r))
		}
	}
}

func TestEveryDomainOutlastsPassingFailuresOfAService(t *testing.T) {
	for _, name := range []string{"xp-rollups", "leaderboards", "profiles"} {
		service, _ := servetest.Start(t, serve.Options{Simulation: true})
		_, address := inFrontOf(t, service, 37)
		s, err := scenarios.Load(name, scenarios.Overrides{
			Store: address, Players: new(units.Count(12)), Weeks: new(units.Count(1)),
			Duration: new(50 * units.Millisecond),
		})
		must(t, err)
		r, err := sim.Run(t.Context(), s, sim.Options{})
		must(t, err)
		if v := r.Variants[0]; v.Audit.PlayersWrong > 0 || v.Loaded.Retries == 0 {
			t.Errorf("%s: %d players are wrong after %d retries", name, v.Audit.PlayersWrong, v.Loaded.Retries)
		}
	}
}

func TestAConflictAcknowledgesWhicheverCopyOfAnEventComesSecond(t *testing.T) {
	wallet := httptest.NewServer(&strictWallet{seen: map[string]bool{}, players: map[string][]entry{}})
	defer wallet.Close()
	events := "player,event_id,occurred_at,kind,amount\n"
	for _, id := range strings.Split("abcdefghijklmnopqrstuvwxyz", "") {
		events += strings.Repeat("p"+id+","+id+",2026-01-05T10:00:00Z,gold,5\n", 6)
	}
	path := filepath.Join(t.TempDir(), "events.csv")
	must(t, os.WriteFile(path, []byte(events), 0o600))
	_, r := runOwn(t, wallet.URL, "\ntraffic:", "\nevents: "+path+"\ntraffic:", "{int: [1, 100000]}", "{type: int}")
	if v := r.Variants[0]; v.Audit.PlayersWrong > 0 || v.Audit.PlayersChecked != 26 ||
		v.Write.Errors+v.Loaded.Retries > 0 {
		t.Errorf("%+v, %+v", v.Audit, v.Loaded)
	}
}

func TestAnInterruptEndsRequestsThatAServiceNeverAnswers(t *testing.T) {
	for _, step := range []string{"Trying the statements", "Loading to week", "Timing at week"} {
		var hangs atomic.Bool
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		wallet := &strictWallet{seen: map[string]bool{}, players: map[string][]entry{}}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !hangs.Load() {
				wallet.ServeHTTP(w, r)
				return
			}
			interrupt()
			<-t.Context().Done()
		}))
		t.Cleanup(server.Close)
		s, err := own(t, server.URL, "weeks: 6", "weeks: 2")
		must(t, err)
		began := time.Now()
		r, _ := sim.Run(ctx, s, sim.Options{Progress: progresstest.After(step, func() { hangs.Store(true) })})
		if took := time.Since(began); r == nil || !r.Partial || took > 25*time.Second { // a request's own limit is 30 s
			t.Errorf("after %s, the run took %s to end", step, took)
		}
	}
}
