package sim_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"grind/scenarios"
	"grind/sim"
)

// rolling is a service that notes the simulated time of each request.
type rolling struct {
	mu      sync.Mutex
	players map[string]*rollingPlayer
	// timedAt has the hour of each player who was read twice at one moment, as only timing does.
	timedAt    map[string]int
	jobs       int
	outOfOrder []string
}

type rollingPlayer struct {
	total        int
	latest, read time.Time
}

func (s *rolling) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := r.FormValue("player")
	if s.players[name] == nil {
		s.players[name] = &rollingPlayer{}
	}
	p := s.players[name]
	now, _ := time.Parse(time.RFC3339, r.FormValue("now"))
	if now.Before(p.latest) {
		s.outOfOrder = append(s.outOfOrder, r.URL.String())
	}
	switch r.URL.Path {
	case "/read":
		if now.Equal(p.read) {
			s.timedAt[name] = now.Hour()
		}
		p.read = now
		_ = json.NewEncoder(w).Encode(map[string]int{"amount": p.total})
		return
	case "/job":
		s.jobs++
	}
	amount, _ := strconv.Atoi(r.FormValue("amount"))
	p.total, p.latest = p.total+amount, now
}

func runRolling(t *testing.T, measure string) *rolling {
	service := &rolling{players: map[string]*rollingPlayer{}, timedAt: map[string]int{}}
	server := httptest.NewServer(service)
	defer server.Close()
	path := filepath.Join(t.TempDir(), "own.yaml")
	must(t, os.WriteFile(path, []byte(`
traffic: {players: 150, weeks: 2, per_week: 30, fields: {amount: {int: [1, 9]}}}
expect: {sum: amount}
measure: `+measure+`
variants:
  - {name: rolled, store: "`+server.URL+
		`", read: [{get: "/read?player={player}&now={now}"}], job: [{post: "/job?player={player}&now={now}"}],
     write: [{post: "/write?player={player}&now={now}&amount={amount}"}]}`), 0o600))
	s, err := scenarios.Load(path, scenarios.Overrides{})
	must(t, err)
	r, err := sim.Run(t.Context(), s, sim.Options{Scratch: scratch(t)})
	must(t, err)
	if v := r.Variants[0]; v.Audit.PlayersWrong > 0 || v.Write.Count == 0 || len(service.outOfOrder) > 0 {
		t.Errorf("%d players are wrong after %d timed writes, and these came too late: %q", v.Audit.PlayersWrong,
			v.Write.Count, service.outOfOrder)
	}
	return service
}

func TestADesignWithAJobIsTimedAllThroughItsPeriod(t *testing.T) {
	busy := runRolling(t, "{ages: [1], duration: 200ms, rate: 1500, reads_per_write: 6}")
	quiet := runRolling(t, "{ages: [], duration: 100ms, rate: 100}")
	var byHour [24]int
	for _, hour := range busy.timedAt {
		byHour[hour]++
	}
	if len(busy.timedAt) < 20 || slices.Max(byHour[:]) > len(busy.timedAt)/2 {
		t.Errorf("the players timed at each hour are %v", byHour)
	}
	if busy.jobs != quiet.jobs {
		t.Errorf("timing changed the job's visits from %d to %d", quiet.jobs, busy.jobs)
	}
}
