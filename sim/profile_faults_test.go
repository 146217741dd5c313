package sim_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"grind/reports/result"
	"grind/serve"
	"grind/serve/servetest"
	"grind/service/profile"
	"grind/service/store"
	"grind/sim"
	"grind/units"
)

// serviceFault stands between grind and a sound service.
type serviceFault func(w http.ResponseWriter, r *http.Request, service http.Handler)

func answerOf(service http.Handler, r *http.Request) []byte {
	recorder := httptest.NewRecorder()
	service.ServeHTTP(recorder, r)
	return recorder.Body.Bytes()
}

// onSomeWrites gives a fault the writes to a path whose ids begin with 0 to 3, which is a quarter of them.
func onSomeWrites(path string, fault func(w http.ResponseWriter, body string, send func(body string))) serviceFault {
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		body, _ := io.ReadAll(r.Body)
		withBody := func(body string) *http.Request {
			again := r.Clone(r.Context())
			again.Body = io.NopCloser(strings.NewReader(body))
			again.ContentLength = int64(len(body))
			return again
		}
		if r.Method != http.MethodPost || r.URL.Path != path || gjson.GetBytes(body, "id").Str >= "4" {
			service.ServeHTTP(w, withBody(string(body)))
			return
		}
		fault(w, string(body), func(body string) { answerOf(service, withBody(body)) })
	}
}

// onAnswers has a fault edit each answer from a path.
func onAnswers[Answer any](path string, edit func(*Answer)) serviceFault {
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		var answer Answer
		if r.Method != http.MethodGet || r.URL.Path != path || json.Unmarshal(answerOf(service, r), &answer) != nil {
			service.ServeHTTP(w, r)
			return
		}
		edit(&answer)
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func onItems(path string, edit func([]profile.Item) []profile.Item) serviceFault {
	return onAnswers(path, func(answer *struct {
		Items []profile.Item `json:"items"`
	},
	) {
		answer.Items = edit(answer.Items)
	})
}

// neverOutdated is a cache that keeps the first answer to each read for ever.
func neverOutdated() serviceFault {
	var answers sync.Map
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if r.Method != http.MethodGet {
			service.ServeHTTP(w, r)
			return
		}
		first, _ := answers.LoadOrStore(r.RequestURI, answerOf(service, r))
		_, _ = w.Write(first.([]byte))
	}
}

func TestEveryFaultPlantedInAServiceOfProfilesChangesTheVerdict(t *testing.T) {
	served, _ := servetest.Start(t, serve.Options{Store: store.Memory})
	target, err := url.Parse(served)
	must(t, err)
	service := httputil.NewSingleHostReverseProxy(target)
	runWith := func(fault serviceFault) (*result.Result, error) {
		faulty := httptest.NewServer(
			http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fault(w, r, service) }),
		)
		defer faulty.Close()
		s := builtin(t, "profiles", faulty.URL, 3, 1)
		s.Traffic.PerWeek = 70
		s.Measure.Ages = nil
		s.Measure.Rate = 1000
		s.Measure.Duration = 40 * units.Millisecond
		s.Profiles.Models = 20 // so that some lists stay empty
		return sim.Run(t.Context(), s, sim.Options{Scratch: scratch(t)})
	}
	lose := func(w http.ResponseWriter, _ string, _ func(string)) { w.WriteHeader(http.StatusNoContent) }
	double := func(w http.ResponseWriter, body string, send func(string)) {
		send(body)
		send(`{"id":"f` + body[len(`{"id":"0`):])
		w.WriteHeader(http.StatusNoContent)
	}
	refuse := func(detail string) func(http.ResponseWriter, string, func(string)) {
		return func(w http.ResponseWriter, _ string, _ func(string)) {
			http.Error(w, `{"detail": "`+detail+`"}`, http.StatusConflict)
		}
	}

	sound, err := runWith(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		service.ServeHTTP(w, r)
	})
	must(t, err)
	if sound.Variants[0].Audit.PlayersWrong > 0 {
		t.Errorf("a sound service has %+v", sound.Variants[0].Audit)
	}
	for name, fault := range map[string]serviceFault{
		"loses changes":          onSomeWrites("/v1/profile/changes", lose),
		"doubles changes":        onSomeWrites("/v1/profile/changes", double),
		"loses images":           onSomeWrites("/v1/magazine/images", lose),
		"doubles encounters":     onSomeWrites("/v1/encounters", double),
		"claims to be full":      onSomeWrites("/v1/encounters", refuse(profile.ErrTooLarge.Error())),
		"never outdates a cache": neverOutdated(),
		"forgets the areas":      onAnswers("/v1/profile", func(p *profile.Profile) { p.Areas = nil }),
		"invents an area":        onAnswers("/v1/profile", func(p *profile.Profile) { p.Areas["moon"] = 1 }),
		"cuts lists short": onItems("/v1/encounters", func(items []profile.Item) []profile.Item {
			return items[:min(len(items), 2)]
		}),
		"sorts newest first": onItems("/v1/encounters", func(items []profile.Item) []profile.Item {
			slices.Reverse(items)
			return items
		}),
		"damages images": onItems("/v1/magazine", func(items []profile.Item) []profile.Item {
			for i := range items {
				items[i].Data = bytes.ToUpper(items[i].Data)
			}
			return items
		}),
		"fills empty lists": onItems("/v1/encounters", func(items []profile.Item) []profile.Item {
			if len(items) == 0 {
				return []profile.Item{{Text: "another player's"}}
			}
			return items
		}),
	} {
		if r, err := runWith(fault); err != nil || r.Variants[0].Audit.PlayersWrong == 0 {
			t.Errorf("a service that %s wrongs nobody: %v", name, err)
		}
	}
	if _, err := runWith(onSomeWrites("/v1/encounters", refuse("locked"))); err == nil ||
		!strings.Contains(err.Error(), "locked") {
		t.Errorf("a 409 that is not for a full document gave %v", err)
	}
}
