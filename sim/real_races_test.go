package sim_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"grind/reports/result"
	"grind/serve"
	"grind/serve/servetest"
	"grind/service/store"
)

// playRacingXP runs a design behind a service, with many races. In front of it, a grant is acknowledged and dropped if
// loses says so, given whether another of its player has come at the same moment.
func playRacingXP(t *testing.T, design string, loses func(hasRaced bool) bool) (*result.Result, result.Variant) {
	address, _ := servetest.Start(t, serve.Options{Store: store.Memory, Simulation: true, Designs: []string{design}})
	target, err := url.Parse(address)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var moments sync.Map
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			_, hasRaced := moments.LoadOrStore(r.URL.Path+r.Header.Get("Grind-Now"), true)
			if loses(hasRaced) {
				w.WriteHeader(http.StatusNoContent)
				return
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	s := builtin(t, "xp-rollups", front.URL, 12, 1)
	s.Traffic.Races = 0.3
	s.Traffic.PerWeek = 10
	s.Traffic.Delivery.Duplicates = 0
	s.Thresholds = []string{"audit.players_checked > 0"}
	r, _ := run(t, s)
	return r, r.Variants[0]
}

func TestARealRaceIsBlamedOnlyForWhatItCanLose(t *testing.T) {
	racers := func(hasRaced bool) bool { return hasRaced }
	all := func(bool) bool { return true }
	for _, c := range []struct {
		design string
		loses  func(bool) bool
		want   result.Cause
	}{
		{"write-through", racers, result.Race},
		{"write-through", all, result.StoreFault}, // more is missing than has raced
		{"ledger", racers, result.StoreFault},     // no race can harm it
	} {
		r, v := playRacingXP(t, c.design, c.loses)
		if !slices.Equal(causes(v), []result.Cause{c.want}) {
			t.Errorf("%s: want %s, and got %+v", c.design, c.want, v.Audit.Examples)
		}
		if notes := strings.Join(r.Notes, " "); c.want == result.Race && strings.Contains(notes, "differ") {
			t.Error(notes)
		}
	}
}
